package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

const (
	largeOrigin      = "https://www.large-shop.example"
	largeSitemapSize = 50_000
)

// largeShop writes runs of a shop straight into a store, which is far quicker than to
// crawl it. Each page has 100 links, and about one in thirty has a fault.
type largeShop struct {
	pages, sitemaps []store.Target
	assets          [2]store.Target
	run             int

	scanner    page.Scanner
	links      store.LinksBuilder
	vocabulary []string
}

// addLargeRun stores the next run of a shop of that many pages. From one run to the
// next, a tenth of the titles change, and another hundredth of the pages are noindex.
func addLargeRun(ctx context.Context, path string, size int) error {
	db, err := store.OpenFile(ctx, path)
	if err != nil {
		return err
	}
	defer db.Close()
	s := newLargeShop(size)
	home := &s.pages[0]
	crawl, err := db.Create(ctx, store.Start{
		Settings: store.Settings{Seeds: []string{home.URL.String()}, Obey: "crawlvet"},
		Roots:    []store.Root{{URL: home.URL, Role: store.Seed}},
		Given:    []store.Discovery{{Target: home, Want: store.WantFetch, Given: true}},
	})
	if err != nil {
		return err
	}
	s.run = crawl.Run
	for batch := range s.batches {
		if _, err := crawl.Commit(ctx, batch); err != nil {
			return err
		}
	}
	return crawl.SetStatus(ctx, store.Complete, "")
}

func newLargeShop(size int) *largeShop {
	s := &largeShop{
		pages: make([]store.Target, size), sitemaps: make([]store.Target, (size+largeSitemapSize-1)/largeSitemapSize),
		vocabulary: strings.Fields(shopWords),
	}
	at := func(path string) weburl.URL {
		u, _ := weburl.Parse(largeOrigin + path) // they are all sound
		return u
	}
	for n := range s.pages {
		s.pages[n].URL = at(shopHref(n))
	}
	for n := range s.sitemaps {
		s.sitemaps[n].URL, s.sitemaps[n].IsSitemap = at("/sitemap-"+strconv.Itoa(n)+".xml"), true
	}
	s.assets[0].URL, s.assets[1].URL = at("/shop.css"), at("/shop.js")
	return s
}

// batches queues the pages and then the sitemaps, so that their IDs are known, and then answers them.
func (s *largeShop) batches(yield func(*store.Batch) bool) {
	const batchSize = 2000
	robotsTxt := shopRobots
	var all []*store.Target
	for n := range s.pages {
		all = append(all, &s.pages[n])
	}
	for n := range s.sitemaps {
		all, robotsTxt = append(all, &s.sitemaps[n]), robotsTxt+"Sitemap: "+s.sitemaps[n].URL.String()+"\n"
	}
	for targets := range slices.Chunk(all, batchSize) {
		var batch store.Batch
		for _, target := range targets {
			batch.Found = append(batch.Found, store.Discovery{Target: target, Want: store.WantFetch})
		}
		if !yield(&batch) {
			return
		}
	}
	for first := 0; first < len(all); first += batchSize {
		batch := store.Batch{Judge: func(weburl.URL, store.Want) store.Verdict { return store.Verdict{State: store.Skipped} }}
		for n := first; n < min(first+batchSize, len(all)); n++ {
			job := &store.Job{ID: store.ID(n + 1), URL: all[n].URL, IsSitemap: all[n].IsSitemap, Want: store.WantFetch}
			response := s.answer(n)
			batch.Results = append(batch.Results, store.Result{Job: job, Verdict: store.Verdict{State: store.Fetched}, Response: response, Links: s.links.Take()})
		}
		if !yield(&batch) {
			return
		}
	}
	file := &robotscache.Copy{URL: largeOrigin + "/robots.txt", Status: http.StatusOK, Body: []byte(robotsTxt)}
	yield(&store.Batch{Robots: []store.OriginRobots{{Origin: store.Origin{ID: 1}, Robots: robotscache.Record{Copy: file}}}})
}

func (s *largeShop) link(to *store.Target, kind page.Kind, text string) {
	want := store.WantFetch
	if kind.IsAsset() {
		want = store.WantVerdict
	}
	s.links.Add(store.Discovery{Target: to, Want: want}, &page.Link{Kind: kind, Text: []byte(text)}, true)
}

// answer returns the response of the nth URL, and leaves its links in the builder.
func (s *largeShop) answer(n int) *store.Response {
	size, header := len(s.pages), http.Header{"Content-Type": {"text/html; charset=utf-8"}}
	switch {
	case n >= size:
		for listed := (n - size) * largeSitemapSize; listed < min((n-size+1)*largeSitemapSize, size); listed++ {
			s.link(&s.pages[listed], page.Listed, "")
		}
		return &store.Response{Status: http.StatusOK, ContentType: "application/xml"}
	case n%200 == 199:
		return &store.Response{Status: http.StatusNotFound, Facts: s.scanner.Scan(header, nil).Facts}
	case n%200 == 198:
		s.link(&s.pages[n-1], page.Redirect, "")
		return &store.Response{Status: http.StatusMovedPermanently, Facts: s.scanner.Scan(header, nil).Facts}
	case n%100 == 97, s.run%2 == 0 && n%100 == 51:
		header.Set("X-Robots-Tag", "noindex")
	}
	random := rand.New(rand.NewPCG(uint64(n), 2))
	s.link(&s.assets[0], page.Style, "")
	s.link(&s.assets[1], page.Script, "")
	s.link(&s.pages[n], page.Canonical, "")
	for i := range shopMenu - 1 {
		s.link(&s.pages[i%size], page.Anchor, "Department")
	}
	for i := range shopCards { // the first half make a tree, which reaches every page
		to := random.IntN(size)
		if i < shopCards/2 {
			to = (n*shopCards/2 + i + 1) % size
		}
		s.link(&s.pages[to], page.Anchor, "Item "+strconv.Itoa(to))
	}
	facts := s.scanner.Scan(header, s.text(n, random)).Facts
	return &store.Response{Status: http.StatusOK, ContentType: header.Get("Content-Type"), Size: shopPageBytes, HTML: true, Facts: facts}
}

// text is a page without its links, for the real scanner to take its facts from.
func (s *largeShop) text(n int, random *rand.Rand) []byte {
	words := func(count int) string {
		var text strings.Builder
		for range count {
			text.WriteString(" " + s.vocabulary[random.IntN(len(s.vocabulary))])
		}
		return text.String()
	}
	title := fmt.Sprintf("Item %d:%s", n, words(5))
	if n%100 == 96 {
		title = "Item of the large shop"
	} else if n%10 == 3 {
		title += ", offer " + strconv.Itoa(s.run)
	}
	return fmt.Appendf(nil, `<!doctype html><html lang=en><meta name=viewport content="width=device-width"><title>%s</title>
<meta name=description content="%s"><script src=/shop.js></script><main id=main><h1>%[1]s</h1><p>%[3]s<h2 id=details>Details</h2><p>%s</main>`,
		title, words(22), words(80), words(80))
}
