package engine

import (
	"context"

	"github.com/crawlvet/crawlvet/internal/store"
)

// Ending is how a run of a crawl ended.
type Ending struct {
	Status store.Status
	Limit  string // as in store.Info
	Totals store.Totals
	// Interrupted and Waiting say why a crawl is Stopped. With neither, it got
	// no page, and the next run starts over.
	Interrupted bool
	Waiting     []Wait
}

// Refill queues what was left out only because of the order in which pages
// came: URLs that are within --max-depth after all, on an origin that joined
// later, or behind a cookie that came later. Call it when the queue is empty.
// If it queues nothing, the crawl is over, and the Ending says how.
func (e *Engine) Refill(ctx context.Context) (more bool, end Ending, err error) {
	totals, err := e.crawl.CurrentTotals(ctx)
	if err == nil {
		err = e.catchUp(ctx, totals)
	}
	if err == nil {
		err = e.queueJoined(ctx)
	}
	if err == nil && e.opts.Pacer.KeepsCookies() {
		err = e.crawl.RetryCookieRedirects(ctx)
	}
	if err != nil {
		return false, end, err
	}
	maxDepth := -1
	if e.opts.MaxDepth != nil {
		maxDepth = *e.opts.MaxDepth
	}
	committed, tooDeep, err := e.crawl.Deepen(ctx, maxDepth)
	if err != nil || committed.Totals.Queued+committed.Totals.Unrendered > 0 {
		return err == nil, end, err
	}
	end = Ending{Status: store.Complete, Totals: committed.Totals}
	switch gotNoPage, err := e.gotNoPage(ctx, end.Totals); {
	case err != nil:
		return false, end, err
	case gotNoPage:
		end.Status, end.Limit = store.Stopped, store.NoPage
	case tooDeep > 0:
		end.Status, end.Limit = store.Limited, "--max-depth"
	}
	return false, end, nil
}

// gotNoPage reports whether a crawl with an empty queue must not count as
// finished: an outage or a forgotten password must not replace good results.
func (e *Engine) gotNoPage(ctx context.Context, totals store.Totals) (bool, error) {
	if totals.Fetched == 0 {
		return totals.Failed > 0, nil
	}
	if e.crawl.First {
		return false, nil
	}
	return e.crawl.ShutOut(ctx)
}

func (e *Engine) queueJoined(ctx context.Context) error {
	jobs, err := e.crawl.OffSite(ctx, e.scope.Contains)
	if err != nil || len(jobs) == 0 {
		return err
	}
	var batch store.Batch
	for _, job := range jobs {
		to := e.targets.classify(job.URL)
		d := store.Discovery{Target: &to.Target, Want: store.WantFetch, Depth: int32(job.Depth)}
		switch {
		case to.excluded:
			d.Want = store.WantExcluded
		case to.trap != "":
			d.Want, d.Why = store.WantTrap, to.trap
		case e.opts.MaxDepth != nil && job.Depth > *e.opts.MaxDepth:
			d.Want = store.WantTooDeep
		}
		batch.Found = append(batch.Found, d)
	}
	_, err = e.crawl.Commit(ctx, &batch)
	return err
}
