// Command consumer uses every public package from another module.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"

	"github.com/crawlvet/crawlvet/crawler"
	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

func main() {
	ctx, site := context.Background(), os.Args[1]
	private := must(weburl.Parse(site + "/private"))

	result := must(robotscache.New(http.DefaultTransport, robotscache.Options{}).Get(ctx, private.Origin()))
	if decision := result.File.For(robots.LookupAgent("Googlebot")).Decide(private.Target()); !decision.Allowed {
		fmt.Println("robots: line", decision.Line, "blocks", private.Target())
	}

	polite := must(fetch.New(fetch.Config{Options: fetch.Options{PrivateHosts: []string{private.Hostname()}}}))
	_, err := (&http.Client{Transport: polite}).Get(private.String())
	if _, blocked := errors.AsType[*fetch.BlockedError](err); blocked {
		fmt.Println("fetch: refused", private.Target())
	}

	must(crawler.Crawl(ctx, crawler.Config{
		Seeds:  []string{site},
		OnPage: func(r crawler.Response) { fmt.Println("crawler:", r.Status, r.URL) },
	}))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
