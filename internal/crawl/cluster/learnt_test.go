package cluster_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/crawlvet/crawlvet/internal/crawl/cluster"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/internal/testkit/trapsite"
)

func workersLearnATrap(r *rig) {
	r.worker(cluster.Secrets{})
	r.worker(cluster.Secrets{})
	for i, trap := range []trapsite.Site{trapsite.Sessions("PHPSESSID", true), trapsite.Checkboxes()} {
		site, name := testserver.Start(r, testserver.Routes{"/robots.txt": testserver.Text(), "*": trap.Handler()}), fmt.Sprint(i)
		crawl := r.command(name, site.URL)
		crawl.plan.Scope.NoSitemaps, crawl.bounds.MaxPages = true, 3000
		r.ends(r.start(crawl), store.Complete)
		rows := r.rows(name)
		for _, target := range trap.Real {
			if rows[site.URL+target].Status != http.StatusOK {
				r.Errorf("%s: %s was not fetched", trap.Name, target)
			}
		}
	}
}

func lostSessionStopsAll(r *rig) {
	var lost atomic.Bool
	site := testserver.Start(r, testserver.Routes{"/robots.txt": testserver.Text(), "*": func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Cookie") == "s=old" && lost.Swap(true) {
			testserver.Redirect("/login")(w, req)
			return
		}
		testserver.Links("/logout", "/a", "/b")(w, req)
	}})
	crawl := r.command("", site.URL)
	crawl.plan.Scope.NoSitemaps, crawl.network.Header = true, http.Header{"Cookie": {"s=old"}}
	r.worker(cluster.Secrets{Header: crawl.network.Header})
	if end := r.ends(r.start(crawl), store.Stopped); end.Totals.Fetched != 1 || len(end.Waiting) != 1 || !strings.Contains(end.Waiting[0].Reason, "session has ended") {
		r.Fatalf("%+v", end)
	}
	crawl.network.Header = http.Header{"Cookie": {"s=new"}}
	if end := r.ends(r.start(crawl), store.Complete); end.Totals.Fetched != 3 || site.Count("/logout")+site.Count("/login") > 0 {
		r.Errorf("%+v, after %q", end, site.Targets())
	}
}
