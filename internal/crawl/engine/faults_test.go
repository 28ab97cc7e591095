package engine_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/store"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// stall sends the start of a page, and never the rest.
func stall(size int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		HTML(strings.Repeat(" ", size))(w, r)
		_ = http.NewResponseController(w).Flush()
		Hang(w, r)
	}
}

func (r *rig) expectGaps(host string, least time.Duration) {
	r.Helper()
	log := slices.DeleteFunc(r.site.Requests(), func(req Request) bool { return req.Host != host })
	for i := 1; i < len(log); i++ {
		if gap := log[i].At.Sub(log[i-1].At); gap < least {
			r.Errorf("%s%s came %v after %s, want %v", host, log[i].Target, gap, log[i-1].Target, least)
		}
	}
}

func TestRobotsRedirectKeepsThePaceOfItsTarget(t *testing.T) {
	routes := Routes{
		"a.test/robots.txt":     Text("User-agent: *", "Crawl-delay: 10"),
		"www.a.test/robots.txt": Redirect(home + "/robots.txt"),
		"a.test/":               Links("/1", "/2", "http://www.a.test/old"),
	}
	withSite(t, routes, func(r *rig) {
		r.run(store.Complete)
		r.requested("a.test/robots.txt", 2)
		r.expectGaps("a.test", 10*time.Second)
	})
}

func TestOverrideDelayBindsBesideAnUnreadOrigin(t *testing.T) {
	withSite(t, Routes{"*": HTML("")}, func(r *rig) {
		r.plan.Seeds = urls(home+"/1", home+"/2", home+"/3")
		r.plan.Scope.Sitemaps = []string{"http://a.test:8080/map.xml"}
		r.plan.Override = &store.Override{Body: []byte("User-agent: *\nCrawl-delay: 10")}
		r.run(store.Complete)
		r.expectGaps("a.test", 10*time.Second)
	})
}

func TestSecondAttemptOnADeadConnectionKeepsTheRate(t *testing.T) {
	withSite(t, Routes{"/": Links("/a", "/b"), "/a": InTurn(HangUp, HTML("")), "/b": HTML("")}, func(r *rig) {
		r.run(store.Complete)
		r.expect("/", "200", "/a", "200", "/b", "200")
		r.expectGaps("a.test", time.Second/fetch.DefaultRate)
	})
}

func TestSlowPagesAreNotWaiting(t *testing.T) {
	routes := Routes{"/": Links(numbered("/", 12)...), "/robots.txt": Text(), "/sitemap.xml": Text(), "*": stall(10)}
	withSite(t, routes, func(r *rig) {
		r.run(store.Complete)
		if r.end.Totals.Failed != 12 {
			r.Errorf("totals %+v, want 12 failed", r.end.Totals)
		}
	})
}

func TestStalledLargePagesHoldUpNoOtherHost(t *testing.T) {
	// Together they are more than the spool keeps in memory, so the good page goes through its file.
	large := HTML(`<a href="/first">` + strings.Repeat("<p>text", 500_000) + `<a href="/last">`)
	routes := Routes{"/big": stall(5 << 20), "a.test/": func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(time.Second)
		large(w, r)
	}}
	withSite(t, routes, func(r *rig) {
		for i := range 8 {
			r.plan.List = append(r.plan.List, urls(fmt.Sprintf("http://slow%d.test/big", i))...)
		}
		r.bounds.MaxTime = 10 * time.Second
		r.run(store.Limited)
		if rows := r.rows(); rows["/first"] != "404" || rows["/last"] != "404" {
			r.Errorf("rows %v, want both links of the large page followed", rows)
		}
	})
}

func TestPageWithManyLinksKeepsThemInOrder(t *testing.T) {
	hrefs := numbered("/no/", 30_000) // several commits' worth
	routes := Routes{"/robots.txt": Text("User-agent: *", "Disallow: /no/"), "/": Links(append(hrefs, "/yes")...)}
	withSite(t, routes, func(r *rig) {
		r.run(store.Complete)
		r.requested("/yes", 1)
		snapshot, err := r.db.Snapshot(r.Context(), "")
		if err != nil {
			r.Fatal(err)
		}
		defer snapshot.Close()
		paths := map[store.ID]string{}
		if err := snapshot.EachURL(func(u store.URL) error { paths[u.ID] = strings.TrimPrefix(u.URL, home); return nil }); err != nil {
			r.Fatal(err)
		}
		_, links, err := snapshot.Response(1)
		same := func(link store.Link, href string) bool { return paths[link.To] == href }
		if err != nil || !slices.EqualFunc(links, append(hrefs, "/yes"), same) {
			r.Errorf("%d links are stored (%v), and they are not the page's", len(links), err)
		}
	})
}

func TestRetryAfterIsStoredWhileASlowPageKeepsTheTurnOpen(t *testing.T) {
	routes := Routes{"/": Links("/slow", "/busy"), "/busy": InTurn(Answer(429, "", "Retry-After: 60"), HTML(""))}
	withSite(t, routes, func(r *rig) {
		r.site.Set("/slow", func(http.ResponseWriter, *http.Request) {
			time.Sleep(10 * time.Second)
			if pace, err := r.db.Pace(r.Context(), "a.test"); err != nil || !pace.RetryAfter.After(time.Now()) {
				r.Errorf("the stored pace is %+v (%v)", pace, err)
			}
		})
		r.run(store.Complete)
		r.expect("/", "200", "/slow", "200", "/busy", "200")
	})
}
