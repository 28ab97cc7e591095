package main

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func movedTo(to string) http.HandlerFunc { return Answer(301, "", "Location: "+to) }

// named gives a server a domain of its own. It returns its origin, and the flag that leads there.
func named(site *Server, host string) (origin, flag string) {
	u, _ := url.Parse(site.URL)
	return "http://" + host + ":" + u.Port(), "--resolve=" + host + ":" + u.Port() + ":127.0.0.1"
}

func TestRedirectsJudgesEachRowAcrossDomains(t *testing.T) {
	t.Parallel()
	fresh := Start(t, Routes{
		"/robots.txt": Text("User-agent: *", "Disallow: /closed", "User-agent: crawlvet", "Disallow: /closed", "Disallow: /ours"),
		"/":           HTML("Text"), "/page": Links("/linked"), "/other": HTML("Text"), "/hop": movedTo("/page"),
		"/hidden": HTML(`<meta name=robots content=noindex>Text`), "/copy": HTML(`<link rel=canonical href=/page>Text`),
	})
	to, resolveNew := named(fresh, "new.test")
	old := Start(t, Routes{"/still": HTML("Text"), "/loop": movedTo("/loop"), "/302": Answer(302, "", "Location: "+to+"/page")})
	from, resolveOld := named(old, "old.test")
	sheet, want := "Plan\n\nTo;From\n", []string(nil)
	for _, row := range [][4]string{ // old path, where it leads, expected path, result
		{"/a", "/page", "/page", "ok"}, {"/b", "/other", "/page", "wrong-target"}, {"/c", "/hop", "/page", "chain"},
		{"/d", "/gone", "/gone", "broken"}, {"/e", "/hidden", "/hidden", "not-indexable"}, {"/f", "/copy", "/copy", "not-indexable"},
		{"/g", "/closed", "/closed", "blocked"}, {"/h", "/ours", "/ours", "unknown"}, {"/i", "/hop", "/hop", "wrong-target"},
		{"/302", "", "/page", "temporary"}, {"/loop", "", "/page", "loop"}, {"/still", "", "/page", "no-redirect"}, {"/404", "", "/page", "broken"},
		{"/j", "/other", "", "ok"}, {"/k", "/", "", "wrong-target"}, {"/l", "/", "", "wrong-target"}, {"/m", "/", "/", "ok"},
	} {
		if row[1] != "" {
			old.Set(row[0], movedTo(to+row[1]))
		}
		if row[2] != "" {
			sheet += to + row[2]
		}
		sheet, want = sheet+";"+from+row[0]+"\n", append(want, from+row[0]+" "+row[3])
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "map.csv"), []byte(sheet), 0o644))
	command := []string{"redirects", "map.csv", "--rate=0", "--format=jsonl", resolveNew, resolveOld}
	results := func(r ran) (got []string) {
		for _, row := range r.jsonRows(t) {
			got = append(got, fmt.Sprint(row["url"], " ", row["result"]))
		}
		return got
	}
	whole := run(t, dir, command...).expect(t, 3, "3 rows end on a home page")
	if got := results(whole); !slices.Equal(got, want) {
		t.Fatalf("got\n%s", whole.stdout)
	}
	expectFields(t, whole.jsonRows(t)[2], map[string]any{"final_url": to + "/page", "status": 200.0, "hops": 2.0})
	if targets := fresh.Targets(); targets[0] != "/robots.txt" || fresh.Count("/page") != 1 ||
		slices.ContainsFunc(targets, func(target string) bool { return strings.Contains("/closed /ours /linked /sitemap.xml ", target+" ") }) {
		t.Errorf("the new site received %q", targets)
	}

	old.Forget()
	run(t, dir, append(command, "--rate=4", "--max-time=1s")...).expect(t, 3, "--resume")
	if got := results(run(t, dir, append(command, "--resume")...)); !slices.Equal(got, want) || old.Count("/a") != 1 {
		t.Errorf("resumed, it gives %q after the requests %q", got, old.Targets())
	}
	for text, code := range map[string]int{from + "/a," + to + "/page": 0, from + "/b," + to + "/page": 1} {
		must(t, os.WriteFile(filepath.Join(dir, "map.csv"), []byte(text), 0o644))
		run(t, dir, command...).expect(t, code)
	}
}

func TestEveryRowOfAMapGetsAResult(t *testing.T) {
	t.Parallel()
	site := Start(t, Routes{"/old": movedTo("/boots.html"), "/shop/old": movedTo("/boots.html"), "/boots.html": HTML("Boots"), "/gone": Answer(410, "")})
	sheet, want := "Old URL;New URL\n", []string(nil)
	for _, row := range [][3]string{
		{"/old", "TBD", "invalid"}, {"/gone", "410", "ok"}, {"/404", "Gone", "ok"}, {"/gone", "", "broken"}, {"/old", "410", "not-gone"}, {"/boots.html", "410", "not-gone"},
		{"/old", "boots.html", "ok"}, {"/shop/old", "boots.html", "invalid"}, {"/old", strings.TrimPrefix(site.URL, "http://") + "/boots.html", "ok"},
		{"/old", strings.Replace(site.URL, "http", "https", 1) + "/boots.html", "wrong-target"},
	} {
		sheet, want = sheet+site.URL+row[0]+";"+row[1]+"\n", append(want, site.URL+row[0]+" "+row[2])
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "map.csv"), []byte(sheet), 0o644))
	var got []string
	for _, row := range run(t, dir, "redirects", "map.csv", "--rate=0", "--format=jsonl").expect(t, 3, `"expected":"TBD"`).jsonRows(t) {
		got = append(got, fmt.Sprint(row["url"], " ", row["result"]))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%q, want\n%q", got, want)
	}
}
