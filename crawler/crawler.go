// Package crawler crawls sites with colly, and never sends a request that
// robots.txt forbids. Its queue and results live in a SQLite file, so memory does
// not grow with the site, and a crawl that was stopped or killed resumes.
//
// [Crawl] runs a crawl. [Open] audits a stored one: its pages with their
// indexability, its links and its findings. [Pages] lists its URLs in constant
// memory, and [History] its runs. The file is the one that the crawlvet command
// reads, audits and reports on.
package crawler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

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
	return summary, asFieldsOf("Config", err)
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
	hooks := cfg.hooks()
	end, err := job.Fetch(ctx, hooks)
	if err != nil {
		return Summary{}, err
	}
	totals := end.Totals
	if hooks.Progress != nil {
		hooks.Progress(engine.Progress{Totals: totals, Waiting: end.Waiting})
	}
	return Summary{totals.Fetched, totals.Blocked, totals.Failed, totals.Queued, end.Status == store.Complete}, whyNot(ctx, job.Location, end)
}

// useCases knows no cluster, so that a program links no PostgreSQL driver.
var useCases app.App

// whyNot returns the error of a crawl that did not do its job, or nil.
func whyNot(ctx context.Context, where app.Location, end engine.Ending) error {
	switch {
	case end.Interrupted:
		return ctx.Err()
	case len(end.Waiting) > 0:
		wait := end.Waiting[0]
		return &fetch.DeferredError{Host: wait.Host, Until: wait.Until, Reason: wait.Reason}
	case end.Status == store.Stopped && end.Totals.Fetched > 0:
		return errors.New("the site gave only refusals and server errors, so this run does not count as finished")
	case end.Totals.Fetched > 0:
		return nil
	}
	return useCases.Read(context.WithoutCancel(ctx), app.Source{Location: where, Run: store.NewestRun}, func(snapshot *store.Snapshot) error {
		return snapshot.EachURL(func(seed store.URL) error { // the first row is a seed
			if seed.State == store.Blocked {
				return &fetch.BlockedError{URL: seed.URL, Decision: robots.Decision{Line: seed.Line, Rule: seed.Reason}}
			}
			return fmt.Errorf("%s: %s", seed.URL, seed.Reason)
		})
	})
}
