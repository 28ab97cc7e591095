package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/wire"
)

// Network returns opts with what the plan adds to them: the seeds get the
// credentials, and they, the sitemaps given and loopback literals in the list
// may be private.
func (p *Plan) Network(opts fetch.Options) fetch.Options {
	opts.HeaderOrigins, opts.PrivateHosts = slices.Clone(opts.HeaderOrigins), slices.Clone(opts.PrivateHosts)
	sitemaps, _ := p.sitemaps() // Check reports the error
	for _, u := range slices.Concat(p.Seeds, sitemaps) {
		opts.PrivateHosts = append(opts.PrivateHosts, u.Hostname())
	}
	for _, u := range p.Seeds {
		opts.HeaderOrigins = append(opts.HeaderOrigins, u.Origin())
	}
	loopback := map[string]bool{}
	for _, u := range p.List {
		if wire.IsLoopbackLiteral(u.Hostname()) && !loopback[u.Hostname()] {
			loopback[u.Hostname()] = true
			opts.PrivateHosts = append(opts.PrivateHosts, u.Hostname())
		}
	}
	// The page's own limit cuts first, and sitemaps may be larger than pages.
	opts.MaxBody = max(cmp.Or(p.MaxBody, DefaultMaxBody)+1, fetch.DefaultMaxBody)
	return opts
}

// RunLocal begins or resumes the plan's crawl, and runs it in this process alone.
func RunLocal(ctx context.Context, db *store.DB, plan *Plan, opts Options, progress func(Progress)) (Ending, error) {
	storeCtx := context.WithoutCancel(ctx)
	pool, err := StartBrowser(storeCtx, plan.Render, opts.Browser) // first, so that a missing browser changes nothing
	if err != nil {
		return Ending{}, err
	} else if pool != nil {
		defer pool.Close()
	}
	last, err := db.Latest(storeCtx, plan.Name)
	if err != nil {
		return Ending{}, err
	}
	crawl, resumed, err := Begin(storeCtx, db, plan, opts.Bounds)
	if err == nil && last != nil {
		err = restartPaces(storeCtx, db, crawl, last.Status == store.Running)
	}
	if err == nil && resumed && pool != nil {
		err = crawl.ReleaseRenders(storeCtx, func(string) bool { return true })
	}
	if err != nil {
		return Ending{}, err
	}
	e, err := New(storeCtx, crawl, opts)
	if err != nil {
		return Ending{}, err
	}
	if resumed {
		e.notify("resumed", "%s", ResumeNotice(db, crawl))
	}
	return e.run(ctx, db, pool, progress)
}

// ResumeNotice tells the user that a crawl goes on from stored work.
func ResumeNotice(db *store.DB, crawl *store.Crawl) string {
	return fmt.Sprintf("resuming the crawl in %s: %s fetched, %s queued", db, plain.Number(crawl.Totals.Fetched), plain.Number(crawl.Totals.Queued))
}

// Restarted returns a stored pace for a new run. What a site asked for still
// holds, but our own back-off starts over: running again is the user's word that
// something may have been mended.
func Restarted(pace fetch.Pace) fetch.Pace {
	pace.BackOff, pace.BackOffUntil = 0, time.Time{}
	return pace
}

func restartPaces(ctx context.Context, db *store.DB, crawl *store.Crawl, killed bool) (err error) {
	var unsaved []string // a host may have been killed in its first turn
	if killed {
		if unsaved, err = crawl.QueuedHosts(ctx); err != nil {
			return err
		}
	}
	now := systemClock.now()
	return db.RevisePaces(ctx, unsaved, func(pace fetch.Pace) fetch.Pace {
		if pace = Restarted(pace); killed {
			return pace.Interrupted(now)
		}
		return pace
	})
}
