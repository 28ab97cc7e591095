package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// maxRobotsTries bounds the wait for an origin that may not keep the crawl waiting.
const maxRobotsTries = 3

// cachedRobots returns the rules that this process holds for an origin, or nil.
func (e *Engine) cachedRobots(origin string) *robotscache.Result {
	if e.override != nil {
		if _, given := e.given.Load(origin); given {
			return e.override
		}
	}
	return e.robots.Peek(origin)
}

// judge gives the state of a wanted URL under rules that are known: Queued if it is to be fetched.
func (e *Engine) judge(rules *robotscache.Result, u weburl.URL, want store.Want) store.Verdict {
	if want == store.WantVerdict {
		return store.Verdict{State: store.Skipped}
	}
	if decision := rules.File.For(e.agent).Decide(u.Target()); !decision.Allowed {
		return store.Verdict{State: store.Blocked, Reason: decision.Rule, Line: decision.Line}
	}
	return store.Verdict{State: store.Queued}
}

// judgeEarly keeps out of the queue what the rules at hand already settle.
func (e *Engine) judgeEarly(u weburl.URL, want store.Want) store.Verdict {
	if rules := e.cachedRobots(u.Origin()); rules.Fresh(time.Now()) && rules.File != nil {
		return e.judge(rules, u, want)
	}
	return store.Verdict{State: store.Queued}
}

// knownRobots returns the newest rules there are without a request, fresh or not.
func (t *turn) knownRobots(origin store.Origin) *robotscache.Result {
	if rules := t.cachedRobots(origin.Origin); rules.Fresh(time.Now()) {
		return rules
	}
	for _, fetched := range t.batch.Robots { // newer than the store's
		if fetched.ID == origin.ID {
			return t.robots.Restore(origin.Origin, fetched.Robots)
		}
	}
	record, err := t.crawl.Robots(t.lasting, origin)
	t.failed(err)
	return t.robots.Restore(origin.Origin, record)
}

func (t *turn) needsRobots(origin store.Origin) bool { return !t.knownRobots(origin).Fresh(time.Now()) }

// refreshRobots fetches an origin's file at the host's pace, and reports whether it got to.
func (t *turn) refreshRobots(origin store.Origin) bool {
	before := t.knownRobots(origin)
	rules, err := t.obtainRobots(origin.Origin, before.Failure != nil)
	if err != nil { // held back or cancelled, so there is nothing to record
		t.over = true
		return false
	}
	t.batch.Robots = append(t.batch.Robots, store.OriginRobots{Origin: origin, Robots: rules.Record})
	t.progress = t.progress || rules.File != nil && before.File == nil
	return true
}

func (t *turn) obtainRobots(origin string, repeat bool) (*robotscache.Result, error) {
	shared := t.claim.Robots
	if shared != nil {
		if record, err := shared.Load(t.lasting, origin); t.failed(err) {
			return nil, err
		} else if time.Now().Before(record.Expires) {
			return t.robots.Restore(origin, record), nil
		}
	}
	transport := &robotsTransport{turn: t, repeat: repeat}
	defer transport.leaveGates()
	rules, err := t.robots.Refresh(t.sending, transport, origin)
	if shared != nil && err == nil && rules.Failure == nil {
		t.failed(shared.Share(t.lasting, origin, rules.Record))
	}
	return rules, err
}

// forgetRobots drops files whose commit failed: what the store lacks is not ours.
func (t *turn) forgetRobots(files []store.OriginRobots) {
	for _, file := range files {
		t.robots.Restore(file.Origin.Origin, robotscache.Record{})
	}
}

// applyCrawlDelay makes the host keep to the longest delay that any of its origins asks for.
func (t *turn) applyCrawlDelay(host store.Host) {
	var longest time.Duration
	for i, origin := range slices.Concat(host.Queued, host.Idle) {
		if rules := t.knownRobots(origin); rules.File != nil {
			longest = max(longest, rules.File.For(t.agent).CrawlDelay())
		} else if rules.Copy != nil || i < len(host.Queued) { // unknown now, which is no reason to speed up
			longest = max(longest, t.claim.Pace.CrawlDelay)
		}
	}
	t.gate.SetCrawlDelay(longest)
}

func (t *turn) tellCrawlDelay(report Report) {
	delay, key := report.Pace.CrawlDelay, "delay "+t.claim.Host
	if _, told := t.told.Load(key); told || delay < time.Second || !report.More {
		return
	}
	if queued, err := t.crawl.QueuedOn(t.lasting, t.claim.Host); err == nil {
		t.notify(key, "%s asks for a Crawl-delay of %v, which is obeyed: the %s known so far will take %v, and each 100 more %v",
			t.claim.Host, delay, plain.Count(queued, "URL"), times(queued, delay), times(100, delay))
	}
}

// times is n delays, short of overflow.
func times(n int, delay time.Duration) time.Duration {
	return time.Duration(min(float64(n)*float64(delay), 1<<62)).Round(time.Second)
}

func (t *turn) waitForRobots(origin store.Origin, rules *robotscache.Result) *Wait {
	wait := &Wait{
		Host: t.claim.Host, Until: rules.Expires, ForRobots: true, Final: fetch.IsFinal(rules.Err),
		Reason: fmt.Sprintf("%s/robots.txt is unreachable (%s)", origin.Origin, rules.Failure.Reason),
	}
	if fetch.IsBadCertificate(rules.Err) {
		wait.Reason += "; --ca FILE trusts another authority, and --insecure any"
	} else if fetch.IsNotTLS(rules.Err) {
		wait.Reason += "; if the site is plain HTTP, give it as http" + strings.TrimPrefix(origin.Origin, "https")
	}
	if origin.Role.Waits() && !wait.Final {
		t.notify("unreachable "+origin.Origin, "%s, so none of its pages may be fetched; trying again for up to %v", wait.Reason, t.opts.Patience())
	}
	return wait
}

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
	case t.gate.Pace().BackOff >= hopelessBackOff:
		return "not requested: the host kept failing"
	case !t.claim.GiveUp || reason == fetch.ReasonRate || !until.After(time.Now()):
		return ""
	case reason == fetch.ReasonCrawlDelay && t.scope.Contains(origin.Origin):
		return "" // slow is not broken, so a later run goes on
	}
	return "not requested: " + reason + " would have kept the crawl waiting"
}

func (t *turn) giveUp(origin store.Origin, reason string) {
	jobs, err := t.crawl.Jobs(t.lasting, origin, 16*maxTurnJobs)
	t.failed(err)
	for i := range jobs {
		verdict := store.Verdict{State: store.Failed, Reason: reason}
		if jobs[i].Want == store.WantVerdict {
			verdict = store.Verdict{State: store.Skipped}
		}
		t.record(store.Result{Job: &jobs[i], Verdict: verdict})
	}
}
