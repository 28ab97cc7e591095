package engine

import (
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robotscache"
)

// What ends the wait for an origin that may not keep the crawl waiting, which is any but a seed's.
const (
	maxRobotsTries = 3
	// giveUpAtBackOff is reached after six failures in a row.
	giveUpAtBackOff = 30 * time.Second
)

// reasonToGiveUp says why an origin's queued URLs are to fail now, or returns "".
func (t *turn) reasonToGiveUp(origin store.Origin, rules *robotscache.Result) string {
	if origin.Role.Waits() {
		return ""
	}
	if rules.File == nil && rules.Failure != nil {
		if t.claim.GiveUp || rules.Failure.Count >= maxRobotsTries || fetch.IsFinal(rules.Err) {
			return rules.Describe()
		}
		return ""
	}
	until, reason := t.gate.Due()
	switch {
	case t.gate.Pace().BackOff >= giveUpAtBackOff:
		return "not requested: the host kept failing"
	case !t.claim.GiveUp || reason == fetch.ReasonRate || t.engine.clock.until(until) <= 0:
		return ""
	case reason == fetch.ReasonCrawlDelay && t.engine.scope.Contains(origin.Origin):
		return "" // slow is not broken, so a later run goes on
	}
	return "not requested: " + reason + " would have kept the crawl waiting"
}

func (t *turn) giveUp(origin store.Origin, reason string) {
	jobs, err := t.engine.crawl.Jobs(t.storeCtx, origin, 16*maxTurnJobs)
	t.batch.fail(err)
	for i := range jobs {
		verdict := store.Verdict{State: store.Failed, Reason: reason}
		if jobs[i].Want == store.WantVerdict {
			verdict = store.Verdict{State: store.Skipped}
		}
		t.batch.addResult(store.Result{Job: &jobs[i], Verdict: verdict})
	}
}
