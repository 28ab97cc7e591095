// Package fetch makes any HTTP client polite. Its [Transport] reads each
// origin's robots.txt, never sends a request that the file forbids, paces each
// host, and keeps links from reaching private addresses.
//
//	polite, err := fetch.New(fetch.Config{Agent: "mybot"})
//	client := &http.Client{Transport: polite}
//
// For a colly collector:
//
//	collector.WithTransport(polite)
//	collector.SetRequestTimeout(0) // colly's 10 s would count the wait for the host's turn
//
// A request that is not sent fails with a [*BlockedError], a [*DeferredError]
// or a [*RefusedError].
package fetch

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// Config sets up a [Transport]. The zero value is polite and safe.
type Config struct {
	// Agent is the token whose robots.txt group is obeyed, and the User-Agent
	// header unless Options gives a fuller one. Empty means DefaultAgent.
	Agent string
	// MaxWait is the longest pause that a request sits out, once it is next in
	// line. Beyond it, or its context's deadline, it fails with a [*DeferredError].
	MaxWait time.Duration
	Limits  Limits
	Options Options
}

// Transport is a polite [http.RoundTripper], safe for concurrent use. Each hop
// of a redirect is a request of its own to it, so each is checked and paced.
type Transport struct {
	agent   robots.Agent
	maxWait time.Duration
	pacer   *Pacer
	cache   *robotscache.Cache

	mu      sync.Mutex
	hosts   map[string]*host
	sweepAt int
}

type host struct {
	gate   *Gate
	users  int
	delays map[string]time.Duration // by origin; the host keeps to the longest
}

// New returns a Transport, or an error that names the setting that is unusable.
func New(cfg Config) (*Transport, error) {
	agent, err := AgentToObey(cfg.Agent)
	if err != nil {
		return nil, err
	}
	cfg.Options.UserAgent = cmp.Or(cfg.Options.UserAgent, cfg.Agent)
	base, err := NewBase(cfg.Options)
	if err != nil {
		return nil, err
	}
	t := &Transport{
		agent:   agent,
		maxWait: cmp.Or(cfg.MaxWait, DefaultMaxWait),
		pacer:   NewPacer(base, cfg.Limits),
		hosts:   map[string]*host{},
	}
	t.cache = robotscache.New(robotsTransport{t}, CacheOptions(agent))
	return t, nil
}

// CloseIdleConnections closes the connections that no request is using.
func (t *Transport) CloseIdleConnections() { t.pacer.base.CloseIdleConnections() }

// RoundTrip sends req if robots.txt allows it, when the host's pace allows it.
// The URL is prepared as [weburl.Parse] does, and what is matched is what is sent.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	return t.roundTrip(req, t.admit)
}

// robotsTransport paces the requests that need no verdict.
type robotsTransport struct{ *Transport }

func (t robotsTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	return t.roundTrip(req, t.enter)
}

func (t *Transport) roundTrip(req *http.Request, admit func(context.Context, *host, weburl.URL) (Pass, error)) (*http.Response, error) {
	u, err := weburl.FromNetURL(req.URL)
	if err != nil {
		return nil, unsent(req, err)
	}
	h := t.acquire(wire.PacedHost(u))
	defer t.release(h)
	pass, err := admit(req.Context(), h, u)
	if err != nil {
		return nil, unsent(req, err)
	}
	return pass.RoundTrip(req)
}

func (t *Transport) admit(ctx context.Context, h *host, u weburl.URL) (Pass, error) {
	for {
		result, err := t.cache.Get(ctx, u.Origin())
		switch {
		case err != nil:
			return Pass{}, err
		case result.File == nil && isRefused(result.Err):
			return Pass{}, fmt.Errorf("%w (in Go, name the host in Options.PrivateHosts)", result.Err)
		case result.File == nil && IsFinal(result.Err):
			return Pass{}, result.Err
		case result.File == nil:
			return Pass{}, &DeferredError{Host: u.Hostname(), Until: result.Expires, Reason: result.Describe(), Err: result.Err}
		}
		rules := result.File.For(t.agent)
		t.noteDelay(h, u.Origin(), rules.CrawlDelay())
		if decision := rules.Decide(u.Target()); !decision.Allowed {
			return Pass{}, &BlockedError{URL: u.String(), Decision: decision}
		}
		pass, err := t.enter(ctx, h, u)
		if err != nil || result.Fresh(time.Now()) {
			return pass, err
		}
		pass.Cancel() // the rules expired during the wait
	}
}

func (t *Transport) enter(ctx context.Context, h *host, u weburl.URL) (Pass, error) {
	return h.gate.enter(ctx, u, func(now time.Time) time.Time {
		latest := now.Add(t.maxWait)
		if deadline, ok := ctx.Deadline(); ok && deadline.Before(latest) {
			return deadline
		}
		return latest
	})
}

func (t *Transport) noteDelay(h *host, origin string, delay time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if h.delays[origin] == delay {
		return
	}
	h.delays[origin] = delay
	for _, other := range h.delays {
		delay = max(delay, other)
	}
	h.gate.SetCrawlDelay(delay)
}

func (t *Transport) acquire(name string) *host {
	t.mu.Lock()
	defer t.mu.Unlock()
	h := t.hosts[name]
	if h == nil {
		if len(t.hosts) >= t.sweepAt {
			t.forgetRestedHosts()
		}
		h = &host{gate: t.pacer.Gate(Pace{}), delays: map[string]time.Duration{}}
		t.hosts[name] = h
	}
	h.users++
	return h
}

func (t *Transport) release(h *host) {
	t.mu.Lock()
	defer t.mu.Unlock()
	h.users--
}

// forgetRestedHosts keeps memory in line with the hosts in use, not all hosts seen.
func (t *Transport) forgetRestedHosts() {
	for name, h := range t.hosts {
		if h.users == 0 && h.gate.rested() {
			delete(t.hosts, name)
		}
	}
	t.sweepAt = max(2*len(t.hosts), 1024)
}
