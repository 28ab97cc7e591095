//go:build unix && scale

package faults

import (
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robotscache"
)

var pages = flag.Int("pages", 1_000_000, "the size of the large site")

func finish(t *testing.T, p *Process) {
	t.Helper()
	if status, output := p.Wait(time.Hour); status != 0 {
		t.Fatalf("exit status %d:\n%.5000s", status, output)
	}
	checkMemory(t, p)
}

// Speed is pages per second of the crawler's own processor time, which other
// work on the machine changes little.
func TestScaleMillionPages(t *testing.T) {
	site, promise, db := NewSite(t), Promise{Conns: 16}, newFile(t)
	site.Add(&Host{Pages: *pages, Width: 5000, Menu: 50})
	p := crawlvet.Start(t, crawlArgs(site, db, promise)...)
	var speeds []float64
	for tenth := 1; tenth <= 10; tenth++ {
		start, cpu := time.Now(), p.CPU()
		for site.Requests() < *pages/10*tenth && !p.Ended() && time.Since(start) < time.Hour {
			time.Sleep(10 * time.Millisecond)
		}
		speeds = append(speeds, float64(*pages/10)/(p.CPU()-cpu).Seconds())
		t.Logf("tenth %2d: %.0f pages per CPU second, %.0f per second, peak %d MB",
			tenth, speeds[tenth-1], float64(*pages/10)/time.Since(start).Seconds(), p.PeakMB())
		if tenth == 9 { // the audit, which holds the link graph, begins soon after the last
			checkMemory(t, p)
		}
	}
	const withAuditMB = 1000
	if status, output := p.Wait(time.Hour); status != 0 || !strings.Contains(output, "Audit for") || p.PeakMB() > withAuditMB {
		t.Fatalf("exit status %d, with a peak of %d MB:\n%.5000s", status, p.PeakMB(), output)
	}
	t.Logf("with the audit, peak %d MB", p.PeakMB())
	if speeds[9] < 0.7*speeds[0] {
		t.Errorf("the last tenth ran at %.0f%% of the first", 100*speeds[9]/speeds[0])
	}
	site.Check(open(t, db), "", promise)
}

func TestScaleTenThousandHosts(t *testing.T) {
	for _, c := range []struct {
		name, limit string
		certificate Certificate
	}{{"HTTP1", "-n 8192", NoTLS}, {"HTTP1 with 256 files", "-n 256", NoTLS}, {"HTTP2", "-n 8192", Valid}, {"HTTP2 with 256 files", "-n 256", Valid}} {
		t.Run(c.name, func(t *testing.T) {
			site, promise, db := NewSite(t), Promise{Rate: fetch.DefaultRate, Conns: fetch.DefaultConns}, newFile(t)
			for range 10_000 {
				site.Add(&Host{Pages: 5, Certificate: c.certificate})
			}
			start := time.Now()
			p := crawlvet.StartLimited(t, c.limit, crawlArgs(site, db, promise, "--ca", AuthorityFile(t), "--timeout", "10m")...)
			finish(t, p)
			took := time.Since(start)
			t.Logf("%d requests in %v: %.0f a second, busy for %.0f%% of a core",
				site.Requests(), took, float64(site.Requests())/took.Seconds(), 100*p.CPU().Seconds()/took.Seconds())
			site.Check(open(t, db), "", promise)
		})
	}
}

func TestScaleMemoryUnderFloods(t *testing.T) {
	t.Run("every flood on 8 hosts", func(t *testing.T) { largePages(t, 8, Floods()...) })
	t.Run("15 MB on 100 hosts", func(t *testing.T) { largePages(t, 100, lingering(15_000_000)) })
	t.Run("a million links", func(t *testing.T) { largePages(t, 2, ManyLinks("/links", "", 1_000_000)) })
	t.Run("long links", func(t *testing.T) { largePages(t, 1, ManyLinks("/links", strings.Repeat("x", 7000), 100_000)) })
}

func TestScaleLargestSitemap(t *testing.T) {
	site, promise, db := NewSite(t), Promise{Conns: 2}, newFile(t)
	const entries, languages = 50_000, 12
	site.Add(&Host{Faults: []Fault{{Path: "/sitemap.xml", Ends: store.Fetched, Serve: func(w http.ResponseWriter, r *http.Request, _ int) {
		fmt.Fprint(w, `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:x="http://www.w3.org/1999/xhtml">`)
		for n := range entries {
			fmt.Fprintf(w, "<url><loc>http://%s/private/%d/</loc>", r.Host, n)
			for language := range languages {
				fmt.Fprintf(w, `<x:link rel="alternate" hreflang="en" href="/private/%d/%d"/>`, n, language)
			}
			fmt.Fprint(w, "</url>")
		}
		fmt.Fprint(w, "</urlset>")
	}}}})
	args := slices.DeleteFunc(crawlArgs(site, db, promise), func(arg string) bool { return arg == "--no-sitemaps" })
	p := crawlvet.Start(t, args...)
	finish(t, p)
	p.Expect(0, "650,001") // blocked
	site.Check(open(t, db), "", promise)
}

// One process sees robots.txt expire twice, which takes two minutes of real time.
func TestScaleRobotsChangeWithinOneRun(t *testing.T) {
	site, promise, db := NewSite(t), Promise{Rate: 10, Conns: 2}, newFile(t)
	changing := site.Add(&Host{Pages: 2000, Robots: func(n int) Robots {
		return Robots{
			Status: n % 2 * http.StatusServiceUnavailable, MaxAge: robotscache.DefaultMinLifetime,
			Disallow: []string{fmt.Sprintf("%s%x", pagePrefix, n)},
		}
	}})
	finish(t, crawlvet.Start(t, crawlArgs(site, db, promise)...))
	site.Check(open(t, db), "", promise)
	if changing.robotsAsked < 5 {
		t.Errorf("robots.txt was requested %d times, want at least 5", changing.robotsAsked)
	}
}
