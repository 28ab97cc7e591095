package engine

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// robotsTransport sends one robots.txt request and its redirects through each host's gate.
type robotsTransport struct {
	*turn
	repeat  bool
	started bool
	visited []string // the hosts whose gates it has joined
}

// awaitHop waits as long as it must: a chain that gave up its turn would start over for ever.
func (r *robotsTransport) awaitHop(u weburl.URL) (fetch.Pass, error) {
	gate, latest := r.gateFor(wire.PacedHost(u)), time.Now().Add(r.opts.Patience())
	for {
		pass, err := gate.Enter(r.ctx, u, latest)
		deferred, ok := errors.AsType[*fetch.DeferredError](err)
		if !ok || deferred.Reason != fetch.ReasonRate {
			return pass, err
		}
		latest = deferred.Until.Add(maxPause)
	}
}

// gateFor joins the gate of a hop's host, which may be having a turn of its own.
func (r *robotsTransport) gateFor(host string) *fetch.Gate {
	if host == r.claim.Host {
		return r.gate
	}
	pace, err := r.crawl.Pace(r.lasting, host)
	r.failed(err)
	r.visited = append(r.visited, host)
	return r.gates.join(host, pace)
}

func (r *robotsTransport) leaveGates() {
	for _, host := range r.visited {
		r.gates.leave(host)
	}
}

func (r *robotsTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	u, err := weburl.FromNetURL(req.URL)
	if err != nil {
		return nil, err
	}
	var pass fetch.Pass
	if r.started {
		pass, err = r.stillHeld(r.awaitHop(u))
		if deferred, ok := errors.AsType[*fetch.DeferredError](err); ok {
			return nil, fmt.Errorf("it redirects, and %s forbids following that before %s", deferred.Reason, deferred.Until.Format(time.DateTime))
		}
	} else {
		pass, err = r.enter(u)
	}
	if err != nil {
		return nil, robotscache.ErrNotSent
	}
	r.started, pass.Repeat = true, r.repeat
	sent := time.Now()
	resp, err := pass.RoundTrip(req)
	if err != nil {
		r.observe(0, sent)
		return nil, err
	}
	r.observe(resp.StatusCode, sent)
	return resp, nil
}
