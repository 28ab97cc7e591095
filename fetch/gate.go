package fetch

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/weburl"
)

// Pacer makes the gates of one process, which share its limits per address.
// It is for programs that schedule hosts themselves; others use [Transport].
type Pacer struct {
	base      *Base
	limits    Limits
	addresses *lru.Cache[netip.Addr, *address]
}

// NewPacer returns a Pacer whose gates send through base.
func NewPacer(base *Base, limits Limits) *Pacer {
	addresses, _ := lru.New[netip.Addr, *address](1 << 14) // the only error is for a size below one
	return &Pacer{base: base, limits: limits.WithDefaults(), addresses: addresses}
}

// With returns a Pacer with another base and other limits, whose requests count
// against the same addresses as p's.
func (p *Pacer) With(base *Base, limits Limits) *Pacer {
	return &Pacer{base: base, limits: limits.WithDefaults(), addresses: p.addresses}
}

// Limits returns the limits, with the defaults filled in.
func (p *Pacer) Limits() Limits { return p.limits }

// KeepsCookies reports whether requests carry the cookies that earlier answers set.
func (p *Pacer) KeepsCookies() bool { return p.base.jar != nil }

// Gate returns a gate that goes on from a host's known pace. A host name must
// have one gate in use at a time.
func (p *Pacer) Gate(pace Pace) *Gate {
	g := &Gate{pacer: p, pace: pace, front: make(chan struct{}, 1), changed: make(chan struct{}, 1)}
	g.restartLimiter()
	return g
}

// Gate lets the requests for one host name through at that host's pace.
type Gate struct {
	pacer   *Pacer
	front   chan struct{} // held by the one caller that is next
	changed chan struct{} // wakes that caller

	mu       sync.Mutex
	pace     Pace
	limiter  *rate.Limiter
	inFlight int
	// recall is when to ask again for an address that was booked out.
	recall time.Time
}

func (g *Gate) restartLimiter() {
	if perSecond := g.pacer.limits.Rate; perSecond > 0 {
		g.limiter = rate.NewLimiter(rate.Limit(perSecond), 1)
		if !g.pace.LastSent.IsZero() {
			g.limiter.AllowN(g.pace.LastSent, 1)
		}
	}
}

// Absorb takes in requests that another gate sent to the host, and what the host asked of it.
func (g *Gate) Absorb(other Pace) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if other.LastSent.After(g.pace.LastSent) {
		g.pace.LastSent = other.LastSent
		g.restartLimiter()
	}
	g.pace.LastAnswer = wire.Later(g.pace.LastAnswer, other.LastAnswer)
	g.pace.RetryAfter = wire.Later(g.pace.RetryAfter, other.RetryAfter)
	g.pace.CrawlDelay = max(g.pace.CrawlDelay, other.CrawlDelay)
}

// Pace returns the state that a later gate for the same host must start from.
func (g *Gate) Pace() Pace {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.pace
}

// SetCrawlDelay sets the least gap between an answer and the next request.
// While there is one, requests go one at a time.
func (g *Gate) SetCrawlDelay(delay time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.pace.CrawlDelay = delay
}

// Due returns when the next request may be sent, and why not sooner.
func (g *Gate) Due() (time.Time, string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.due(time.Now())
}

// rested reports whether a new gate would treat the host just as this one does.
func (g *Gate) rested() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	until, _ := g.due(now)
	return g.inFlight == 0 && now.Sub(until) > g.pace.BackOff
}

func (g *Gate) due(now time.Time) (time.Time, string) {
	until, reason := g.pace.NotBefore()
	if g.recall.After(until) {
		until, reason = g.recall, ReasonRate
	}
	if g.limiter != nil {
		if lack := 1 - g.limiter.TokensAt(now); lack > 0 {
			// Rounded up, or the token would not quite be there.
			refilled := now.Add(time.Duration(lack/float64(g.limiter.Limit())*float64(time.Second)) + 1)
			if refilled.After(until) {
				return refilled, ReasonRate
			}
		}
	}
	return until, reason
}

