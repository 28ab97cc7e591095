package main

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func titled(title, rest string) string { return "<title>" + title + "</title>" + rest }

// smallSite has one broken link, a blocked page, and a title that is meant to do harm.
func smallSite(t *testing.T) *testserver.Server {
	return testserver.Start(t, testserver.Routes{
		"/robots.txt": testserver.Text("User-agent: *", "Disallow: /x/", "", "User-agent: GPTBot", "Disallow: /"),
		"/":           testserver.HTML(titled("Home", `<a href=/a>To A</a><a href=/x/1>X</a><a href=/old>Old</a>`)),
		"/a":          testserver.HTML(titled("=1+1 \x1b[2J", `<link rel=canonical href=/a><a href=/gone rel=next>Gone</a>`), "X-Robots-Tag: bingbot: noindex"),
		"/old":        testserver.Redirect("/a"),
	})
}

func crawlInto(t *testing.T, dir, db string, site *testserver.Server, flags ...string) ran {
	t.Helper()
	return run(t, dir, append([]string{"crawl", site.URL, "--db", db, "--rate", "0"}, flags...)...)
}

func expectFields(t *testing.T, row, want map[string]any) {
	t.Helper()
	for name, value := range want {
		if got, found := row[name]; !found || !reflect.DeepEqual(got, value) {
			t.Errorf("%s is %#v, want %#v, in %v", name, got, value, row)
		}
	}
}

