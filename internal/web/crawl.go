package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/output/report"
	"github.com/crawlvet/crawlvet/robots"
)

// keptReports is few, since each has a row for every URL.
const keptReports = 3

// LoadCrawl reads a crawl as it is now. With newest, it reads one that is still
// running even while the one before is whole.
type LoadCrawl func(ctx context.Context, newest bool) (*audit.Crawl, error)

// Crawls is the stored crawl that the page browses.
type Crawls struct {
	load    LoadCrawl
	reports *lru.Cache[string, *report.Report] // by id

	mu     sync.Mutex // one report is worked out at a time
	crawl  *audit.Crawl
	newest bool
}

// OpenCrawls reads the crawl at once, so that a wrong store is an error at the start.
func OpenCrawls(ctx context.Context, load LoadCrawl) (*Crawls, error) {
	crawl, err := load(ctx, false)
	reports, _ := lru.New[string, *report.Report](keptReports) // fails only for a size below 1
	return &Crawls{load: load, reports: reports, crawl: crawl}, err
}

// reread reads the crawl as it is now.
func (c *Crawls) reread(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	crawl, err := c.load(ctx, c.newest)
	if err == nil {
		c.crawl = crawl
	}
	return err
}

// start returns the site's robots.txt, which is nil if it is not known, and
// one of its paths for each line that decides some.
func (c *Crawls) start() (doc *Document, urls string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	home := c.crawl.Home()
	if home.Robots == nil || home.Robots.File == nil {
		return nil, ""
	}
	doc, _ = NewDocument("From the crawl of "+home.Name, home.Robots.Copy.Body) // fails only for an override that no editor could hold
	if doc == nil {
		return nil, ""
	}
	doc.Origin = home.Name
	const most = 20
	rules, seen := home.Robots.File.For(robots.LookupAgent(defaultAgent)), map[int]bool{}
	for i := 0; i < len(c.crawl.URLs) && len(seen) < most; i++ {
		if u := &c.crawl.URLs[i]; u.Origin == home {
			if line := rules.Decide(u.Target()).Line; !seen[line] {
				seen[line], urls = true, urls+u.Target()+"\n"
			}
		}
	}
	return doc, urls
}

type crawlRequest struct {
	Agent  string  `json:"agent"`
	Draft  *string `json:"draft"`
	Reload bool    `json:"reload"`
	Newest bool    `json:"newest"`
}

type crawlAnswer struct {
	ID   string `json:"id"`
	HTML string `json:"html"`
	// Replacing is set while a newer crawl runs beside a whole one.
	Replacing bool `json:"replacing"`
}

func (c *Crawls) show(r *http.Request, in crawlRequest) (crawlAnswer, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A crawl in progress has moved on since it was read.
	if in.Reload || in.Newest != c.newest || !c.crawl.Status.Finished() {
		crawl, err := c.load(r.Context(), in.Newest)
		if err != nil {
			return crawlAnswer{}, err
		}
		c.crawl, c.newest = crawl, in.Newest
		c.reports.Purge() // they would keep the old crawl in memory
	}
	var draft *audit.Draft
	if in.Draft != nil {
		draft = &audit.Draft{Name: "draft.txt", File: robots.Parse([]byte(*in.Draft))}
	}
	shown := report.New(c.crawl.View(robots.LookupAgent(cmp.Or(strings.TrimSpace(in.Agent), defaultAgent)), draft))
	var html strings.Builder
	err := shown.WriteBody(&html)
	id := rand.Text()
	c.reports.Add(id, shown)
	return crawlAnswer{id, html.String(), c.crawl.Newer != nil || in.Newest}, err
}

var errReportGone = errors.New("the server no longer holds this view of the crawl: press Refresh")

type rowsRequest struct {
	report.Query
	ID string `json:"id"`
}

func (c *Crawls) rows(_ *http.Request, in rowsRequest) (report.Page, error) {
	shown, kept := c.reports.Get(in.ID)
	if !kept {
		return report.Page{}, errReportGone
	}
	return shown.Rows(in.Query)
}

func (c *Crawls) download(w http.ResponseWriter, r *http.Request) {
	shown, kept := c.reports.Get(r.PathValue("id"))
	if !kept {
		http.Error(w, errReportGone.Error(), http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="report.html"`)
	_ = shown.WriteFile(w) // fails only when the page has gone
}
