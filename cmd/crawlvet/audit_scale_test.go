//go:build scale && linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/testkit/testbrowser"
)

const (
	largePages = 100_000
	largeLinks = 100 // on each page
)

// largeSite has a menu on every page, links spread over the whole site, and a
// fault on about one page in thirty.
func largeSite(w http.ResponseWriter, r *http.Request) {
	out, site := bufio.NewWriter(w), "http://"+r.Host
	defer out.Flush()
	path := func(n int) string { return fmt.Sprintf("/section-%d/item-%d", n%100, n) }
	_, number, _ := strings.Cut(r.URL.Path, "/item-")
	n, err := strconv.Atoi(number)
	if part, isSitemap := strings.CutPrefix(r.URL.Path, "/sitemap-"); isSitemap {
		first, _ := strconv.Atoi(part)
		for n := first; n < largePages; n += 2 {
			fmt.Fprintln(out, site+path(n))
		}
		return
	}
	switch {
	case r.URL.Path == "/robots.txt":
		fmt.Fprintf(out, "User-agent: *\nDisallow: /cart$\nSitemap: %s/sitemap-0\nSitemap: %[1]s/sitemap-1\n", site)
		return
	case err != nil || n%200 == 199:
		http.NotFound(w, r)
		return
	case n%200 == 198:
		http.Redirect(w, r, path(n-1), http.StatusMovedPermanently)
		return
	case n%100 == 97:
		w.Header().Set("X-Robots-Tag", "noindex")
	}
	w.Header().Set("Content-Type", "text/html")
	words := strings.Repeat("A sturdy thing for the house and the garden. ", 3)
	fmt.Fprintf(out, `<html lang=en><title>Item %d of the large shop</title><meta name=description content="%s"><link rel=canonical href="%s%s">`,
		n-n%100/96, words, site, path(n))
	fmt.Fprintf(out, `<link rel=stylesheet href=/shop.css><h1>Item %d</h1><p>%s<a href=/cart>Cart</a>`, n, words)
	for i := range largeLinks {
		to := i
		if i >= 38 {
			to = (n*62 + i) * 7919 % largePages
		}
		fmt.Fprintf(out, "<a href=%s>Item %d</a>\n", path(to), to)
	}
}

// writeLargeVisits writes clicks for every page, and a month's log in which four bots ask for each.
func writeLargeVisits(t *testing.T, dir, site string) {
	// They are streamed, since a child process starts with its parent's peak of memory.
	write := func(name, header string, lines int, line func(n int, path string) string) {
		file, err := os.Create(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		out := bufio.NewWriter(file)
		fmt.Fprint(out, header)
		for n := range lines {
			fmt.Fprintln(out, line(n, fmt.Sprintf("/section-%d/item-%d", n%100, n%largePages)))
		}
		if err := errors.Join(out.Flush(), file.Close()); err != nil {
			t.Fatal(err)
		}
	}
	write("clicks.csv", "Top pages,Clicks\n", largePages, func(n int, path string) string { return fmt.Sprint(site, path, ",", n%50) })
	write("access.log", "", 1_000_000, func(n int, path string) string {
		at, bot := time.Unix(1.7e9+int64(n)*3, 0).UTC(), []string{"Googlebot", "bingbot", "GPTBot", "ClaudeBot"}[n/largePages%4]
		return fmt.Sprintf(`192.0.2.1 - - [%s] "GET %s HTTP/1.1" 200 5120 "-" "%s/1.0"`, at.Format("02/Jan/2006:15:04:05 -0700"), path, bot)
	})
}

func TestScaleAudit(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(largeSite))
	defer server.Close()
	dir := t.ArtifactDir()
	run(t, dir, "crawl", server.URL+"/section-0/item-0", "--db", "large.db", "--rate", "0", "--conns", "16").expect(t, 0, "100,000")
	draft := "User-agent: *\nDisallow: /section-7\nDisallow: /*.css$\n"
	if err := os.WriteFile(filepath.Join(dir, "draft.txt"), []byte(draft), 0o644); err != nil {
		t.Fatal(err)
	}

	writeLargeVisits(t, dir, server.URL)

	for _, c := range []struct {
		args, want string
		limit      time.Duration
	}{
		{"export findings", "broken-link", 30 * time.Second},
		{"export pages -o pages.csv", "", 30 * time.Second},
		{"report -o report.html", "report.html", 30 * time.Second},
		{"why /section-45/item-12345", "Click path", time.Second},
		{"diff " + server.URL + " draft.txt", "11,001 URLs", 10 * time.Second},
		{"traffic clicks.csv", "Stored:", 30 * time.Second},
		{"logs access.log", "1,000,000 hits stored", 2 * time.Minute},
		{"export findings", "traffic-at-risk", 30 * time.Second},
		{"report -o visits.html", "visits.html", 30 * time.Second},
	} {
		cmd := exec.CommandContext(t.Context(), "crawlvet", append(strings.Fields(c.args), "--db", "large.db")...)
		cmd.Dir = dir
		output, _ := cmd.CombinedOutput()
		// CPU time, since other work on the machine stretches the clock's.
		state := cmd.ProcessState
		cpu, peakMB := state.UserTime()+state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss>>10
		t.Logf("%s: %v of CPU, %d MB", c.args, cpu.Round(time.Millisecond), peakMB)
		if state.ExitCode() > 1 || !strings.Contains(string(output), c.want) || cpu > c.limit || peakMB > 500 {
			t.Errorf("%s: exit status %d, want %q within %v and 500 MB:\n%.2000s", c.args, state.ExitCode(), c.want, c.limit, output)
		}
	}
	t.Run("the report opens", func(t *testing.T) { openLargeReport(t, filepath.Join(dir, "report.html")) })
}

func openLargeReport(t *testing.T, path string) {
	const table = "[data-name=urls] "
	tab := testbrowser.Start(t).Open(t, "file://"+path)
	tab.Shows(table+".place", "Rows 1–25 of 100,0")
	took := testbrowser.Eval[float64](tab, "performance.now()")
	tab.Fill(table+"input", "/section-45/item-99945")
	tab.Shows(table+"td:nth-child(2)", "Item 99945 of the large shop")
	if t.Logf("it opens in %.0f ms", took); took > 2000 {
		t.Error("that is over two seconds")
	}
}
