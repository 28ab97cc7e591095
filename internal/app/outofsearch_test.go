package app_test

import (
	"fmt"
	"testing"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/store"
	. "github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func TestPagesThatLeaveSearchFailTheGate(t *testing.T) {
	t.Parallel()
	site := Start(t, Routes{"/": Doc("/a", "/b"), "/a": Doc(), "/b": Doc(Noindex)})
	spec := specFor(t, site)
	expect := func(failOn, want string) {
		t.Helper()
		spec.FailOn = []string{failOn}
		gate, got := crawlTo(t, spec, app.Secrets{}, app.Hooks{}, store.Complete).Audit.Gate, ""
		for _, f := range gate.Failing {
			got += string(f.Code)
		}
		if got += fmt.Sprint(gate.Unchecked); got != want {
			t.Errorf("--fail-on %s: %s, want %s", failOn, got, want)
		}
	}
	expect("error", "[]")
	expect("newly-not-indexable", "[newly-not-indexable was not sought, because there is no baseline.]")
	spec.Baseline = spec.DB
	site.Set("/a", Doc(Noindex))
	expect("error", "newly-not-indexable[]")
	expect("error", "[]")

	spec.Baseline = ""
	site.Set("/", Doc(Noindex, "/a", "/b"))
	site.Set("/sitemap.xml", URLSet(site.URL+"/", site.URL+"/a"))
	expect("noindex-in-sitemap", "site-not-indexable[]")
}

func TestACrawlWithManyOutsideLinksEndsWithItsAudit(t *testing.T) {
	t.Parallel()
	pages := Numbered("/p%d", 62)
	routes := Routes{"/": Doc(pages...)}
	for _, path := range pages {
		routes[path] = Doc(Numbered("http://outside.test"+path+"/%d", 1000)...)
	}
	result := crawlTo(t, specFor(t, Start(t, routes)), app.Secrets{}, app.Hooks{}, store.Complete)
	if result.Audit == nil || result.Audit.Indexable != 63 {
		t.Errorf("the audit is %+v", result.Audit)
	}
}
