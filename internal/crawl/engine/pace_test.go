package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/store"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func numbered(prefix string, n int) (hrefs []string) {
	for i := range n {
		hrefs = append(hrefs, fmt.Sprint(prefix, i))
	}
	return hrefs
}

func TestSlowerPaceWins(t *testing.T) {
	for _, c := range []struct {
		delay string
		rate  float64
		gap   time.Duration
	}{{"0", 0, 200 * time.Millisecond}, {"0.2", 1, time.Second}, {"3", fetch.Unlimited, 3 * time.Second}, {"0.1", 100, 100 * time.Millisecond}} {
		routes := Routes{"/robots.txt": Text("User-agent: *", "Crawl-delay: "+c.delay), "/": Links(numbered("/", 47)...)}
		withSite(t, routes, func(r *rig) {
			r.limits.Rate = c.rate
			start := time.Now()
			r.run(store.Complete)
			if gap, took := r.site.ShortestGap(), time.Since(start); gap < c.gap || took > 50*c.gap {
				r.Errorf("%+v: shortest gap %v, %d requests in %v", c, gap, len(r.site.Targets()), took)
			}
		})
	}
}

func TestConnsBoundRequestsInFlight(t *testing.T) {
	for _, rate := range []float64{fetch.Unlimited, 2} {
		var now, most atomic.Int64
		slow := func(http.ResponseWriter, *http.Request) {
			if n := now.Add(1); n > most.Load() {
				most.Store(n)
			}
			time.Sleep(5 * time.Second)
			now.Add(-1)
		}
		withSite(t, Routes{"/": Links(numbered("/", 30)...), "*": slow}, func(r *rig) {
			r.limits = fetch.Limits{Rate: rate, Conns: 3}
			r.run(store.Complete)
			if most.Load() != 3 {
				r.Errorf("rate %v: %d requests at once, want 3", rate, most.Load())
			}
		})
	}
}

func TestLongCrawlDelayLeavesTheRestQueued(t *testing.T) {
	routes := Routes{"/robots.txt": Text("User-agent: *", "Allow: /", "Crawl-delay: 600"), "/": Links("/a")}
	withSite(t, routes, func(r *rig) {
		start := time.Now()
		r.run(store.Stopped)
		r.expect("/", "queued")
		r.told("Crawl-delay of 10m0s")
		if time.Since(start) > time.Second || r.end.Waiting[0].Reason != fetch.ReasonCrawlDelay {
			r.Errorf("stopped after %v with %+v", time.Since(start), r.end.Waiting)
		}
		r.run(store.Stopped) // too early
		time.Sleep(time.Until(r.end.Waiting[0].Until))
		r.run(store.Stopped)
		r.expect("/", "200", "/a", "queued")
		if gap := r.site.ShortestGap(); gap < 600*time.Second {
			r.Errorf("shortest gap %v", gap)
		}
	})
}

func TestTooManyRequestsHoldsTheHost(t *testing.T) {
	routes := Routes{
		"/":       Links("/a", "/b", "/c", "/always"),
		"/a":      InTurn(Answer(429, "", "Retry-After: 2"), Links()),
		"/b":      InTurn(Answer(429, ""), Links()),
		"/always": Answer(429, ""),
	}
	withSite(t, routes, func(r *rig) {
		r.run(store.Complete)
		r.expect("/", "200", "/a", "200", "/b", "200", "/c", "404", "/always", "failed")
		r.requested("/always", 5)
		waits, requests := map[string]time.Duration{"/a": 2 * time.Second, "/b": time.Second}, r.site.Requests()
		for i, request := range requests[:len(requests)-1] {
			if gap := requests[i+1].At.Sub(request.At); gap < waits[request.Target] {
				r.Errorf("only %v after %s", gap, request.Target)
			}
			delete(waits, request.Target)
		}
	})
}

func TestRetryAfterOutlivesTheProcess(t *testing.T) {
	withSite(t, Routes{"/": InTurn(Answer(503, "", "Retry-After: 3600"), Links())}, func(r *rig) {
		r.run(store.Stopped)
		r.site.Forget()
		r.plan.Fresh = true
		r.run(store.Stopped)
		if len(r.site.Targets()) > 0 || time.Until(r.end.Waiting[0].Until) != time.Hour {
			r.Errorf("requests %q, waiting %+v", r.site.Targets(), r.end.Waiting)
		}
	})
}

func TestRetriesAreBounded(t *testing.T) {
	routes := Routes{"/": Links("/500", "/502", "/hang", "/ok"), "/500": Answer(500, ""), "/502": Answer(502, ""), "/hang": Hang, "/ok": Links()}
	withSite(t, routes, func(r *rig) {
		r.run(store.Complete)
		r.expect("/", "200", "/500", "500", "/502", "502", "/hang", "failed", "/ok", "200")
		r.requested("/500", 2)
		r.requested("/502", 3)
		r.requested("/hang", 3)

		r.site.Set("/500", Links())
		r.site.Set("/hang", Links())
		r.plan.RetryFailed = true
		r.run(store.Complete)
		r.expect("/", "200", "/500", "200", "/502", "502", "/hang", "200", "/ok", "200")
		r.requested("/ok", 1)
	})
}

func TestOnlyASeedKeepsTheCrawlWaiting(t *testing.T) {
	external := []string{"http://dead.test/", "http://gone.invalid/", "http://10.0.0.1/", "http://slow.test/", "http://busy.test/", "http://www.a.test/"}
	routes := Routes{
		"a.test/":               Links(append(external, numbered("/", 20)...)...),
		"dead.test/robots.txt":  Hang,
		"www.a.test/robots.txt": Answer(503, ""),
		"slow.test/robots.txt":  Text("User-agent: *", "Crawl-delay: 600"),
		"busy.test/":            Answer(429, "", "Retry-After: 9000"),
	}
	withSite(t, routes, func(r *rig) {
		r.plan.Scope.External = true
		start := time.Now()
		r.run(store.Complete)
		rows := r.rows()
		for _, u := range external {
			if rows[u] != "failed" {
				r.Errorf("%s is %s", u, rows[u])
			}
		}
		for _, request := range r.site.Requests() {
			if request.Host == "a.test" && request.At.Sub(start) > 5*time.Second {
				r.Errorf("other hosts held %s up for %v", request.Target, request.At.Sub(start))
			}
			if strings.HasPrefix(request.Host, "10.") {
				r.Error("a link reached a private address")
			}
		}
	})
}
