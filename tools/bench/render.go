package main

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/testkit/testapps"
)

const (
	renderedProducts = 300
	renderTabs       = "2"
	renderStore      = "rendered.db"
	crawleeName      = "Crawlee with Playwright"
)

// renderer is a crawler that runs scripts. Its command takes the site's origin last.
type renderer struct {
	name string
	args []string // none: not installed
	// whole counts the products that a run rendered whole. dir is where it ran.
	whole func(dir string) (int, error)

	rate sample
}

// renderers lists ours first, and Crawlee last.
func (b *bench) renderers(browser string) []renderer {
	shared := []string{browser, renderTabs, testapps.ProductText}
	var crawlee []string
	if modules := filepath.Join(b.peers, "node", "node_modules"); exists(filepath.Join(modules, "crawlee")) {
		crawlee = slices.Concat([]string{"env", "NODE_PATH=" + modules, "node", peerScript("crawlee.js")}, shared)
	}
	return []renderer{
		{name: "crawlvet crawl --render", whole: storedCount, args: b.crawlvet("crawl", "--render", "--browser", browser, "--tabs", renderTabs,
			"--no-sandbox", "--rate", "0", "--db", renderStore)}, // Playwright too has the sandbox off
		{name: crawleeName, args: crawlee, whole: b.printedCount},
	}
}

func storedCount(dir string) (whole int, err error) {
	db, err := store.ReadFile(context.Background(), filepath.Join(dir, renderStore))
	if err != nil {
		return 0, err
	}
	defer db.Close()
	snapshot, err := db.Snapshot(context.Background(), "")
	if err != nil {
		return 0, err
	}
	defer snapshot.Close()
	err = snapshot.EachRendering(func(_ store.ID, r *store.Rendering, _ []byte) {
		if strings.Contains(page.Lead.Of(r.Facts), testapps.ProductText) {
			whole++
		}
	})
	return whole, err
}

func (b *bench) printedCount(string) (int, error) {
	out, err := os.ReadFile(b.path("stdout"))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(out)))
}

// renders crawls a React shop whose links all come by script, so no page is found unless its parent is whole.
func (b *bench) renders() error {
	browser, err := render.Find("")
	if err != nil {
		return err
	}
	builds, err := testapps.Build()
	if err != nil {
		return err
	}
	server := httptest.NewServer(builds.Handler(testapps.React, renderedProducts))
	defer server.Close()

	all := b.renderers(browser)
	for round := range b.runs {
		log.Printf("rendering, round %d", round+1)
		for i := range all {
			if r := &all[i]; r.args != nil {
				if err := b.renderOnce(r, server.URL); err != nil {
					return err
				}
			}
		}
	}

	var rows [][]string
	crawlee := all[len(all)-1]
	for _, r := range all {
		switch {
		case r.args == nil:
			rows = append(rows, []string{r.name, "skipped: not installed"})
		case r.name == crawleeName || crawlee.args == nil:
			rows = append(rows, []string{r.name, r.rate.String(), "", plain.Number(len(r.rate))})
		default:
			ratio := r.rate.over(crawlee.rate)
			rows = append(rows, []string{r.name, r.rate.String(), ratio.String(), plain.Number(len(r.rate))})
			b.atLeast("Rendering by "+r.name+", against "+crawleeName, ratio, 3, " ×")
		}
	}
	printTable(fmt.Sprintf("Render: one core, %s tabs, %d pages, %s", renderTabs, renderedProducts, filepath.Base(browser)),
		[]string{"Crawler", "Pages a second", "× as fast as Crawlee", "Runs"}, rows)
	return nil
}

func (b *bench) renderOnce(r *renderer, origin string) error {
	dir, err := os.MkdirTemp(b.dir, "render-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	used, err := b.measure(job{args: append(slices.Clone(r.args), origin), dir: dir, limit: 5 * time.Minute})
	if err != nil {
		return err
	}
	whole, err := r.whole(dir)
	if err != nil {
		return fmt.Errorf("%s: %w", r.name, err)
	} else if whole < renderedProducts {
		return fmt.Errorf("%s rendered only %d of %d pages whole", r.name, whole, renderedProducts)
	}
	r.rate = append(r.rate, renderedProducts/used.Wall.Seconds())
	return nil
}
