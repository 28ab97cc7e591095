package engine_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/store"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// interruptAt runs a crawl until the site gets a request for target.
func (r *rig) interruptAt(target string, handler http.HandlerFunc) {
	r.Helper()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	r.site.Set(target, func(w http.ResponseWriter, req *http.Request) {
		cancel()
		handler(w, req)
	})
	if err := r.try(ctx); err != nil || !r.end.Interrupted {
		r.Fatalf("ended with %+v, %v", r.end, err)
	}
}

func (r *rig) refused(text string) {
	r.Helper()
	if err := r.try(r.Context()); err == nil || !strings.Contains(err.Error(), text) {
		r.Errorf("got %v, want an error with %q", err, text)
	}
}

func TestStopAfterTheIndexResumesWithItsChildren(t *testing.T) {
	withSite(t, Routes{"/": Links(), "/posts.xml": urlset(home + "/post")}, func(r *rig) {
		r.interruptAt("/sitemap.xml", index(home+"/posts.xml"))
		r.requested("/posts.xml", 0)
		r.run(store.Complete)
		r.expect("/", "200", "/post", "404")
		r.requested("/sitemap.xml", 1)
		r.requested("/", 1)
	})
}

func TestCancelledRequestRecordsNothing(t *testing.T) {
	withSite(t, Routes{"/": Links("/a")}, func(r *rig) {
		r.interruptAt("/a", Hang)
		r.expect("/", "200", "/a", "queued")
	})
}

func TestResumeObeysAChangedFile(t *testing.T) {
	withSite(t, Routes{"/": Links("/a", "/private")}, func(r *rig) {
		r.interruptAt("/a", Links())
		r.site.Set("/robots.txt", Text(rules))
		r.run(store.Complete)
		r.expect("/", "200", "/a", "200", "/private", "blocked")
	})
}

func TestOtherSeedsAndOtherScopeAreRefused(t *testing.T) {
	withSite(t, Routes{"/": Links("/a", "/b")}, func(r *rig) {
		r.interruptAt("/a", Links())
		same := r.plan
		r.plan.Scope.Exclude, r.plan.Obey = []string{"/b"}, "bingbot"
		r.refused("--exclude, --obey")
		r.plan = same
		r.plan.Seeds, r.plan.Fresh = urls("http://b.test"), true
		r.refused("holds a crawl of http://a.test/")
		r.plan.Seeds = urls("http://typo.invalid")
		r.refused("there is no host named typo.invalid")
		r.expect("/", "200", "/a", "200", "/b", "queued")
	})
}

func validated(page http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("ETag", `W/"1"`); r.Header.Get("If-None-Match") == `W/"1"` {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		page(w, r)
	}
}

func TestCrawlAnewKeepsOldResultsUntilTheNewAreWhole(t *testing.T) {
	routes := Routes{"/": validated(HTML(`<a href=/a></a><a href=/b></a><a href=/n rel=nofollow></a>`)), "/a": Links("/old"), "/b": validated(HTML(`<a href=/z>`, "X-Robots-Tag: nofollow"))}
	withSite(t, routes, func(r *rig) {
		r.run(store.Complete)
		r.interruptAt("/a", Links("/new"))
		r.expect("/", "200", "/a", "200", "/b", "200", "/n", "skipped", "/z", "skipped", "/old", "404")
		r.run(store.Complete)
		r.expect("/", "200", "/a", "200", "/b", "200", "/n", "skipped", "/z", "skipped", "/new", "404")

		// A 304 could vouch for neither the headers nor our own settings.
		for _, request := range r.site.Requests() {
			if request.Header.Get("If-None-Match") != "" {
				r.Errorf("a conditional request: %v", request)
			}
		}
	})
}

func TestDeadNetworkDoesNotReplaceGoodResults(t *testing.T) {
	withSite(t, Routes{"/": Links()}, func(r *rig) {
		r.plan.Seeds, r.plan.List = nil, urls(home)
		r.run(store.Complete)
		r.site.Set("/robots.txt", HangUp)
		r.run(store.Stopped)
		r.expect("/", "200")
		r.site.Set("/robots.txt", Text())
		r.site.Set("/", Links("/a"))
		r.run(store.Complete)
		r.expect("/", "200", "/a", "404")
	})
}

func TestBeingShutOutDoesNotReplaceGoodResults(t *testing.T) {
	for _, status := range []int{401, 403, 503} {
		withSite(t, Routes{"/": Redirect("/en"), "/en": Links()}, func(r *rig) {
			r.run(store.Complete)
			r.site.Set("/en", Answer(status, ""))
			r.run(store.Stopped)
			r.expect("/", "301", "/en", "200")
			r.site.Set("/en", Links("/a"))
			r.run(store.Complete)
			r.expect("/", "301", "/en", "200", "/a", "404")
		})
	}
}

func TestMaxPagesIsExactAndResumable(t *testing.T) {
	withSite(t, Routes{"/": Links(numbered("/", 49)...)}, func(r *rig) {
		r.limits, r.bounds.MaxPages, r.plan.Scope.NoSitemaps = fetch.Limits{Rate: fetch.Unlimited, Conns: 16}, 10, true
		r.run(store.Limited)
		if n := len(r.site.Targets()); n != 11 || r.end.Totals.Fetched != 10 || r.end.Limit != "--max-pages" {
			r.Errorf("%d requests, %+v", n, r.end)
		}
		r.plan.Resume, r.bounds.MaxPages = true, 50
		r.run(store.Complete)
		r.requested("/", 1)
	})
}

func TestMaxTime(t *testing.T) {
	withSite(t, Routes{"/": Links(numbered("/", 100)...)}, func(r *rig) {
		r.bounds.MaxTime = 5 * time.Second
		start := time.Now()
		if r.run(store.Limited); time.Since(start) > 5*time.Second || r.end.Totals.Fetched < 20 {
			r.Errorf("%+v after %v", r.end, time.Since(start))
		}
	})
}

func TestMaxDepthCountsClicksNotArrival(t *testing.T) {
	routes := Routes{
		"/":  Links("/late", "/1"),
		"/1": Links("/2"), "/2": Links("/3"), "/3": Links("/4"), "/4": Links("/5"),
		// A twin host has a queue of its own, so its shortcut can come last.
		"/late": Redirect("http://www.a.test/late"),
		"www.a.test/late": func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(20 * time.Second)
			Links(home+"/3")(w, r)
		},
		"a.test/sitemap.xml": urlset(home + "/orphan"),
	}
	withSite(t, routes, func(r *rig) {
		r.bounds.MaxDepth = new(3)
		r.run(store.Limited)
		r.expect("/", "200", "/late", "301", "http://www.a.test/late", "200", "/1", "200", "/2", "200", "/3", "200", "/4", "200", "/5", "skipped", "/orphan", "skipped")
		r.plan.Resume, r.bounds.MaxDepth = true, nil
		r.run(store.Complete)
		r.requested("/5", 1)
		r.requested("/orphan", 1)
	})
}
