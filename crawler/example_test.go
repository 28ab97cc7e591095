package crawler_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/crawlvet/crawlvet/crawler"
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
