// Package crawler crawls sites with colly, and never sends a request that
// robots.txt forbids. Its queue and results live in a SQLite file, so memory does
// not grow with the site, and a crawl that was stopped or killed resumes.
//
// [Crawl] runs a crawl, and [Pages] reads a stored one. The file is the one that
// the crawlvet command reads, audits and reports on.
package crawler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/option"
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
	summary, err := crawl(ctx, cfg)
	return summary, asFields(err)
}

func crawl(ctx context.Context, cfg Config) (Summary, error) {
	spec, err := cfg.spec()
	if err != nil {
		return Summary{}, err
	}
	if cfg.Store == "" {
		dir, err := os.MkdirTemp("", "crawlvet")
		if err != nil {
			return Summary{}, err
		}
		defer os.RemoveAll(dir)
		spec.DB = filepath.Join(dir, "crawl.db")
	}
	cfg.Network.UserAgent = cmp.Or(cfg.Network.UserAgent, cfg.Agent)
	job, err := useCases.Prepare(ctx, spec, app.Inputs{Transport: &app.Transport{Options: cfg.Network, Limits: cfg.Limits}})
	if err != nil {
		return Summary{}, err
	}
	end, err := job.Fetch(ctx, cfg.hooks())
	if err != nil {
		return Summary{}, err
	}
	totals := end.Totals
	return Summary{totals.Fetched, totals.Blocked, totals.Failed, totals.Queued, end.Status == store.Complete}, whyNot(ctx, job.Location, end)
}

// useCases knows no cluster, so that a program links no PostgreSQL driver.
var useCases app.App

func (cfg Config) spec() (app.Spec, error) {
	spec := app.NewSpec()
	spec.DB, spec.Obey, spec.Resume = cfg.Store, cfg.Agent, cfg.Resume
	spec.Scope = app.Scope{
		Subdomains: cfg.Subdomains, Include: cfg.Include, Exclude: cfg.Exclude, DropParams: cfg.DropParams,
		NoFollow: cfg.NoFollow, NoSitemaps: cfg.NoSitemaps, Assets: cfg.Assets, External: cfg.External,
	}
	spec.MaxPages, spec.MaxTime = cfg.MaxPages, option.Duration(cfg.MaxTime)
	spec.MaxWait = cmp.Or(option.Duration(cfg.MaxWait), spec.MaxWait)
	spec.MaxBody = cmp.Or(option.Size(min(cfg.MaxBody, app.LargestBody)), spec.MaxBody)
	if cfg.MaxDepth > 0 {
		spec.MaxDepth = &cfg.MaxDepth
	}
	for _, seed := range cfg.Seeds {
		u, err := weburl.ParseInput(seed)
		if err != nil {
			return spec, fmt.Errorf("seed %q: %w", seed, err)
		}
		spec.Seeds = append(spec.Seeds, u.String())
	}
	return spec, nil
}

func (cfg Config) hooks() (hooks app.Hooks) {
	if cfg.OnPage != nil {
		var oneAtATime sync.Mutex
		hooks.OnResponse = func(u weburl.URL, status int, header http.Header, body []byte) {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			cfg.OnPage(Response{u.String(), status, header, body})
		}
	}
	return hooks
}

// asFields makes an error name the fields of Config, and not the command's flags.
func asFields(err error) error {
	irregular := map[option.Name]string{"db": "Store", "obey": "Agent", "drop-param": "DropParams", "sitemap": "Sitemaps"}
	return option.Reword(err, func(name option.Name) string {
		field := ""
		for word := range strings.SplitSeq(string(name), "-") {
			field += strings.ToUpper(word[:1]) + word[1:]
		}
		return "Config." + cmp.Or(irregular[name], field)
	})
}

// whyNot returns the error of a crawl that did not do its job, or nil.
func whyNot(ctx context.Context, where app.Location, end engine.Ending) error {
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
	ctx = context.WithoutCancel(ctx)
	db, err := useCases.Open(ctx, where.DB)
	if err != nil {
		return err
	}
	defer db.Close()
	snapshot, err := db.NewestSnapshot(ctx, where.Name)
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
