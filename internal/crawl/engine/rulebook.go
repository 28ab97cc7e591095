package engine

import (
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// rulebook holds the robots.txt rules that this process knows for one crawl, and
// judges URLs by them. It is safe for concurrent use.
type rulebook struct {
	clock clock
	agent robots.Agent // whose group the crawl obeys
	cache *robotscache.Cache
	// fetching lets the pages being rendered share one request for a file, by origin.
	fetching singleflight.Group

	override   *robotscache.Result // from --robots, or nil
	overridden sync.Map            // the origins that it stands in for
}

func newRulebook(settings store.Settings, clock clock) (*rulebook, error) {
	agent, err := fetch.AgentToObey(settings.Obey)
	if err != nil {
		return nil, err
	}
	// The cache needs no transport: only Refresh fetches, through a turn's gate.
	r := &rulebook{clock: clock, agent: agent, cache: robotscache.New(nil, fetch.CacheOptions(agent))}
	if settings.Override != nil {
		record := settings.Override.Record()
		record.Expires = clock.now().AddDate(100, 0, 0)
		r.override = record.Result(clock.now())
	}
	return r, nil
}

// addGivenOrigin notes an origin that the user gave, which --robots stands in for.
func (r *rulebook) addGivenOrigin(origin string) {
	if r.override != nil {
		r.overridden.Store(origin, true)
	}
}

// cached returns the rules held for an origin, fresh or not, or nil.
func (r *rulebook) cached(origin string) *robotscache.Result {
	if r.override != nil {
		if _, given := r.overridden.Load(origin); given {
			return r.override
		}
	}
	return r.cache.Peek(origin)
}

// forget drops files whose commit failed: a crawl obeys only what its store records.
func (r *rulebook) forget(files []store.OriginRobots) {
	for _, file := range files {
		r.cache.Restore(file.Origin.Origin, robotscache.Record{})
	}
}

// judge gives the state of a wanted URL under rules that are known: Queued if it is to be fetched.
func (r *rulebook) judge(rules *robotscache.Result, u weburl.URL, want store.Want) store.Verdict {
	if want == store.WantVerdict {
		return store.Verdict{State: store.Skipped}
	}
	if decision := rules.File.For(r.agent).DecideCautiously(u.Target()); !decision.Allowed {
		return store.Verdict{State: store.Blocked, Reason: decision.Rule, Line: decision.Line}
	}
	return store.Verdict{State: store.Queued}
}

// judgeEarly keeps out of the queue what the rules at hand already settle.
func (r *rulebook) judgeEarly(u weburl.URL, want store.Want) store.Verdict {
	if rules := r.cached(u.Origin()); rules.Fresh(r.clock.now()) && rules.File != nil {
		return r.judge(rules, u, want)
	}
	return store.Verdict{State: store.Queued}
}
