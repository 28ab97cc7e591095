package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func TestCompareRunsOfOneStore(t *testing.T) {
	t.Parallel()
	dir, db := t.TempDir(), testpg.Store(t, "s.db")
	site := Start(t, Routes{"/": HTML(`<title>Home</title><a href=/a>a</a>`), "/a": HTML(`<title>A</title><a href=/b>b</a>`), "/b": HTML("<title>B</title>b")})
	crawlInto(t, dir, db, site).expect(t, 0)
	run(t, dir, "compare", "--db", db).expect(t, 2, "no earlier run")

	site.Set("/b", HTML("<title>New B</title>b"))
	crawlInto(t, dir, db, site).expect(t, 0)
	run(t, dir, "compare", "--db", db).expect(t, 0, "title changed (1 URL)", "New B", "Run 2, of", "against run 1")

	site.Set("/", HTML(`<title>Home</title><meta name=robots content="noindex,nofollow"><a href=/a>a</a>`))
	crawlInto(t, dir, db, site).expect(t, 0)
	lost := run(t, dir, "compare", "--db", db).expect(t, 1, "No longer indexable: 1 page", "did not reach 1 URL")
	if !strings.HasPrefix(lost.stdout, "no longer indexable: noindex (1 URL)") || strings.Contains(lost.stdout, "gone") {
		t.Errorf("the changes are:\n%s", lost.stdout)
	}
	changes := run(t, dir, "compare", "--db", db, "--run", "1", "--only", "indexable,present", "--format", "jsonl").expect(t, 1).jsonRows(t)
	if len(changes) != 1 {
		t.Fatalf("changes: %v", changes)
	}
	expectFields(t, changes[0], map[string]any{"url": site.URL + "/", "field": "indexable", "before": true, "after": false, "cause": "no longer indexable: noindex"})
	run(t, dir, "compare", "--db", db, "--only", "title").expect(t, 0, "No change")

	run(t, dir, "compare", "--db", db, "--only", "titel").expect(t, 2, `--only "titel"`, "title")
	run(t, dir, "compare", "--db", db, "--run", "3").expect(t, 2, "name a run before run 3")
	run(t, dir, "compare", db, db, "--run", "1").expect(t, 2, "--run is for the runs of one store")
	run(t, dir, "compare", db).expect(t, 2, "compare --db PATH")
}

func TestASiteReplacedByADefaultPageFails(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	site := Start(t, Routes{"/": HTML(`<title>Home</title><a href=/a>a</a><a href=/b>b</a>`), "/a": HTML("<title>A</title>a"), "/b": HTML("<title>B</title>b")})
	crawlInto(t, dir, "s.db", site).expect(t, 0)
	site.Set("/", HTML("<title>Welcome to nginx!</title><h1>Welcome to nginx!</h1>"))
	crawlInto(t, dir, "s.db", site, "--baseline", "s.db", "--fail-on", "error").expect(t, 1, "most-pages-gone")
	run(t, dir, "compare", "--db", "s.db").expect(t, 1, "2 of the 3 pages that were indexable are gone")
	run(t, dir, "compare", "--db", "s.db", "--only", "title").expect(t, 0)
}

func TestCompareAReleasedStoreWithANewRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	site, crawl := releasedSite(t)
	for _, name := range []string{"old.db", "grown.db"} {
		must(t, os.WriteFile(filepath.Join(dir, name), readReleased(t, "finished.db"), 0o644))
	}
	site.Set("/b", HTML("<html lang=en><title>B</title><a href=/last>Last</a><h1>B</h1><p>All about B.", "X-Robots-Tag: noindex"))
	run(t, dir, append(crawl, "--db", "grown.db")...).expect(t, 0)
	for _, runs := range [][]string{{"old.db", "grown.db"}, {"--db", "grown.db"}} {
		changes := run(t, dir, append([]string{"compare", "--format", "jsonl"}, runs...)...).expect(t, 1).jsonRows(t)
		if len(changes) != 2 {
			t.Fatalf("changes: %v", changes)
		}
		expectFields(t, changes[0], map[string]any{"url": "http://shop.test/b", "field": "indexable", "after": false})
	}
}

func TestExplain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run(t, dir, "explain", "Orphan").expect(t, 0, "orphan: Pages are in a sitemap", "Link to it from", "every sitemap")
	run(t, dir, "explain", "merged-groups").expect(t, 0, "Only a rule ends a group")
	run(t, dir, "explain").expect(t, 0, "broken-link", "dead-rule")
	run(t, dir, "explain", "orphans").expect(t, 2, "is not the code of a finding")
}
