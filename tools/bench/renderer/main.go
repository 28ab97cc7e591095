// Command renderer crawls a site through package render alone, with no store and no
// pace, and prints how many pages came out with the given text.
//
//	renderer BROWSER TABS TEXT URL
package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/testkit/testbrowser"
)

var anchor = regexp.MustCompile(`<a href="(/[^"]*)"`)

func main() {
	ctx, text, origin := context.Background(), []byte(os.Args[3]), os.Args[4]
	tabs, _ := strconv.Atoi(os.Args[2])
	pool, err := render.Start(ctx, render.Options{Browser: os.Args[1], Tabs: tabs, NoSandbox: true})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()

	var (
		seen  sync.Map
		whole atomic.Int64
		work  sync.WaitGroup
		visit func(path string)
	)
	turns := make(chan struct{}, 2*tabs)
	visit = func(path string) {
		if _, again := seen.LoadOrStore(path, true); again {
			return
		}
		work.Go(func() {
			turns <- struct{}{}
			defer func() { <-turns }()
			page, err := testbrowser.FetchPage(ctx, origin+path)
			if err != nil {
				log.Fatal(err)
			}
			result, err := pool.Render(ctx, page, testbrowser.Fetch)
			if err != nil {
				log.Fatal(err)
			}
			if result.Incomplete == nil && bytes.Contains(result.HTML, text) {
				whole.Add(1)
			}
			for _, link := range anchor.FindAllSubmatch(result.HTML, -1) {
				visit(string(link[1]))
			}
		})
	}
	visit("/")
	work.Wait()
	fmt.Println(whole.Load())
}
