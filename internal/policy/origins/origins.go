// Package origins is the transport for asking many origins for one file each,
// over HTTP or anonymous FTP, at the pace that a crawl keeps for each address.
package origins

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/internal/wire/pacer"
	"github.com/crawlvet/crawlvet/weburl"
)

// Transport is an http.RoundTripper for robots.txt requests only.
type Transport struct {
	base     *fetch.Base
	client   *pacer.Client
	timeout  time.Duration
	names    nameQueues
	progress progress
}

// NewTransport returns a Transport, or an error that names the unusable option.
func NewTransport(opts fetch.Options) (*Transport, error) {
	opts.NoKeepAlive = true
	base, err := fetch.NewBase(opts)
	if err != nil {
		return nil, err
	}
	t := &Transport{base: base, timeout: cmp.Or(opts.Timeout, fetch.DefaultTimeout)}
	t.names.byName = map[string]*nameQueue{}
	t.SetRatePerAddress(fetch.DefaultRatePerAddress)
	return t, nil
}

// SetRatePerAddress replaces the default rate, and must come before the first request.
func (t *Transport) SetRatePerAddress(perSecond float64) {
	// A name gets a request for each of its ports and each redirect to it, and no
	// more, so it may use all of its address's rate. A port that hangs holds up no other.
	limits := fetch.Limits{Rate: perSecond, RatePerAddress: perSecond, Conns: math.MaxInt}
	t.client = (*pacer.Client)(fetch.NewPacer(t.base, limits))
}

// Listed tells the address guard of a URL in the user's list. A loopback
// literal there is meant; a name that resolves to one may be anybody's doing.
func (t *Transport) Listed(u weburl.URL) {
	if wire.IsLoopbackLiteral(u.Hostname()) {
		t.base.AllowPrivate(u.Hostname())
	}
}

// RoundTrip sends req when the pace allows it, on a connection of its own.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	return t.roundTrip(req, await)
}

type enterFunc func(context.Context, *pacer.Gate, weburl.URL) (pacer.Pass, error)

func await(ctx context.Context, gate *pacer.Gate, u weburl.URL) (pacer.Pass, error) {
	return gate.Await(ctx, u, fetch.DefaultMaxWait)
}

// roundTrip uses enter for req itself, and awaits any request that must confirm its answer.
func (t *Transport) roundTrip(req *http.Request, enter enterFunc) (*http.Response, error) {
	ctx := req.Context()
	u, err := weburl.FromNetURL(req.URL)
	if err != nil {
		return nil, err
	}
	t.progress.waiting.Add(1)
	defer t.progress.waiting.Add(-1)
	// Only addresses are remembered, so a name that fails must not be looked up again below.
	err = t.base.CheckHost(ctx, u)
	if err == nil && t.client.IsBanned(ctx, u) {
		err = pacer.ErrRateLimited
	}
	if err != nil {
		t.progress.done.Add(1)
		return nil, err
	}
	return t.client.Confirmed(ctx, u, func(u weburl.URL) (*http.Response, error) {
		gate := t.client.Open(u)
		defer gate.Close()
		pass, err := enter(ctx, gate, u)
		if err != nil {
			return nil, err
		}
		enter = await
		return t.send(pass, pacer.RequestFor(req, u))
	})
}

func (t *Transport) send(pass pacer.Pass, req *http.Request) (resp *http.Response, err error) {
	defer pass.Release()
	defer t.progress.done.Add(1)
	if req.URL.Scheme == "ftp" {
		resp, err = t.retrieve(req)
	} else {
		resp, err = t.base.RoundTrip(req)
	}
	// A failure is most likely one port's own. Only a plea to slow down binds the whole name.
	if err == nil && (resp.StatusCode == http.StatusTooManyRequests || resp.Header.Get("Retry-After") != "") {
		pass.Answered(resp)
	} else {
		pass.Ended()
	}
	return resp, err
}
