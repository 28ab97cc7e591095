package fetch

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/crawlvet/crawlvet/internal/wire/pacer"
	"github.com/crawlvet/crawlvet/weburl"
)

// Pacer is a [Base] and its [Limits], as one user of the pace that the process shares.
// It is for programs that schedule hosts themselves; others use [Transport].
type Pacer pacer.Client

// NewPacer returns a Pacer whose gates send through base.
func NewPacer(base *Base, limits Limits) *Pacer {
	shared := pacer.Process()
	if base != nil && (base.opts.Dial != nil || base.opts.LookupIP != nil) {
		shared = pacer.New() // on another network, the same name is another host
	}
	return newPacer(shared, base, limits)
}

func newPacer(shared *pacer.Pacer, base *Base, limits Limits) *Pacer {
	return (*Pacer)(shared.Client(network{base}, pacer.Limits(limits.WithDefaults())))
}

func (p *Pacer) client() *pacer.Client { return (*pacer.Client)(p) }

// With returns a Pacer with another base and other limits, whose requests count
// against the same hosts and addresses as p's.
func (p *Pacer) With(base *Base, limits Limits) *Pacer {
	return newPacer(p.client().Pacer(), base, limits)
}

// Limits returns the limits, with the defaults filled in.
func (p *Pacer) Limits() Limits { return Limits(p.client().Limits()) }

// KeepsCookies reports whether requests carry the cookies that earlier answers set.
func (p *Pacer) KeepsCookies() bool { return p.client().Network().KeepsCookies() }

// Gate returns a gate that goes on from a host's known pace. A host name must
// have one gate in use at a time: such a gate shares only the rate for its address.
func (p *Pacer) Gate(pace Pace) *Gate {
	gate := p.client().Detached()
	gate.Absorb(pace)
	return (*Gate)(gate)
}

// Gate lets the requests for one host name through at that host's pace.
type Gate pacer.Gate

func (g *Gate) inner() *pacer.Gate { return (*pacer.Gate)(g) }

// Absorb takes in requests that another gate sent to the host, and what the host asked of it.
func (g *Gate) Absorb(other Pace) { g.inner().Absorb(other) }

// Pace returns the state that a later gate for the same host must start from.
func (g *Gate) Pace() Pace { return g.inner().Pace() }

// SetCrawlDelay sets the least gap between an answer and the next request.
// While there is one, requests go one at a time.
func (g *Gate) SetCrawlDelay(delay time.Duration) {
	g.inner().SetCrawlDelays(true, pacer.CrawlDelay{Delay: delay})
	g.inner().SetCrawlDelays(false) // a longer one that Absorb brings later binds too
}

// Due returns when the next request may be sent, and why not sooner.
func (g *Gate) Due() (time.Time, string) { return g.inner().Due() }

// Enter waits until a request for u may be sent. It gives a [*DeferredError] at
// once if the host is not due by latest. The Pass must be used or cancelled.
func (g *Gate) Enter(ctx context.Context, u weburl.URL, latest time.Time) (Pass, error) {
	pass, err := enter(ctx, g.inner(), u, pacer.By(latest))
	return Pass(pass), err
}

func enter(ctx context.Context, gate *pacer.Gate, u weburl.URL, deadline pacer.Deadline) (pacer.Pass, error) {
	pass, err := gate.Enter(ctx, u, deadline)
	if deferred, ok := errors.AsType[*pacer.Deferred](err); ok {
		err = &DeferredError{Host: u.Hostname(), Until: deferred.Until, Reason: deferred.Reason}
	}
	return pass, err
}

func (g *Gate) leave() { g.inner().Release() }

// Pass is the permission to send one request, for the URL given to [Gate.Enter].
// Its one field, Repeat, is as in [Outcome].
type Pass pacer.Pass

// Cancel gives the pass back unused.
func (p Pass) Cancel() { pacer.Pass(p).Release() }

// RoundTrip sends req to exactly the URL that the pass is for, and lets the
// answer set the host's pace. The host's slot is held until the body ends, is
// closed or times out.
func (p Pass) RoundTrip(req *http.Request) (*http.Response, error) {
	return pacer.Pass(p).RoundTrip(req)
}
