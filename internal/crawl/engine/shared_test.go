package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// runTogether crawls the site once for each of the limits, all at once, each with
// a Base and a store of its own.
func (r *rig) runTogether(limits ...fetch.Limits) {
	var process *fetch.Pacer
	var crawls sync.WaitGroup
	for i, limits := range limits {
		network := r.plan.Network(r.network)
		network.UserAgent = fmt.Sprint("crawl", i)
		base, err := fetch.NewBase(network)
		if err != nil {
			r.Fatal(err)
		}
		defer base.CloseIdleConnections()
		if process == nil {
			process = fetch.NewPacer(base, limits) // a network in memory has a pacer of its own
		}
		db, opts := testpg.OpenStore(r.T), engine.Options{Pacer: process.With(base, limits)}
		defer db.Close()
		crawls.Go(func() {
			end, err := engine.RunLocal(r.Context(), db, &r.plan, opts, nil)
			if err != nil || end.Status != store.Complete {
				r.Errorf("crawl %d ended %+v, %v", i, end, err)
			}
		})
	}
	crawls.Wait()
}

func TestCrawlsOfOneHostShareItsPace(t *testing.T) {
	for delay, gap := range map[string]time.Duration{"0": 200 * time.Millisecond, "10": 10 * time.Second} {
		slow := func(http.ResponseWriter, *http.Request) { time.Sleep(400 * time.Millisecond) }
		routes := Routes{"/robots.txt": Text("User-agent: *", "Crawl-delay: "+delay), "/": Links(numbered("/", 30)...), "*": slow}
		withSite(t, routes, func(r *rig) {
			r.runTogether(fetch.Limits{}, fetch.Limits{Conns: 4}, fetch.Limits{Rate: 2})
			r.requested("/29", 3)
			r.expectGaps("a.test", gap)
		})
	}
}

func TestFastCrawlLeavesRoomForASlowOne(t *testing.T) {
	withSite(t, Routes{"/": Links(numbered("/", 47)...)}, func(r *rig) {
		r.runTogether(fetch.Limits{}, fetch.Limits{Rate: 0.5})
		early := 0
		for _, request := range r.site.Requests()[:40] {
			if request.Header.Get("User-Agent") == "crawl1" {
				early++
			}
		}
		if early < 5 {
			r.Errorf("the slow crawl sent %d of the first 40 requests", early)
		}
	})
}

func TestRetryAfterHoldsEveryCrawl(t *testing.T) {
	withSite(t, Routes{"/": InTurn(Answer(429, "", "Retry-After: 60"), Links())}, func(r *rig) {
		r.runTogether(fetch.Limits{}, fetch.Limits{})
		requests := r.site.Requests()
		for i, request := range requests {
			if request.Target == "/" {
				if gap := requests[i+1].At.Sub(request.At); gap < time.Minute {
					r.Errorf("%s came %v after the 429", requests[i+1].Target, gap)
				}
				break
			}
		}
	})
}

func TestALimitersRefusalOfRobotsAllowsNothing(t *testing.T) {
	var mu sync.Mutex
	var last time.Time
	tenASecond := func(w http.ResponseWriter, req *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(last) < 100*time.Millisecond {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		last = time.Now()
		Text("User-agent: *", "Disallow: /")(w, req)
	}
	withSite(t, Routes{"*": tenASecond}, func(r *rig) {
		r.shareAddress(200)
		r.plan.Seeds = nil
		r.run(store.Complete)
		if got := strings.Join(r.site.Targets(), ""); strings.Contains(got, "/page") || r.end.Totals.Blocked != 200 {
			r.Errorf("%d forbidden pages were requested, and the crawl ended %+v", r.site.Count("/page"), r.end)
		}
	})
}

func TestASitesOwnRefusalStandsBesideASlowWitness(t *testing.T) {
	routes := Routes{"/robots.txt": Answer(403, ""), "shared0.test/robots.txt": Text("User-agent: *", "Crawl-delay: 600"), "/page": Links()}
	withSite(t, routes, func(r *rig) {
		r.shareAddress(10)
		r.plan.Seeds = nil
		r.run(store.Stopped) // for the delay
		r.requested("/page", 9)
		r.requested("shared0.test/robots.txt", 1)
	})
}
