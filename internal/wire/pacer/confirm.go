package pacer

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/crawlvet/crawlvet/weburl"
)

const (
	// firstPause is a little over addressQueue, so that no new request books the moment after it.
	firstPause = 1200 * time.Millisecond
	// lastPause ends the wait for a ban, after two and a half minutes of pauses that double.
	lastPause = 64 * firstPause
	// maxRounds is enough for the rate to fall to its least.
	maxRounds = 12
	// keptRefusal is enough of a refusal's body to tell a bot check by.
	keptRefusal = 128 << 10
)

// ErrRateLimited stands for an answer that may be a rate limiter's, and not the site's.
var ErrRateLimited = errors.New("its server hosts other sites too, and refuses requests for all of them, as a rate limiter does")

// Ask sends a request for a robots.txt, through the gate of its host.
type Ask func(weburl.URL) (*http.Response, error)

// RequestFor returns a request like req for u, as an Ask needs.
func RequestFor(req *http.Request, u weburl.URL) *http.Request {
	return (&http.Request{Method: req.Method, URL: u.NetURL(), Header: req.Header}).WithContext(req.Context())
}

// Confirmed returns the answer of ask for u, once it is known to be the site's own.
//
// A server with many names may answer 403 because we have asked it too often. Taken
// at its word, that would mean "no rules", and a closed site would seem open. So the
// refusals of a shared address are asked again, in rounds. A round leaves the address
// alone for a moment, repeats each refused request, and ends with a witness: a
// URL that the address has answered before. Refusals stand only if the witness is
// answered and none of them has changed. Otherwise the address is asked more slowly.
func (c *Client) Confirmed(ctx context.Context, u weburl.URL, ask Ask) (*http.Response, error) {
	asked := time.Now()
	resp, err := ask(u)
	if err != nil || c.limits.RatePerAddress <= 0 {
		return resp, err
	}
	a := c.addressOf(ctx, u)
	switch {
	case a == nil:
		return resp, nil
	case !isRefusal(resp):
		a.limiter.setWitness(c, u)
		return resp, nil
	case !a.isShared(time.Now()):
		return resp, nil
	}
	resp.Body.Close()
	d := doubt{ctx: ctx, client: c, address: a, url: u, ask: ask, asked: asked}
	for range maxRounds {
		resp, err := d.takePart()
		if resp != nil || err != nil {
			return resp, err
		}
	}
	return nil, ErrRateLimited
}

// IsBanned reports whether u's address has lately refused everything, for longer than we wait.
func (c *Client) IsBanned(ctx context.Context, u weburl.URL) bool {
	a := c.addressOf(ctx, u)
	return a != nil && a.limiter.isBanned(time.Now())
}

// isRefusal reports whether a rate limiter could have given the answer.
func isRefusal(resp *http.Response) bool {
	switch resp.StatusCode {
	case http.StatusNotFound, http.StatusGone:
		return false
	case http.StatusServiceUnavailable:
		return true
	}
	return resp.StatusCode/100 == 4
}

// round is one repetition of the refused requests of an address. The first to join it leads it.
type round struct {
	begun, ended chan struct{}
	asking       sync.WaitGroup // the members that have no new answer yet
	endOnce      sync.Once
	stands       bool // set when it ends: the refusals are the sites' own
}

func (r *round) end(stands bool) {
	r.endOnce.Do(func() {
		r.stands = stands
		close(r.ended)
	})
}

// doubt is one refused request.
type doubt struct {
	ctx     context.Context
	client  *Client
	address *address
	url     weburl.URL
	ask     Ask
	asked   time.Time // when the request that was last refused began to wait for its moment
}

// takePart goes through one round. With neither an answer nor an error, another is needed.
func (d *doubt) takePart() (*http.Response, error) {
	watch := &d.address.limiter
	r, before, leads := watch.join()
	if leads {
		defer r.end(false)
		d.begin(r, before)
	}
	asked := d.asked
	resp, err := d.askAgain(r)
	if err == nil && !isRefusal(resp) {
		r.end(false)
		watch.setWitness(d.client, d.url)
		tooFast := watch.noteChanged(asked, time.Now())
		if tooFast {
			d.slowDown()
		}
	}
	r.asking.Done()
	if err != nil || !isRefusal(resp) {
		return resp, err
	}
	keepBody(resp)
	if leads {
		d.conclude(r)
	}
	select {
	case <-r.ended:
	case <-d.ctx.Done():
		return nil, d.ctx.Err()
	}
	if r.stands {
		return resp, nil
	}
	return nil, nil
}

// begin waits for the round before, which may be nil, and for the end of any ban.
func (d *doubt) begin(r, before *round) {
	defer close(r.begun)
	watch := &d.address.limiter
	if before != nil {
		select {
		case <-before.ended:
		case <-d.ctx.Done():
		}
	}
	witnessRefused := watch.closeRound()
	for pause := firstPause; d.ctx.Err() == nil && !watch.isBanned(time.Now()); pause *= 2 {
		d.client.pause(d.ctx, d.address, pause)
		if witnessRefused {
			witnessRefused, _ = d.askWitness()
		}
		if !witnessRefused {
			return
		}
		if pause == lastPause {
			watch.noteBan(time.Now())
		}
	}
}

func (d *doubt) askAgain(r *round) (*http.Response, error) {
	select {
	case <-r.begun:
	case <-d.ctx.Done():
		return nil, d.ctx.Err()
	}
	if d.address.limiter.isBanned(time.Now()) {
		return nil, ErrRateLimited
	}
	d.asked = time.Now()
	return d.ask(d.url)
}

// conclude asks the witness, once all members have been refused again.
func (d *doubt) conclude(r *round) {
	r.asking.Wait()
	select {
	case <-r.ended:
		return
	default:
	}
	refused, err := d.askWitness()
	if refused {
		d.slowDown()
	}
	r.end(!refused && err == nil)
}

// askWitness reports no refusal if the address has never given anything else.
func (d *doubt) askWitness() (refused bool, err error) {
	watch := &d.address.limiter
	u, found := watch.witnessOf(d.client)
	if !found {
		return false, nil
	}
	resp, err := d.ask(u)
	if err != nil {
		watch.dropWitness()
		return false, err
	}
	resp.Body.Close()
	watch.noteWitness(isRefusal(resp))
	return isRefusal(resp), nil
}

func (d *doubt) slowDown() {
	d.address.halveRate(Gap(d.client.limits.RatePerAddress))
	d.address.limiter.noteSlowed(time.Now())
}

// keepBody moves a body to memory, so that it holds no place at its host and cannot time out.
func keepBody(resp *http.Response) {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, keptRefusal)) // the status stands, however the body ends
	resp.Body.Close()
	resp.Body = io.NopCloser(bytes.NewReader(body))
}
