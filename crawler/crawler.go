// Package crawler crawls sites with colly, and never sends a request that
// robots.txt forbids. Its queue and results live in a SQLite file, so memory does
// not grow with the site, and a crawl that was stopped or killed resumes.
//
// [Crawl] runs a crawl, and [Pages] reads a stored one. The file is the one that
// the crawlvet command reads, audits and reports on.
package crawler

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

// Config describes a crawl. Only Seeds is needed, and zero values are polite.
type Config struct {
	// Seeds are where the crawl starts; a bare host means https. The scope is
	// their origins, their http, https and www twins, and where they redirect
	// within their registrable domains. Seeds may be at private addresses.
	Seeds []string
	// Store is the SQLite file. An unfinished crawl in it resumes, and a finished
	// one is crawled anew, as another run. Empty keeps nothing.
	Store string
	// Agent is the token whose robots.txt group is obeyed, and the User-Agent
	// header unless Network gives a fuller one. Empty means "crawlvet".
	Agent string

	// OnPage sees each answer, whatever its status, before it is stored; so a
	// crawl that is killed and resumed may show one twice. Calls do not overlap.
	OnPage func(Response)

	Subdomains       bool
	Include, Exclude []string // robots.txt patterns
	DropParams       []string // query parameters to remove from links; "utm_*" is a prefix
	NoFollow         bool     // fetch only the seeds and their redirects
	NoSitemaps       bool
	Assets           bool // fetch styles, scripts and images too
	External         bool // check the links that leave the site

	MaxPages int // zero means no limit, as for MaxDepth and MaxTime
	MaxDepth int // clicks from a seed
	MaxTime  time.Duration
	MaxWait  time.Duration // with no progress, before the crawl stops; zero means two minutes
	MaxBody  int64         // bytes read of a page; zero means 15 MB
	Resume   bool          // continue a stored crawl that a limit stopped

	Limits fetch.Limits
	// Network.Header goes to the seeds' origins, besides any that it names.
	Network fetch.Options
}

// Response is one answer of a server.
type Response struct {
	URL    string
	Status int
	Header http.Header
	// Body is the HTML of a page on the site, decompressed but in its own
	// encoding, and nil for anything else. It is only valid during the call.
	Body []byte
}

// Summary counts a crawl's URLs.
type Summary struct {
	Fetched, Blocked, Failed, Queued int
	// Complete is false if a limit, the context or a waiting host ended the crawl.
	Complete bool
}

// Crawl runs a crawl to its end. All that was fetched is stored even when there
// is an error, which is ctx's, a [*fetch.DeferredError] for a host that would
// have kept the crawl waiting, or says what is wrong. A crawl that could fetch
// nothing is an error too: a [*fetch.BlockedError] if robots.txt is the cause.
func Crawl(ctx context.Context, cfg Config) (Summary, error) {
	plan, err := cfg.plan()
	if err != nil {
		return Summary{}, err
	}
	if cfg.Network.UserAgent == "" {
		cfg.Network.UserAgent = cfg.Agent
	}
	base, err := fetch.NewBase(plan.Network(cfg.Network))
	if err != nil {
		return Summary{}, err
	}
	defer base.CloseIdleConnections()
	if err := plan.Check(ctx, base); err != nil {
		return Summary{}, err
	}
	if cfg.Store == "" {
		dir, err := os.MkdirTemp("", "crawlvet")
		if err != nil {
			return Summary{}, err
		}
		defer os.RemoveAll(dir)
		cfg.Store = filepath.Join(dir, "crawl.db")
	}
	db, err := store.OpenFile(ctx, cfg.Store)
	if err != nil {
		return Summary{}, err
	}
	defer db.Close()
	end, err := engine.RunLocal(ctx, db, plan, cfg.options(base), nil)
	if err != nil {
		return Summary{}, err
	}
	totals := end.Totals
	return Summary{totals.Fetched, totals.Blocked, totals.Failed, totals.Queued, end.Status == store.Complete}, whyNot(ctx, db, end)
}

func (cfg Config) plan() (*engine.Plan, error) {
	plan := &engine.Plan{Obey: cfg.Agent, MaxBody: cfg.MaxBody, Resume: cfg.Resume, Scope: scope.Rules{
		Subdomains: cfg.Subdomains, Include: cfg.Include, Exclude: cfg.Exclude, DropParams: cfg.DropParams,
		NoFollow: cfg.NoFollow, NoSitemaps: cfg.NoSitemaps, Assets: cfg.Assets, External: cfg.External,
	}}
	for _, seed := range cfg.Seeds {
		u, err := weburl.ParseInput(seed)
		if err != nil {
			return nil, fmt.Errorf("seed %q: %w", seed, err)
		}
		plan.Seeds = append(plan.Seeds, u)
	}
	return plan, nil
}

func (cfg Config) options(base *fetch.Base) engine.Options {
	opts := engine.Options{
		Bounds: engine.Bounds{MaxPages: cfg.MaxPages, MaxTime: cfg.MaxTime, MaxWait: cfg.MaxWait},
		Pacer:  fetch.NewPacer(base, cfg.Limits),
	}
	if cfg.MaxDepth > 0 {
		opts.MaxDepth = &cfg.MaxDepth
	}
	if cfg.OnPage != nil {
		var oneAtATime sync.Mutex
		opts.OnResponse = func(u weburl.URL, status int, header http.Header, body []byte) {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			cfg.OnPage(Response{u.String(), status, header, body})
		}
	}
	return opts
}

// whyNot returns the error of a crawl that did not do its job, or nil.
func whyNot(ctx context.Context, db *store.DB, end engine.Ending) error {
	switch {
	case end.Interrupted:
		return ctx.Err()
	case len(end.Waiting) > 0:
		wait := end.Waiting[0]
		return &fetch.DeferredError{Host: wait.Host, Until: wait.Until, Reason: wait.Reason}
	case end.Status == store.Stopped && end.Totals.Fetched > 0:
		return errors.New("the site gave only refusals and server errors, so the crawl before was kept")
	case end.Totals.Fetched > 0:
		return nil
	}
	snapshot, err := db.NewestSnapshot(context.WithoutCancel(ctx), "")
	if err != nil {
		return err
	}
	defer snapshot.Close()
	return snapshot.EachURL(func(seed store.URL) error { // the first row is a seed
		if seed.State == store.Blocked {
			return &fetch.BlockedError{URL: seed.URL, Decision: robots.Decision{Line: seed.Line, Rule: seed.Reason}}
		}
		return fmt.Errorf("%s: %s", seed.URL, seed.Reason)
	})
}
