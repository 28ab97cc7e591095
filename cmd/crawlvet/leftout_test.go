package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/internal/testkit/trapsite"
)

func TestAListsRedirectsAreFollowedToAnotherDomain(t *testing.T) {
	moved := testserver.Start(t, testserver.Routes{"/new": testserver.HTML(titled("New", "<a href=/further>On</a>")), "/hop": testserver.Redirect("/gone")})
	other := strings.Replace(moved.URL, "127.0.0.1", "localhost", 1)
	old := testserver.Start(t, testserver.Routes{"/right": testserver.Redirect(other + "/new"), "/wrong": testserver.Redirect(other + "/hop")})
	check := func(path string, flags ...string) ran {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "list.txt"), []byte(old.URL+path+"\n"), 0o644))
		return run(t, dir, append([]string{"crawl", "-i", "list.txt", "--db", "s.db", "--rate", "0", "--allow-private", "--fail-on", "error"}, flags...)...)
	}
	check("/right", "--no-follow").expect(t, 0)
	check("/wrong", "--no-follow").expect(t, 1, "broken-link")
	check("/wrong").expect(t, 1, "broken-link")
	if moved.Count("/new") != 1 || moved.Count("/further") > 0 {
		t.Errorf("the other domain was asked for %q", moved.Targets())
	}
}

func TestTheSummarySaysWhatWasSampledAndHowToGetTheRest(t *testing.T) {
	site := testserver.Start(t, testserver.Routes{"/robots.txt": testserver.Text(), "*": trapsite.Sessions("PHPSESSID", true).Handler()})
	dir := t.TempDir()
	crawlInto(t, dir, "s.db", site, "--no-sitemaps").expect(t, 0, "complete", "Sampled", "PHPSESSID does not change the page; --keep-param PHPSESSID")
	crawlInto(t, dir, "s.db", site, "--no-sitemaps", "--keep-param", "PHPSESSID", "--max-pages", "900").expect(t, 0, "Stopped at --max-pages")
}
