package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// historyOf gives each run as "run status urls indexable errors kept".
func historyOf(t *testing.T, dir, db string, flags ...string) (lines []string) {
	t.Helper()
	for _, row := range run(t, dir, append([]string{"history", "--db", db, "--format", "jsonl"}, flags...)...).expect(t, 0).jsonRows(t) {
		lines = append(lines, fmt.Sprintf("%v %v %v %v %v %v", row["run"], row["status"], row["urls"], row["indexable"], row["errors"], row["kept"]))
	}
	return lines
}

func threePages(t *testing.T) *Server {
	return Start(t, Routes{
		"/robots.txt": Text("User-agent: GPTBot", "Disallow: /b"),
		"/":           HTML("<title>Home</title><a href=/a>A</a><a href=/b>B</a>"),
		"/a":          HTML("<title>A</title>a"),
		"/b":          HTML("<title>B</title>b"),
	})
}

func TestALimitedRunNeverPushesOutTheWholeOne(t *testing.T) {
	t.Parallel()
	site, dir, db := threePages(t), t.TempDir(), testpg.Store(t, "s.db")
	crawlInto(t, dir, db, site).expect(t, 0, "complete")
	for range 2 {
		crawlInto(t, dir, db, site, "--max-pages", "1", "--keep", "1").expect(t, 0, "partial", "add --run 1")
	}
	if got, want := historyOf(t, dir, db), []string{"1 complete 3 3 0 true", "2 partial 3 1 0 false", "3 partial 3 1 0 true"}; !slices.Equal(got, want) {
		t.Errorf("history: %q", got)
	}
	read := func(args ...string) ran { return run(t, dir, append(args, "--db", db)...) }
	for _, command := range [][]string{{"export", "pages"}, {"why", site.URL}, {"report", "-o", "-"}} {
		read(command...).expect(t, 0, "--run 1 reads it")
		if whole := read(append(command, "--run", "previous")...).expect(t, 0); strings.Contains(whole.stderr, "partial") {
			t.Errorf("%s calls the whole run partial: %s", command, whole.stderr)
		}
	}
	for _, row := range read("export", "pages", "--run", "1", "--format", "jsonl").jsonRows(t) {
		expectFields(t, row, map[string]any{"state": "fetched"})
	}
	read("export", "pages", "--run", "2").expect(t, 2, "no longer kept")
	read("export", "pages", "--run", "4").expect(t, 2, "the newest is run 3")
	read("export", "pages", "--run", "0").expect(t, 2, "from 1, or previous")
	crawlInto(t, dir, db, site, "--keep", "0").expect(t, 2, "--keep")
}

func TestAHistoryRowIsTheSameWhateverTheGateAndTheAgent(t *testing.T) {
	t.Parallel()
	site, dir, db := threePages(t), t.TempDir(), testpg.Store(t, "s.db")
	site.Set("/a", Answer(404, ""))
	crawlInto(t, dir, db, site, "--agent", "GPTBot", "--ignore", "broken-link").expect(t, 0, "Audit for GPTBot: 1 of 3")
	crawlInto(t, dir, db, site, "--keep", "1").expect(t, 0, "Audit for Googlebot: 2 of 3 URLs indexable; 1 error")
	if got, want := historyOf(t, dir, db), []string{"1 complete 3 2 1 false", "2 complete 3 2 1 true"}; !slices.Equal(got, want) {
		t.Errorf("history: %q", got)
	}
	if got, want := historyOf(t, dir, db, "--agent", "GPTBot"), []string{"1 complete <nil> <nil> <nil> false", "2 complete 3 1 1 true"}; !slices.Equal(got, want) {
		t.Errorf("history for GPTBot: %q", got)
	}
}

func TestAStoreCanBeItsOwnBaseline(t *testing.T) {
	t.Parallel()
	site, dir, db := threePages(t), t.TempDir(), testpg.Store(t, "s.db")
	gate := []string{"--fail-on", "error", "--baseline", db, "--keep", "1"}
	site.Set("/a", Answer(404, ""))
	crawlInto(t, dir, db, site, gate...).expect(t, 1, "no earlier run to be the baseline")
	// This run sees no broken link, so as a baseline it would make the old one new.
	crawlInto(t, dir, db, site, "--max-pages", "1").expect(t, 0)
	crawlInto(t, dir, db, site, gate...).expect(t, 0, "beyond the baseline")

	site.Set("/b", Answer(404, ""))
	crawlInto(t, dir, db, site, gate[:4]...).expect(t, 1, "with 1 finding", site.URL+"/b")
	export := []string{"export", "findings", "--db", db, "--baseline", db, "--format", "jsonl"}
	if rows := run(t, dir, export...).expect(t, 0).jsonRows(t); len(rows) != 1 || rows[0]["url"] != site.URL+"/b" {
		t.Errorf("new findings: %v", rows)
	}
	// The run that is continued is not its own baseline.
	crawlInto(t, dir, db, site, append(gate, "--retry-failed")...).expect(t, 1, site.URL+"/b")
}

func TestAPasswordInAURLGoesNowhere(t *testing.T) {
	t.Parallel()
	site := Start(t, Routes{"/": Links(), "/map.txt": Text()})
	secretURL := strings.Replace(site.URL, "://", "://me:SECRET@", 1)
	check := func(dir string, args ...string) ran {
		got := run(t, dir, args...)
		written := got.stdout + got.stderr
		files, _ := os.ReadDir(dir)
		for _, file := range files {
			content, _ := os.ReadFile(filepath.Join(dir, file.Name()))
			written += file.Name() + string(content)
		}
		if strings.Contains(strings.ToUpper(written), "SECRET") {
			t.Errorf("%q let the password out:\n%s%s", args, got.stdout, got.stderr)
		}
		return got
	}
	dir := t.TempDir()
	check(dir, "crawl", secretURL, "--sitemap", secretURL+"/map.txt", "--db", "s.db", "--rate", "0").expect(t, 0, "give them with --user")
	if site.Count("/map.txt") != 1 || slices.ContainsFunc(site.Requests(), func(r Request) bool { return r.Header.Get("Authorization") != "" }) {
		t.Errorf("the server received %v", site.Requests())
	}
	check(dir, "report", "--db", "s.db").expect(t, 0)
	check(dir, "export", "pages", "--db", "s.db", "-o", "pages.csv").expect(t, 0)
	check(dir, "why", secretURL, "--db", "s.db").expect(t, 0)
	check(dir, "crawl", secretURL+"0000/").expect(t, 2)

	check(dir, "crawl", site.URL, "--sitemap", "http://me:SECRET/1@a.test").expect(t, 2, "--sitemap")
	for _, cmd := range newRootCommand().Commands() {
		base := map[string][]string{"crawl": {"crawl", site.URL, "--rate", "0"}, "history": {"history", "--db", filepath.Join(dir, "s.db")}}[cmd.Name()]
		if base == nil {
			continue
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { check(t.TempDir(), append(base, "--"+flag.Name+"="+secretURL)...) })
	}
}
