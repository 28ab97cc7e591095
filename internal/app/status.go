package app

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/store"
)

// CrawlStatus is how one crawl stands, from what is committed.
type CrawlStatus struct {
	*store.Crawl
	// Hosts counts the host names that have queued URLs.
	Hosts int
	// Waiting are those that wait for more than our own rate, the longest wait first.
	Waiting []engine.Wait
}

// StatusOf reads how a crawl stands at now. known are waits that its store does not show.
func StatusOf(ctx context.Context, crawl *store.Crawl, now time.Time, known []engine.Wait) (CrawlStatus, error) {
	c := CrawlStatus{Crawl: crawl}
	waits := map[string]engine.Wait{}
	var last string
	err := crawl.EachQueuedOrigin(ctx, func(o store.QueuedOrigin) {
		// A host waits for robots.txt only if all its origins do.
		wait, waiting := waitOf(o, now)
		if before, waited := waits[o.Host]; o.Host != last {
			c.Hosts, last = c.Hosts+1, o.Host
		} else if !waited || waiting && before.Until.Before(wait.Until) {
			return
		}
		if delete(waits, o.Host); waiting {
			waits[o.Host] = wait
		}
	})
	for _, wait := range known {
		waits[wait.Host] = wait
	}
	c.Waiting = slices.SortedFunc(maps.Values(waits), func(a, b engine.Wait) int {
		return cmp.Or(b.Until.Compare(a.Until), strings.Compare(a.Host, b.Host))
	})
	return c, err
}

func waitOf(o store.QueuedOrigin, now time.Time) (wait engine.Wait, waiting bool) {
	wait.Host = o.Host
	wait.Until, wait.Reason = o.Pace.NotBefore()
	if rules := o.Robots.Result(now); rules.Failure != nil && rules.File == nil {
		wait.Reason, wait.ForRobots = o.Origin+"/"+rules.Describe(), true
		if rules.Expires.After(wait.Until) {
			wait.Until = rules.Expires
		}
	}
	return wait, wait.ForRobots || wait.Until.After(now)
}
