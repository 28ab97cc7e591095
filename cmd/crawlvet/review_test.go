package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
)

func TestReviewCommandsOnURLs(t *testing.T) {
	const served = "User-agent: *\nDisallow: /cart/\n"
	serve := func(status int) string {
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = w.Write([]byte(served))
		}))
		t.Cleanup(site.Close)
		return site.URL
	}
	up, missing, down := serve(200), serve(404), serve(503)
	dir := folderWith(t, map[string]string{"robots.txt": served, "expect": "blocked * /cart/\n"})
	run(t, dir, "lint", up).expect(t, 0, "/robots.txt: no findings")
	run(t, dir, "lint", up+"/shop/robots.txt").expect(t, 1, "wrong-location")
	run(t, dir, "lint", missing).expect(t, 0, "404")
	run(t, dir, "lint", down).expect(t, 3, "503")
	run(t, dir, "lint", "--fix", up).expect(t, 2, "save")
	run(t, dir, "test", up, "expect").expect(t, 0, "1 passed")
	run(t, dir, "test", missing, "expect").expect(t, 1, "404")
	run(t, dir, "test", down, "expect").expect(t, 3, "503")
	run(t, dir, "diff", up, "robots.txt").expect(t, 0, "equivalent")
	run(t, dir, "diff", "robots.txt", missing).expect(t, 1, "404", "/cart/")
	run(t, dir, "diff", down, "typo.txt").expect(t, 2, "typo.txt")
	if r := run(t, dir, "diff", down, down).expect(t, 3, "503"); r.stdout != "" {
		t.Errorf("an unreachable side gives a result: %s", r.stdout)
	}
}

func TestDiffOnAStoredCrawl(t *testing.T) {
	var requests atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		body, found := map[string]string{
			"/":            `<html><link rel="stylesheet" href="/css/a.css"><a href="/list/">list</a><a href="/list/old">old</a>`,
			"/list/":       `<html><a href="/item">item</a>`,
			"/list/old":    `<html><meta name="robots" content="noindex">`,
			"/item":        `<html>item`,
			"/sitemap.xml": "http://" + r.Host + "/list/\n",
		}[r.URL.Path]
		if !found {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write([]byte(body))
	}))
	defer site.Close()
	db := testpg.Store(t, "site.db")
	dir := folderWith(t, map[string]string{"old.txt": "", "new.txt": "User-agent: *\nDisallow: /list/\nDisallow: /css/\n"})
	run(t, dir, "crawl", site.URL, "--db", db, "--rate", "0").expect(t, 0)
	crawled := requests.Load()

	diff := func(args ...string) ran {
		return run(t, dir, append([]string{"diff", "old.txt", "new.txt", "--db", db}, args...)...)
	}
	t.Log(diff().expect(t, 1, "new.txt blocks 3 URLs", "cuts off 1 page", "reached until now through /list/", "they need /css/a.css").stdout)
	if flips := diff("--format", "jsonl").expect(t, 1).jsonRows(t); len(flips) != 3 || flips[0]["url"] != site.URL+"/list/" {
		t.Errorf("flips: %v", flips)
	}
	diff("--effects", "--format", "csv").expect(t, 1,
		"cut-off,"+site.URL+"/item,Googlebot,2,", "loses-asset,"+site.URL+"/,Googlebot,3,",
		"hidden-noindex,"+site.URL+"/list/old,", "sitemap-conflict,"+site.URL+"/list/,")
	diff("--max-loss", "60").expect(t, 0, "within the limit")
	diff("--max-loss", "59").expect(t, 1, "over the limit")
	diff("--agent", "AdsBot-Google").expect(t, 0, "changes no crawled URL")
	if requests.Load() != crawled {
		t.Error("diff sent a request")
	}
}

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
