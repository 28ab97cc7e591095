package crawler_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/crawler"
	"github.com/crawlvet/crawlvet/fetch"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func TestStoredPagesCanBeRead(t *testing.T) {
	site := Start(t, Routes{"/robots.txt": Text("User-agent: mybot", "Disallow: /no"), "/": HTML(`<title>Home</title><a href=/no></a><a href=/gone></a>`)})
	cfg := crawler.Config{Seeds: []string{site.URL}, Store: filepath.Join(t.TempDir(), "a.db"), Agent: "mybot", Limits: fetch.Limits{Rate: fetch.Unlimited}}
	summary, err := crawler.Crawl(t.Context(), cfg)
	if want := (crawler.Summary{Fetched: 2, Blocked: 1, Complete: true}); err != nil || summary != want {
		t.Fatalf("%+v, %v", summary, err)
	}
	var got []string
	for page, err := range crawler.Pages(t.Context(), cfg.Store) {
		got = append(got, fmt.Sprintln(strings.TrimPrefix(page.URL, site.URL), page.State, page.Status, page.Title+page.Reason, err))
	}
	if want := []string{"/ fetched 200 Home <nil>\n", "/no blocked 0 Disallow: /no <nil>\n", "/gone fetched 404  <nil>\n"}; !slices.Equal(got, want) {
		t.Errorf("pages: %q", got)
	}
}

func TestOnPageGetsBodiesOnASecondCrawl(t *testing.T) {
	site := Start(t, Routes{"/": HTML("<p>Hello", `Etag: "1"`)})
	var bodies []string
	cfg := crawler.Config{Seeds: []string{site.URL}, Store: filepath.Join(t.TempDir(), "a.db"), Limits: fetch.Limits{Rate: fetch.Unlimited},
		OnPage: func(page crawler.Response) { bodies = append(bodies, string(page.Body)) }}
	for range 2 {
		if _, err := crawler.Crawl(t.Context(), cfg); err != nil {
			t.Fatal(err)
		}
	}
	conditional := slices.ContainsFunc(site.Requests(), func(r Request) bool { return r.Header.Get("If-None-Match") != "" })
	if conditional || !slices.Equal(bodies, []string{"<p>Hello", "<p>Hello"}) {
		t.Errorf("bodies %q, conditional request: %v", bodies, conditional)
	}
}

func TestNoEmptySuccess(t *testing.T) {
	crawl := func(routes Routes) error {
		_, err := crawler.Crawl(t.Context(), crawler.Config{Seeds: []string{Start(t, routes).URL}, MaxWait: time.Millisecond})
		return err
	}
	if err := crawl(Routes{"/robots.txt": Text("User-agent: *", "Disallow: /")}); !errors.As(err, new(*fetch.BlockedError)) {
		t.Errorf("blocked seed: %v", err)
	}
	if err := crawl(Routes{"/robots.txt": Answer(503, "")}); !errors.As(err, new(*fetch.DeferredError)) {
		t.Errorf("unreachable robots.txt: %v", err)
	}
}
