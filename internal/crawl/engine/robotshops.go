package engine

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/internal/wire/pacer"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// robotsTransport sends one robots.txt request and its redirects, each through its own host's gate.
type robotsTransport struct {
	turn    *turn
	repeat  bool // as in wire.Outcome
	started bool
	// leaveHost, if set, gives up the other host that the last hop went to.
	leaveHost func()
}

func (r *robotsTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	u, err := weburl.FromNetURL(req.URL)
	if err != nil {
		return nil, err
	}
	ctx := r.turn.admission.ctx
	resp, err := r.turn.engine.client.Confirmed(ctx, u, func(u weburl.URL) (*http.Response, error) { return r.send(req, u) })
	if err != nil && errors.Is(err, ctx.Err()) { // a stop during the wait says nothing about the site
		return nil, robotscache.ErrNotSent
	}
	return resp, err
}

func (r *robotsTransport) send(req *http.Request, u weburl.URL) (*http.Response, error) {
	pass, err := r.enter(u)
	if deferred, ok := errors.AsType[*pacer.Deferred](err); ok && r.started {
		return nil, fmt.Errorf("it takes a further request, and %w", deferred)
	} else if err != nil {
		return nil, robotscache.ErrNotSent
	}
	r.started, pass.Repeat = true, r.repeat
	e := r.turn.engine
	sent := e.clock.now()
	resp, err := pass.RoundTrip(pacer.RequestFor(req, u))
	if err != nil {
		e.observe(0, sent)
		return nil, err
	}
	e.observe(resp.StatusCode, sent)
	return resp, nil
}

func (r *robotsTransport) enter(u weburl.URL) (pacer.Pass, error) {
	t := r.turn
	if !r.started {
		return t.admission.enter(u)
	}
	r.close()
	gate, err := r.gateFor(u)
	if err != nil {
		return pacer.Pass{}, err
	}
	return t.admission.await(gate, u, t.engine.opts.Patience())
}

// gateFor opens the gate of a hop's host, which may be having turns of its own.
func (r *robotsTransport) gateFor(u weburl.URL) (gate *pacer.Gate, err error) {
	t, host := r.turn, wire.PacedHost(u)
	if host == t.claim.Host {
		return t.gate, nil
	}
	var pace wire.Pace
	giveBack := func(wire.Pace) {}
	if t.claim.Borrow != nil {
		pace, giveBack, err = t.claim.Borrow(t.admission.ctx, host)
	} else {
		pace, err = t.engine.crawl.Pace(t.storeCtx, host)
	}
	if isOurs(err) {
		t.batch.fail(err)
	}
	if err != nil {
		return nil, err
	}
	gate = t.engine.client.Open(u)
	gate.Absorb(pace)
	r.leaveHost = func() {
		giveBack(gate.Pace())
		gate.Close()
	}
	return gate, nil
}

// close must follow the last request.
func (r *robotsTransport) close() {
	if r.leaveHost != nil {
		r.leaveHost()
		r.leaveHost = nil
	}
}
