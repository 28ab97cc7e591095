//go:build unix

package faults

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/crawlvet/crawlvet/crawler"
	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/store"
)

// Not parallel, since other tests' goroutines would look like leaks.
func TestNoGoroutineOrSocketIsLeft(t *testing.T) {
	site := NewSite(t)
	for _, fault := range slices.Concat(Stalls(), Breaks(), Floods()[:2]) {
		site.Add(&Host{Faults: []Fault{fault}})
	}
	site.Add(&Host{Certificate: Valid, Faults: []Fault{{Path: "/drip", Serve: Drip(0)}}})
	before := goleak.IgnoreCurrent()

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ended := make(chan error)
	go func() {
		_, err := crawler.Crawl(ctx, crawler.Config{
			Seeds: site.Seeds(), Store: newFile(t), NoSitemaps: true,
			Limits: fetch.Limits{Rate: fetch.Unlimited}, Network: fetch.Options{TLS: trusting(t)},
		})
		ended <- err
	}()
	for _, h := range site.hosts {
		Await(t, h.Faults[0].Path, func() bool { return len(h.Log()) >= 3 })
	}
	stop()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the crawl ended with %v", err)
	}
	site.Drain()
	var leak error
	defer func() {
		if leak != nil {
			t.Log(leak)
		}
	}()
	Await(t, "the goroutines to end", func() bool { leak = goleak.Find(before); return leak == nil })
}

// largePages crawls n hosts of each kind that all answer at the same moment.
func largePages(t *testing.T, n int, kinds ...Fault) {
	site, promise, db := NewSite(t), Promise{Conns: 2}, newFile(t)
	for _, fault := range slices.Repeat(kinds, n) {
		site.Add(&Host{Faults: []Fault{fault}})
	}
	p := crawlvet.Start(t, crawlArgs(site, db, promise, "--timeout", "5m")...)
	if status, output := p.Wait(20 * time.Minute); status != 0 {
		t.Fatalf("exit status %d:\n%s", status, output)
	}
	checkMemory(t, p)
	site.Check(open(t, db), "", promise)
}

// lingering sends a page of that size, and holds back its end for a while.
func lingering(size int) Fault {
	page := []byte(strings.Repeat(" ", size))
	return Fault{Path: "/large", Ends: store.Fetched, Serve: func(w http.ResponseWriter, r *http.Request, _ int) {
		_, _ = w.Write(page)
		sleep(r, 3*time.Second)
	}}
}

func TestMemoryWithManyLargePages(t *testing.T) {
	t.Parallel()
	largePages(t, 400, lingering(900_000))
}

func TestHTTP2HostsFitInFewFiles(t *testing.T) {
	t.Parallel()
	site, promise, db := NewSite(t), Promise{Conns: 2}, newFile(t)
	for range 200 {
		site.Add(&Host{Pages: 3, Certificate: Valid})
	}
	crawlvet.StartLimited(t, "-n 100", crawlArgs(site, db, promise, "--ca", AuthorityFile(t))...).Expect(0)
	site.Check(open(t, db), "", promise)
}

func TestNamesOnOneServerShareItsRate(t *testing.T) {
	t.Parallel()
	site, promise, db := NewSite(t), Promise{Rate: fetch.DefaultRate, Conns: fetch.DefaultConns}, newFile(t)
	for i := range 100 {
		site.Add(&Host{Name: fmt.Sprintf("shop%d.localhost", i), Pages: 2})
	}
	start := time.Now()
	crawlvet.Start(t, append([]string{"crawl", "--db", db, "--no-sitemaps"}, site.Seeds()...)...).Expect(0)
	site.Check(open(t, db), "", promise)

	var arrivals []time.Duration
	for _, h := range site.hosts {
		for _, r := range h.Log() {
			arrivals = append(arrivals, r.Arrived.Sub(start))
		}
	}
	slices.Sort(arrivals)
	for n, at := range arrivals {
		if at < time.Duration(n)*time.Second/fetch.DefaultRatePerAddress {
			t.Fatalf("the server had %d requests within %v", n+1, at)
		}
	}
	t.Logf("%d requests in %v", len(arrivals), arrivals[len(arrivals)-1]-arrivals[0])
}