// Enter waits until a request for u may be sent. It gives a [*DeferredError] at
// once if the host is not due by latest. The Pass must be used or cancelled.
func (g *Gate) Enter(ctx context.Context, u weburl.URL, latest time.Time) (Pass, error) {
	return g.enter(ctx, u, func(time.Time) time.Time { return latest })
}

func (g *Gate) enter(ctx context.Context, u weburl.URL, limit func(now time.Time) time.Time) (Pass, error) {
	latest := limit
	select {
	case g.front <- struct{}{}:
		defer func() { <-g.front }()
	case <-ctx.Done():
		return Pass{}, ctx.Err()
	}
	// A proxy resolves names itself, so their addresses are unknown.
	addressReady := g.pacer.limits.RatePerAddress < 0 || g.pacer.base.opts.Proxy != nil
	for ctx.Err() == nil {
		g.mu.Lock()
		now := time.Now()
		until, reason := g.due(now)
		full := g.inFlight >= g.pacer.limits.Conns || g.inFlight > 0 && g.pace.CrawlDelay > 0
		ready := !full && !until.After(now)
		if ready && addressReady {
			pass := g.admit(u, now)
			g.mu.Unlock()
			return pass, nil
		}
		g.mu.Unlock()

		switch {
		case ready:
			at, booked := g.pacer.bookAddress(ctx, u, latest(now))
			g.update(func() { g.recall = at })
			if !booked {
				return Pass{}, &DeferredError{Host: u.Hostname(), Until: at, Reason: ReasonRate}
			}
			addressReady, latest = true, func(now time.Time) time.Time { return wire.Later(at, limit(now)) }
		case until.After(now) && until.After(latest(now)):
			return Pass{}, &DeferredError{Host: u.Hostname(), Until: until, Reason: reason}
		case full:
			g.sleep(ctx, nil)
		default:
			g.sleep(ctx, time.After(until.Sub(now)))
		}
	}
	return Pass{}, ctx.Err()
}

func (g *Gate) admit(u weburl.URL, now time.Time) Pass {
	if g.limiter != nil {
		g.limiter.AllowN(now, 1)
	}
	g.inFlight++
	g.pace.LastSent = now
	return Pass{gate: g, url: u, paced: g.limiter != nil || g.pace.CrawlDelay > 0}
}

func (g *Gate) sleep(ctx context.Context, alarm <-chan time.Time) {
	select {
	case <-alarm:
	case <-g.changed:
	case <-ctx.Done():
	}
}

func (g *Gate) update(change func()) {
	g.mu.Lock()
	change()
	g.mu.Unlock()
	select {
	case g.changed <- struct{}{}:
	default:
	}
}

func (g *Gate) leave() { g.update(func() { g.inFlight-- }) }

// Pass is the leave to send one request, for the URL given to [Gate.Enter].
type Pass struct {
	// Repeat is as in [Outcome].
	Repeat bool

	gate  *Gate
	url   weburl.URL
	paced bool
}

// Cancel gives the pass back unused.
func (p Pass) Cancel() { p.gate.leave() }

// RoundTrip sends req to exactly the URL that the pass is for, and lets the
// answer set the host's pace. The host's slot is held until the body ends, is
// closed or times out.
func (p Pass) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	if p.paced {
		ctx = context.WithValue(ctx, attemptsKey{}, &attempts{gate: p.gate})
	}
	resp, err := p.gate.pacer.base.send(ctx, req, p.url)
	now := time.Now()
	outcome := Outcome{Repeat: p.Repeat}
	if err == nil {
		outcome.Status, outcome.RetryAfter = resp.StatusCode, wire.RetryAfter(resp.Header, now)
	}
	p.gate.update(func() {
		// Our own cancelling, or a request that reached no server, says nothing of its load.
		if err != nil && (errors.Is(ctx.Err(), context.Canceled) || IsFinal(err)) {
			p.gate.pace.LastAnswer = now
		} else {
			p.gate.pace = p.gate.pace.After(outcome, now)
		}
	})
	if err != nil {
		p.gate.leave()
		return nil, err
	}
	resp.Body.(*body).hold(p.gate)
	return resp, nil
}