func TestReadingAStoredCrawl(t *testing.T) {
	t.Parallel()
	site, dir := smallSite(t), t.TempDir()
	db := testpg.Store(t, "s.db")
	crawlInto(t, dir, db, site).expect(t, 0, "Audit for Googlebot: 2 of 5 URLs indexable; 1 error", "broken-link")
	site.Forget()
	if err := os.WriteFile(filepath.Join(dir, "draft.txt"), []byte("User-agent: *\nDisallow: /a$\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	read := func(args string) ran { return run(t, dir, append(strings.Fields(args), "--db", db)...) }
	type fields = map[string]any

	pages := read("export pages --format jsonl").expect(t, 0).jsonRows(t)
	expectFields(t, pages[1], fields{"url": site.URL + "/a", "state": "fetched", "status": 200.0, "depth": 1.0, "verdict": "allowed", "line": 0.0, "rule": "",
		"indexable": true, "reason": "", "canonical": site.URL + "/a", "in_sitemap": false, "redirect_to": "", "directives": "", "found_on": site.URL + "/", "inlinks": 2.0})
	expectFields(t, pages[4], fields{"url": site.URL + "/x/1", "state": "blocked", "status": nil, "verdict": "blocked", "line": 2.0, "rule": "Disallow: /x/", "indexable": nil})
	expectFields(t, read("export pages --format jsonl --agent bingbot").jsonRows(t)[1], fields{"indexable": false, "directives": "noindex"})
	underDraft := read("export pages --format jsonl --robots draft.txt").expect(t, 0, "draft.txt opens 1 URL").jsonRows(t)
	expectFields(t, underDraft[1], fields{"state": "fetched", "verdict": "blocked", "line": 2.0})
	expectFields(t, underDraft[2], fields{"url": site.URL + "/gone", "depth": nil})
	expectFields(t, read("export links --format jsonl").jsonRows(t)[4],
		fields{"from": site.URL + "/a", "to": site.URL + "/gone", "kind": "anchor", "text": "Gone", "rel": "next", "status": 404.0})
	expectFields(t, read("export findings --format jsonl").jsonRows(t)[0], fields{"code": "broken-link", "severity": "error", "url": site.URL + "/gone"})

	read("export findings -o findings.xlsx").expect(t, 0)
	book, err := excelize.OpenFile(filepath.Join(dir, "findings.xlsx"))
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	if cell, _ := book.GetCellValue(book.GetSheetName(0), "A2"); cell != "broken-link" {
		t.Errorf("the workbook's first finding is %q", cell)
	}

	why := read("why /a").expect(t, 0, "yes, for Googlebot", "line 5 (Disallow: /): GPTBot", "X-Robots-Tag: bingbot: noindex", "(itself)", "1 click", `anchor "To A"`)
	if strings.Contains(why.stdout, "\x1b") {
		t.Errorf("why passes a site's escape sequence to the terminal: %q", why.stdout)
	}
	read("why "+strings.TrimPrefix(site.URL, "http://")+"/old#top").expect(t, 0, "/old (301) → /a (200)")
	for _, bare := range []string{"x/1", "./x/1", "x/never-met"} {
		read("why "+bare).expect(t, 0, site.URL+"/x/", "blocked by robots.txt line 2")
	}
	read("why other.example/a").expect(t, 2, "not in this crawl")
	read("why /a --robots draft.txt").expect(t, 0, "blocked by draft.txt line 2")
	read("why /x/never-met").expect(t, 0, "not in this crawl", "blocked by robots.txt line 2")
	read("why http://other.example/").expect(t, 2, "not in this crawl")
	read("export everything").expect(t, 2, "pages, links, resources, findings or sitemap")
	read("export pages --fail-on error").expect(t, 2, "export findings")
	if targets := site.Targets(); len(targets) > 0 {
		t.Errorf("reading the crawl requested %v", targets)
	}
}

func TestCIFlagsAndCompare(t *testing.T) {
	t.Parallel()
	site, dir := smallSite(t), t.TempDir()
	oldDB := testpg.Store(t, "old.db")
	newDB := testpg.Store(t, "new.db")
	for _, slip := range []string{"--fail-on=broken-links", "--ignore=broken-link=gone", "--baseline=missing.db"} {
		crawlInto(t, dir, oldDB, site, slip).expect(t, 2, strings.Split(slip, "=")[0])
	}
	if targets := site.Targets(); len(targets) > 0 {
		t.Errorf("a slip in the flags was found only after requesting %v", targets)
	}
	crawlInto(t, dir, oldDB, site, "--fail-on", "warning").expect(t, 1, "Failed --fail-on warning", site.URL+"/gone")
	crawlInto(t, dir, oldDB, site, "--fail-on", "error", "--ignore", "broken-link=/gone$").expect(t, 0)
	crawlInto(t, dir, oldDB, site, "--fail-on", "blocked-page").expect(t, 1)
	crawlInto(t, dir, oldDB, site, "--fail-on", "error", "--baseline", oldDB).expect(t, 0, "no findings beyond the baseline")
	run(t, dir, "compare", oldDB, oldDB).expect(t, 0, "No change")

	staging := smallSite(t)
	staging.Set("/old", testserver.Answer(410, ""))
	failed := crawlInto(t, dir, newDB, staging, "--fail-on", "error", "--baseline", oldDB).expect(t, 1, "1 finding", staging.URL+"/old")
	if strings.Contains(failed.stdout, "/gone") {
		t.Errorf("a finding of the baseline is reported as new:\n%s", failed.stdout)
	}
	run(t, dir, "export", "findings", "--db", newDB, "--fail-on", "error").expect(t, 1)
	run(t, dir, "compare", oldDB, newDB).expect(t, 0, "add --map "+staging.URL+"="+site.URL)
	run(t, dir, "compare", oldDB, newDB, "--map", "typo.example=a.example").expect(t, 2, "neither crawl met typo.example")
	changes := run(t, dir, "compare", oldDB, newDB, "--map", staging.URL+"="+site.URL, "--format", "jsonl").expect(t, 0).jsonRows(t)
	if len(changes) != 2 {
		t.Fatalf("changes: %v", changes)
	}
	expectFields(t, changes[0], map[string]any{"url": site.URL + "/old", "field": "status", "before": 301.0, "after": 410.0})
}

func TestPartialResultsNeverPassForWhole(t *testing.T) {
	t.Parallel()
	site, dir := smallSite(t), t.TempDir()
	crawlInto(t, dir, "s.db", site, "--max-pages", "1").expect(t, 0)
	for _, command := range []string{"export pages --db s.db", "export findings --db s.db", "why / --db s.db", "compare s.db s.db"} {
		if r := run(t, dir, strings.Fields(command)...).expect(t, 0); !strings.Contains(r.stderr, "results are partial") {
			t.Errorf("%s does not say that the crawl is partial: %q", command, r.stderr)
		}
	}
	site.Set("/robots.txt", testserver.Text("User-agent: crawlvet", "Disallow: /a$"))
	crawlInto(t, dir, "t.db", site).expect(t, 0, "audit is partial", "--obey Googlebot")
}

func TestFailOnPassesOnlyWhatWasChecked(t *testing.T) {
	t.Parallel()
	site, dir := smallSite(t), t.TempDir()
	site.Set("/robots.txt", testserver.Text("User-agent: *", "Crawl-delay: 0.001"))
	crawlInto(t, dir, "s.db", site, "--max-pages", "1", "--fail-on", "error").expect(t, 0, "No finding fails", "robots.txt  Google ignores Crawl-delay")
	crawlInto(t, dir, "s.db", site, "--max-pages", "1", "--fail-on", "orphan").expect(t, 3, "orphan was not sought, because the crawl is partial")
	run(t, dir, "export", "findings", "--db", "s.db", "--fail-on", "deep-page").expect(t, 3, "deep-page was not sought")
	crawlInto(t, dir, "t.db", site, "--no-sitemaps", "--fail-on", "orphan").expect(t, 3, "no sitemap was read")
	crawlInto(t, dir, "u.db", site, "--fail-on", "orphan").expect(t, 0, "No finding fails")

	site.Set("/", testserver.Answer(401, ""))
	crawlInto(t, dir, "v.db", site, "--fail-on", "error").expect(t, 1, "A seed refuses the crawler", "Fix: Give credentials")
	crawlInto(t, dir, "v.db", site, "--fail-on", "error", "--ignore", "broken-link").expect(t, 3, "nothing was audited")
}

func TestDiffTellsWhatADroppedSitemapLedTo(t *testing.T) {
	t.Parallel()
	site, dir := smallSite(t), t.TempDir()
	site.Set("/robots.txt", testserver.Text("Sitemap: "+site.URL+"/posts.txt"))
	site.Set("/posts.txt", testserver.Text(site.URL+"/post"))
	site.Set("/post", testserver.HTML(titled("Post", "Text.")))
	crawlInto(t, dir, "s.db", site).expect(t, 0)
	if err := os.WriteFile(filepath.Join(dir, "new.txt"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	run(t, dir, "diff", site.URL, "new.txt", "--db", "s.db").expect(t, 1, "cuts off 1 page", "without Sitemap: "+site.URL+"/posts.txt")
}

func TestCheckWarnsOfAFileThatIsNoRobotsTxt(t *testing.T) {
	t.Parallel()
	const utf16 = "\xFF\xFEU\x00s\x00e\x00r\x00"
	dir := t.TempDir()
	for text, want := range map[string]string{
		"": "", "# nothing\n": "", "User-agent: *\nDisallow:\n": "",
		"allow list\nhttps://a.test/\n": "no rule that a crawler can read", "Bots are not allowed.\n": "No line of the file is a directive",
		utf16: "UTF-16", "User-agent: *\nDisallow: /caf\xE9\n": "UTF-8",
	} {
		if err := os.WriteFile(filepath.Join(dir, "r.txt"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if r := run(t, dir, "check", "--robots", "r.txt", "/a").expect(t, 0, want); strings.Contains(r.stderr, "Note:") != (want != "") {
			t.Errorf("%q gives %q", text, r.stderr)
		}
	}
	site := testserver.Start(t, testserver.Routes{"/robots.txt": testserver.Answer(200, utf16)})
	run(t, dir, "check", site.URL+"/a").expect(t, 0, "robots.txt is UTF-16")
}

func TestDemoRunsTwiceAndEndsWithItsReport(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run(t, dir, "demo", "--sound").expect(t, 0, "0 errors, 0 warnings")
	words := strings.Fields(run(t, dir, "demo").expect(t, 0, "broken-link").stdout)
	if report, err := os.ReadFile(filepath.Join(dir, words[len(words)-1])); err != nil || !strings.Contains(string(report), "redirect-loop") {
		t.Errorf("the demo's last word, %s, is not its report: %v", words[len(words)-1], err)
	}
}
