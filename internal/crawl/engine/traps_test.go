package engine_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/store"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/internal/testkit/trapsite"
)

func withTrapSite(t *testing.T, site trapsite.Site, test func(*rig)) {
	withSite(t, Routes{"/robots.txt": Text(), "*": site.Handler()}, func(r *rig) {
		r.plan.Scope.NoSitemaps, r.limits.Rate = true, fetch.Unlimited
		r.bounds.MaxPages = len(site.Real) + 6000 // so that a failure ends too
		test(r)
	})
}

// learnt describes each stored trap.
func (r *rig) learnt() (traps []string) {
	crawl, err := r.db.Latest(context.Background(), "")
	if err != nil {
		r.Fatal(err)
	}
	for _, trap := range crawl.Learnt.Traps {
		traps = append(traps, fmt.Sprint(trap.Kind, " ", trap.Path, " ", scope.Names(trap.Params)))
	}
	return traps
}

func (r *rig) finishes(site trapsite.Site) {
	r.Helper()
	if err := r.try(r.Context()); err != nil || r.end.Status != store.Complete {
		r.Fatalf("the crawl ended %v (%v) after %d requests, and learnt %q", r.end.Status, err, len(r.site.Targets()), r.learnt())
	}
	rows := r.rows()
	for _, target := range site.Real {
		if rows[target] != "200" {
			r.Fatalf("%s is %q; learnt %q", target, rows[target], r.learnt())
		}
	}
}

func TestEndlessSitesEndAndLoseNoPage(t *testing.T) {
	for _, site := range trapsite.Endless() {
		t.Run(site.Name, func(t *testing.T) {
			withTrapSite(t, site, func(r *rig) {
				r.finishes(site)
				requests := len(r.site.Targets())
				t.Logf("%d requests; %.200q", requests, r.learnt())
				if requests > 3000 || !strings.Contains(strings.Join(r.learnt(), "\n"), site.Param) {
					r.Errorf("%d requests, and learnt %q; want a trap with %s", requests, r.learnt(), site.Param)
				}
			})
		})
	}
}

func TestLargeSitesAreCrawledWhole(t *testing.T) {
	for _, site := range trapsite.Large() {
		t.Run(site.Name, func(t *testing.T) {
			withTrapSite(t, site, func(r *rig) {
				if r.finishes(site); len(r.learnt()) > 0 {
					r.Errorf("learnt %q", r.learnt())
				}
			})
		})
	}
}

func TestTrapsAreLearntAtTheDefaultRate(t *testing.T) {
	site := trapsite.Sessions("PHPSESSID", true)
	withTrapSite(t, site, func(r *rig) {
		r.limits.Rate = 0
		if r.finishes(site); len(r.site.Targets()) > 150 {
			r.Errorf("%d requests", len(r.site.Targets()))
		}
	})
}

func TestALearntTrapOutlastsAResume(t *testing.T) {
	site := trapsite.Sessions("PHPSESSID", false)
	withTrapSite(t, site, func(r *rig) {
		r.bounds.MaxPages = 150
		r.run(store.Limited)
		r.site.Forget()
		r.bounds.MaxPages, r.plan.Resume = 0, true
		r.finishes(site)
		if requests := strings.Join(r.site.Targets(), " "); strings.Contains(requests, "PHPSESSID") {
			r.Errorf("the second run asked for %s", requests)
		}
	})
}

func TestKeptParametersAreNoTrap(t *testing.T) {
	for _, kept := range []string{"PHPSESSID", "PHP*", "*"} {
		withTrapSite(t, trapsite.Sessions("PHPSESSID", false), func(r *rig) {
			r.plan.Scope.KeepParams, r.bounds.MaxPages = []string{kept}, 600
			if r.run(store.Limited); len(r.learnt()) > 0 {
				r.Errorf("with %s kept, learnt %q", kept, r.learnt())
			}
		})
	}
}

func TestATrapSparesWhatASitemapLists(t *testing.T) {
	site := trapsite.Sessions("PHPSESSID", false)
	var listed []string
	for n := range 1200 {
		listed = append(listed, fmt.Sprint(home, "/about?PHPSESSID=listed", n))
		site.Real = append(site.Real, strings.TrimPrefix(listed[n], home))
	}
	withTrapSite(t, site, func(r *rig) {
		r.site.Set("/sitemap.xml", urlset(listed...))
		r.plan.Scope.NoSitemaps = false
		r.finishes(site)
	})
}
