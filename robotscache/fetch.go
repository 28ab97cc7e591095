package robotscache

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

const (
	maxRedirects = 5
	maxLifetime  = 24 * time.Hour
	firstRetry   = time.Second
	slowestRetry = 5 * time.Minute
)

// ErrNotSent is for a RoundTripper to wrap when it holds a request back. That
// says nothing about the site, so the error is passed on and nothing is cached.
var ErrNotSent = errors.New("request not sent")

// Fetch reads one robots.txt from any address, with no cache. The error is not
// nil only when ctx ended or rt held the request back: a site that fails gives
// a Result whose File is nil.
func Fetch(ctx context.Context, rt http.RoundTripper, address weburl.URL, opts Options) (*Result, error) {
	return opts.fetch(ctx, rt, address, Record{})
}

// answer is the end of a chain of redirects.
type answer struct {
	Copy
	header   http.Header
	botCheck string
}

func (o Options) fetch(ctx context.Context, rt http.RoundTripper, address weburl.URL, before Record) (*Result, error) {
	bounded := ctx
	if o.Timeout >= 0 {
		var cancel context.CancelFunc
		bounded, cancel = context.WithTimeout(ctx, o.timeout())
		defer cancel()
	}
	got, err := follow(bounded, rt, address)
	now := time.Now()
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, ErrNotSent):
		return nil, err
	case err != nil:
		result := o.failed(before, Failure{Reason: err.Error()}, 0, now)
		result.Err = err
		return result, nil
	case got.botCheck != "":
		failure := Failure{Reason: "a bot check (" + got.botCheck + ") " + answered(got.Status) + " in its place", Status: got.Status, BotCheck: got.botCheck}
		return o.failed(before, failure, wire.RetryAfter(got.header, now), now), nil
	case got.Status == http.StatusTooManyRequests || got.Status >= 500 || got.Status < 200:
		failure := Failure{Reason: "it " + answered(got.Status), Status: got.Status}
		return o.failed(before, failure, wire.RetryAfter(got.header, now), now), nil
	}
	got.FetchedAt = now
	settled := got.Copy // not a pointer into got, which would keep the header alive
	result := Record{Copy: &settled}.Result(now)
	result.Expires = now.Add(o.lifetime(result.File, got.header))
	return result, nil
}

func (o Options) failed(before Record, failure Failure, retryAfter time.Duration, now time.Time) *Result {
	failure.Since, failure.Count = now, 1
	if before.Failure != nil {
		failure.Since, failure.Count = before.Failure.Since, before.Failure.Count+1
	}
	backOff := min(firstRetry<<min(failure.Count-1, 20), slowestRetry)
	wait := min(max(backOff, retryAfter, o.FailureLifetime), maxLifetime)
	return Record{Copy: before.Copy, Failure: &failure, Expires: now.Add(wait)}.Result(now)
}

func (o Options) lifetime(file *robots.File, header http.Header) time.Duration {
	maxAge, ok := wire.MaxAge(header)
	if !ok {
		return maxLifetime
	}
	floor := DefaultMinLifetime
	if o.MinLifetime != nil {
		floor = o.MinLifetime(file)
	}
	return min(max(maxAge, floor), maxLifetime)
}

// follow returns the first answer that is not a redirect to be followed.
func follow(ctx context.Context, rt http.RoundTripper, address weburl.URL) (answer, error) {
	var visited []weburl.URL
	for {
		got, err := get(ctx, rt, address)
		got.Redirects = len(visited)
		location := got.header.Get("Location")
		if err != nil || got.Status/100 != 3 || location == "" || len(visited) == maxRedirects {
			return got, err
		}
		visited = append(visited, address)
		next, err := address.Resolve(location)
		// One return to the same address is no loop yet: a site may set a cookie that way.
		if err != nil || len(visited) > 1 && slices.Contains(visited, next) {
			return got, nil
		}
		address = next
	}
}

func get(ctx context.Context, rt http.RoundTripper, address weburl.URL) (answer, error) {
	req := &http.Request{Method: http.MethodGet, URL: address.NetURL(), Header: http.Header{"Accept": {"text/plain, */*"}}}
	resp, err := rt.RoundTrip(req.WithContext(ctx))
	if err != nil {
		return answer{}, err
	}
	defer resp.Body.Close()
	got := answer{Copy: Copy{URL: address.String(), Status: resp.StatusCode, ContentType: wire.ShortField(resp.Header, "Content-Type")}, header: resp.Header}
	// The byte past the cap lets the parser see that the last line was cut.
	capped := io.LimitReader(resp.Body, robots.MaxSize+1)
	var body []byte
	switch {
	case got.Found():
		if body, err = io.ReadAll(capped); err == nil && wire.DefectsOf(resp)&wire.WrongChecksum != 0 {
			err = errors.New("its compressed data has a wrong checksum, so its rules may be damaged")
		}
		got.Body = body
	case mayBeBotCheck(resp):
		body, _ = io.ReadAll(capped) // the status stands, however the page ends
		if errors.Is(ctx.Err(), context.Canceled) {
			err = ctx.Err()
		}
	}
	got.Defects, got.botCheck = wire.DefectsOf(resp), botCheckIn(resp.Header, body)
	return got, err
}

// mayBeBotCheck reports whether the body of an answer that is no file is worth
// reading. Most such answers are 404s and redirects, which bot checks do not use.
func mayBeBotCheck(resp *http.Response) bool {
	isRedirect := resp.StatusCode/100 == 3 && resp.Header.Get("Location") != ""
	return !isRedirect && resp.StatusCode != http.StatusNotFound && resp.StatusCode != http.StatusGone
}

// botCheckIn names the vendor whose bot check the answer is, if any. Only a body
// that starts as markup counts, since a real file may well name a vendor's paths.
func botCheckIn(header http.Header, body []byte) string {
	if !bytes.HasPrefix(bytes.TrimLeft(body, "\ufeff \t\r\n"), []byte("<")) {
		return page.ChallengeInHeader(header)
	}
	return page.Challenge.Of(new(page.Scanner).Scan(header, body).Facts)
}
