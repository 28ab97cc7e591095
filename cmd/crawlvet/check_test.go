package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/robots"
)

func TestCheckManyOrigins(t *testing.T) { checkFlakyOrigins(t, 2000, 80, "1s") }

func checkFlakyOrigins(t *testing.T, urls, sites int, timeout string) {
	m := serveFlakyOrigins(t)
	// The first half of the list stays on each origin in turn, and the second hops.
	siteOf := func(n int) int {
		if n < urls/2 {
			return n * sites / (urls / 2)
		}
		return n % sites
	}
	url := func(n int) string { return fmt.Sprintf("%s/%d/%d", m.flakyOrigin(siteOf(n)), n%3, n) }
	got := run(t, listIn(t, urls, url), "check", "-i", "list.txt", "--format", "jsonl", "--allow-private", anyRate, "--timeout", timeout).expect(t, 3).jsonRows(t)
	if len(got) != urls {
		t.Fatalf("%d rows for %d URLs", len(got), urls)
	}
	for n, row := range got {
		want := "allowed"
		if site := siteOf(n); hangs(site) || isDead(site) {
			want = "unknown"
		} else if site%2 == n%3 {
			want = "blocked"
		}
		if row["url"] != url(n) || row["verdict"] != want {
			t.Fatalf("row %d is %v, want %s %s", n, row, url(n), want)
		}
	}
	for site := range sites {
		if asked := m.asked(site); asked != 1 && !isDead(site) {
			t.Errorf("origin %d was asked %d times", site, asked)
		}
	}
}

func TestCheckFetchOutcomes(t *testing.T) {
	const blockAll = "User-agent: *\nDisallow: /\n"
	var m *manyOrigins
	m = serveOrigins(t, func(site int, w http.ResponseWriter, r *http.Request) {
		switch site {
		case 0:
			_, _ = io.WriteString(w, blockAll)
		case 1:
			http.Redirect(w, r, m.origin(0)+"/robots.txt", http.StatusMovedPermanently)
		case 2:
			_, _ = io.WriteString(w, blockAll+strings.Repeat("#\n", robots.MaxSize)+"Allow: /a\n")
		case 3:
			if r.Header.Get("Authorization") == "" {
				http.Error(w, "", http.StatusUnauthorized)
				return
			}
			_, _ = io.WriteString(w, blockAll)
		default:
			http.Error(w, blockAll, site)
		}
	})
	dir := t.TempDir()
	run(t, dir, "check", "--explain", m.origin(1)+"/a", m.origin(0)).expect(t, 1, "answered 200 OK at "+m.origin(0), "line 2, length 1")
	run(t, dir, "check", m.origin(2)+"/a").expect(t, 1, "first 500 KiB")
	run(t, dir, "check", m.origin(403)).expect(t, 0, "answered 403")
	run(t, dir, "check", "--explain", m.origin(429)).expect(t, 3, "is unknown", "12 hours")
	run(t, dir, "check", "--robots", m.origin(503), "/a").expect(t, 3, "unknown")
	run(t, dir, "check", "--base", m.origin(3), "--user", "a:b", "/a").expect(t, 1)

	// A list entry gets neither the credentials nor, by its name alone, a private address.
	dir = listIn(t, 1, func(int) string { return m.origin(3) })
	run(t, dir, "check", "-i", "list.txt", "--user", "a:b", "--allow-private").expect(t, 0, "answered 401")
	before := m.asked(3)
	if run(t, dir, "check", "-i", "list.txt").expect(t, 3, "--allow-private"); m.asked(3) != before {
		t.Error("the guard let a request through")
	}
}
