package crawler_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/crawlvet/crawlvet/crawler"
	"github.com/crawlvet/crawlvet/robots"
)

func Example() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/robots.txt" {
			fmt.Fprintln(w, "User-agent: *\nDisallow: /cart")
			return
		}
		fmt.Fprintln(w, `<html><a href="/about">About</a> <a href="/cart">Cart</a>`)
	}))
	defer site.Close()

	summary, err := crawler.Crawl(context.Background(), crawler.Config{
		Seeds: []string{site.URL},
		OnPage: func(page crawler.Response) {
			fmt.Println(page.Status, strings.TrimPrefix(page.URL, site.URL))
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Fetched, "fetched,", summary.Blocked, "blocked")
	// Output:
	// 200 /
	// 200 /about
	// 2 fetched, 1 blocked
}

// shop serves a home page, a page that is noindex, and a broken link.
func shop() *httptest.Server {
	pages := map[string]string{
		"/":     `<title>Shop</title><a href="/sale">Sale</a> <a href="/boots">Boots</a>`,
		"/sale": `<title>Sale</title><meta name="robots" content="noindex">`,
	}
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if html, found := pages[r.URL.Path]; found {
			fmt.Fprint(w, "<html>", html)
		} else {
			http.NotFound(w, r)
		}
	}))
}

func ExampleOpen() {
	ctx, site := context.Background(), shop()
	defer site.Close()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "shop.db")
	if _, err := crawler.Crawl(ctx, crawler.Config{Seeds: []string{site.URL}, Store: file}); err != nil {
		log.Fatal(err)
	}

	audit, err := crawler.Open(ctx, crawler.Source{Store: file})
	if err != nil {
		log.Fatal(err)
	}
	defer audit.Close()
	path := func(url string) string { return strings.TrimPrefix(url, site.URL) }
	for page, err := range audit.Pages() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(path(page.URL), "indexable:", page.Indexable)
	}
	for link, err := range audit.Links() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(link.Text, "leads to", path(link.To), link.Status)
	}
	for finding, err := range audit.Findings() {
		if err != nil {
			log.Fatal(err)
		}
		if finding.Severity == robots.Error {
			fmt.Println(finding.Code, path(finding.URL))
		}
	}
	// Output:
	// / indexable: yes
	// /boots indexable: no
	// /sale indexable: no
	// Sale leads to /sale 200
	// Boots leads to /boots 404
	// broken-link /boots
}

func ExampleHistory() {
	ctx, site := context.Background(), shop()
	defer site.Close()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	config := crawler.Config{Seeds: []string{site.URL}, Store: filepath.Join(dir, "sites.db"), Name: "shop"}
	for _, depth := range []*int{nil, new(0)} { // the whole site, then the home page alone
		config.DepthLimit = depth
		if _, err := crawler.Crawl(ctx, config); err != nil {
			log.Fatal(err)
		}
	}

	runs, err := crawler.History(ctx, crawler.Source{Store: config.Store, Name: "shop"})
	if err != nil {
		log.Fatal(err)
	}
	for _, run := range runs {
		fmt.Println("run", run.Number, run.Status, "errors:", run.Counts.Errors)
	}
	// Output:
	// run 1 complete errors: 1
	// run 2 partial errors: 0
}
