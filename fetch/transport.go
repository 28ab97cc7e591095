package fetch

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/crawlvet/crawlvet/internal/wire/pacer"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// Config sets up a [Transport]. The zero value is polite and safe.
type Config struct {
	// Agent is the token whose robots.txt group is obeyed, and the User-Agent
	// header unless Options or a request gives a fuller one. Empty means DefaultAgent.
	Agent string
	// MaxWait is the longest pause that a request sits out, once it is next in
	// line. Beyond it, or its context's deadline, it fails with a [*DeferredError].
	MaxWait time.Duration
	Limits  Limits
	Options Options
}

// Transport is a polite [http.RoundTripper], safe for concurrent use. Each hop
// of a redirect is a request of its own to it, so each is checked and paced.
// It shares each host's pace with the other Transports and crawls of the process.
type Transport struct {
	agent   robots.Agent
	maxWait time.Duration
	base    *Base
	client  *pacer.Client
	cache   *robotscache.Cache
	// userAgent is the last that a request kept. It goes with robots.txt too, for the sake of its contact address.
	userAgent atomic.Pointer[string]
}

// New returns a Transport, or an error that names the setting that is unusable.
func New(cfg Config) (*Transport, error) {
	agent, err := AgentToObey(cfg.Agent)
	if err != nil {
		return nil, err
	}
	fixedUserAgent := cfg.Options.UserAgent != ""
	cfg.Options.UserAgent = cmp.Or(cfg.Options.UserAgent, cfg.Agent)
	base, err := NewBase(cfg.Options)
	if err != nil {
		return nil, err
	}
	if !fixedUserAgent {
		base.ownToken = agent.Token
	}
	t := &Transport{
		agent:   agent,
		maxWait: cmp.Or(cfg.MaxWait, DefaultMaxWait),
		base:    base,
		client:  NewPacer(base, cfg.Limits).client(),
	}
	t.cache = robotscache.New(robotsTransport{t}, CacheOptions(agent))
	return t, nil
}

// CloseIdleConnections closes the connections that no request is using.
func (t *Transport) CloseIdleConnections() { t.base.CloseIdleConnections() }

// RoundTrip sends req if robots.txt allows it, when the host's pace allows it.
// The URL is prepared as [weburl.Parse] does, and what is matched is what is sent.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if own := req.Header.Get("User-Agent"); t.base.keepsUserAgent(own) {
		t.userAgent.Store(new(own))
	}
	resp, err := t.roundTrip(req, t.admit)
	if err == nil {
		offerGzipFile(resp, t.base.opts.MaxBody)
	}
	return resp, err
}

// robotsTransport paces the requests that need no verdict.
type robotsTransport struct{ transport *Transport }

func (r robotsTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	t := r.transport
	u, err := weburl.FromNetURL(req.URL)
	if err != nil {
		return nil, err
	}
	if own := t.userAgent.Load(); own != nil {
		req = req.Clone(req.Context())
		req.Header.Set("User-Agent", *own)
	}
	return t.client.Confirmed(req.Context(), u, func(u weburl.URL) (*http.Response, error) {
		return t.roundTrip(pacer.RequestFor(req, u), t.enter)
	})
}

func (t *Transport) roundTrip(req *http.Request, admit func(context.Context, *pacer.Gate, weburl.URL) (pacer.Pass, error)) (*http.Response, error) {
	u, err := weburl.FromNetURL(req.URL)
	if err != nil {
		return nil, unsent(req, err)
	}
	gate := t.client.Open(u)
	defer gate.Close()
	pass, err := admit(req.Context(), gate, u)
	if err != nil {
		return nil, unsent(req, err)
	}
	return pass.RoundTrip(req)
}

func (t *Transport) admit(ctx context.Context, gate *pacer.Gate, u weburl.URL) (pacer.Pass, error) {
	for {
		result, err := t.cache.Get(ctx, u.Origin())
		switch {
		case err != nil:
			return pacer.Pass{}, err
		case result.File == nil && isRefused(result.Err):
			return pacer.Pass{}, fmt.Errorf("%w (in Go, name the host in Options.PrivateHosts)", result.Err)
		case result.File == nil && IsFinal(result.Err):
			return pacer.Pass{}, result.Err
		case result.File == nil:
			return pacer.Pass{}, &DeferredError{Host: u.Hostname(), Until: result.Expires, Reason: result.Describe(), Err: result.Err}
		}
		rules := result.File.For(t.agent)
		gate.SetCrawlDelays(true, pacer.CrawlDelay{Origin: u.Origin(), Delay: rules.CrawlDelay()})
		if decision := rules.DecideCautiously(u.Target()); !decision.Allowed {
			return pacer.Pass{}, &BlockedError{URL: u.String(), Decision: decision}
		}
		pass, err := t.enter(ctx, gate, u)
		if err != nil || result.Fresh(time.Now()) {
			return pass, err
		}
		pass.Release() // the rules expired during the wait
	}
}

func (t *Transport) enter(ctx context.Context, gate *pacer.Gate, u weburl.URL) (pacer.Pass, error) {
	return enter(ctx, gate, u, func(now time.Time) time.Time {
		latest := now.Add(t.maxWait)
		if deadline, ok := ctx.Deadline(); ok && deadline.Before(latest) {
			return deadline
		}
		return latest
	})
}
