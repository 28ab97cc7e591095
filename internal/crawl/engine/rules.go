package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/wire/pacer"
	"github.com/crawlvet/crawlvet/robotscache"
)

// knownRobots returns the newest rules there are without a request, fresh or not.
func (t *turn) knownRobots(origin store.Origin) *robotscache.Result {
	e := t.engine
	if rules := e.rules.cached(origin.Origin); rules.Fresh(e.clock.now()) {
		return rules
	}
	record, justFetched := t.batch.robots(origin)
	if !justFetched {
		var err error
		record, err = e.crawl.Robots(t.storeCtx, origin)
		t.batch.fail(err)
	}
	return e.rules.cache.Restore(origin.Origin, record)
}

func (t *turn) needsRobots(origin store.Origin) bool {
	return !t.knownRobots(origin).Fresh(t.engine.clock.now())
}

// refreshRobots fetches an origin's file, if the host's pace lets it.
func (t *turn) refreshRobots(host store.Host, origin store.Origin) {
	before := t.knownRobots(origin)
	rules, err := t.obtainRobots(origin.Origin, before.Failure != nil)
	if err != nil { // held back or cancelled, so there is nothing to record
		t.admission.close()
		return
	}
	t.batch.addRobots(origin, rules.Record, rules.File != nil && before.File == nil)
	t.applyCrawlDelays(host)
	// Stored before any page is asked for, the delay outlives a kill.
	if t.gate.Pace().CrawlDelay > 0 {
		t.admission.close()
	}
}

func (t *turn) obtainRobots(origin string, repeat bool) (*robotscache.Result, error) {
	cache, shared := t.engine.rules.cache, t.claim.Robots
	if shared != nil {
		record, err := shared.Load(t.storeCtx, origin)
		if err != nil {
			t.batch.fail(err)
			return nil, err
		}
		if t.engine.clock.now().Before(record.Expires) {
			return cache.Restore(origin, record), nil
		}
	}
	transport := &robotsTransport{turn: t, repeat: repeat}
	defer transport.close()
	rules, err := cache.Refresh(t.requestCtx, transport, origin)
	if shared != nil && err == nil && rules.Failure == nil {
		t.batch.fail(shared.Share(t.storeCtx, origin, rules.Record))
	}
	return rules, err
}

// applyCrawlDelays tells the gate what each of the host's origins asks for.
func (t *turn) applyCrawlDelays(host store.Host) {
	var delays []pacer.CrawlDelay
	all := true
	for i, origin := range slices.Concat(host.Queued, host.Idle) {
		if rules := t.knownRobots(origin); rules.File != nil {
			delays = append(delays, pacer.CrawlDelay{Origin: origin.Origin, Delay: rules.File.For(t.engine.rules.agent).CrawlDelay()})
		} else if rules.Copy != nil || i < len(host.Queued) { // unknown now, which is no reason to speed up
			all = false
		}
	}
	t.gate.SetCrawlDelays(all, delays...)
}

func (t *turn) tellCrawlDelay(report Report) {
	e, delay, key := t.engine, report.Pace.CrawlDelay, "delay "+t.claim.Host
	if delay < time.Second || !report.More || e.hasNotified(key) {
		return
	}
	if queued, err := e.crawl.QueuedOn(t.storeCtx, t.claim.Host); err == nil {
		e.notify(key, "%s asks for a Crawl-delay of %v, which is obeyed: the %s known so far will take %v, and each 100 more %v",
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
		t.engine.notify("unreachable "+origin.Origin, "%s, so none of its pages may be fetched; trying again for up to %v", wait.Reason, t.engine.opts.Patience())
	}
	return wait
}
