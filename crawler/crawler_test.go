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

func fast(t *testing.T, site *Server) crawler.Config {
	return crawler.Config{Seeds: []string{site.URL}, Store: filepath.Join(t.TempDir(), "a.db"), Limits: fetch.Limits{Rate: fetch.Unlimited}}
}

func mustCrawl(t *testing.T, cfg crawler.Config) crawler.Summary {
	t.Helper()
	summary, err := crawler.Crawl(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func open(t *testing.T, source crawler.Source) *crawler.Audit {
	t.Helper()
	audit, err := crawler.Open(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { audit.Close() })
	return audit
}

func TestOnlyDepthLimitCanBeZero(t *testing.T) {
	site := Start(t, Routes{"/": Redirect("/en"), "/en": Links("/a"), "/a": Links("/b"), "/b": Links()})
	cfg := fast(t, site)
	cfg.DepthLimit, cfg.MaxDepth = new(0), 5
	if summary := mustCrawl(t, cfg); summary.Fetched != 2 || summary.Complete || site.Count("/a") > 0 {
		t.Errorf("%+v, after %q", summary, site.Targets())
	}
	cfg.DepthLimit, cfg.MaxDepth = nil, 0
	if summary := mustCrawl(t, cfg); summary.Fetched != 4 || !summary.Complete {
		t.Errorf("with no limit: %+v", summary)
	}
}

func TestProgressTellsOfAWaitAndEndsWithTheLastCounts(t *testing.T) {
	t.Parallel()
	cfg := fast(t, Start(t, Routes{"/": Links("/a"), "/a": InTurn(Answer(429, "", "Retry-After: 2"), Links())}))
	var seen []crawler.Progress
	cfg.OnProgress = func(p crawler.Progress) { seen = append(seen, p) }
	mustCrawl(t, cfg)
	waited := slices.ContainsFunc(seen, func(p crawler.Progress) bool {
		return p.Queued > 0 && len(p.Waiting) == 1 && p.Waiting[0].Host == "127.0.0.1" && p.Waiting[0].Reason != ""
	})
	if last := seen[len(seen)-1]; !waited || last.Fetched != 2 || last.Queued != 0 {
		t.Errorf("%+v", seen)
	}
}

func TestANameARunAndAnAgentCanBeChosen(t *testing.T) {
	site := Start(t, Routes{"/robots.txt": Text("User-agent: GPTBot", "Disallow: /a"), "/": Links("/a"), "/a": HTML("<title>Old</title><h1>Hi</h1>")})
	cfg := fast(t, site)
	cfg.Name = "shop"
	mustCrawl(t, cfg)
	site.Set("/a", HTML("<title>New</title>", "X-Robots-Tag: noindex"))
	mustCrawl(t, cfg)
	mustCrawl(t, crawler.Config{Seeds: []string{Start(t, Routes{"/": Links()}).URL}, Store: cfg.Store, Name: "blog", Limits: cfg.Limits})

	for source, want := range map[crawler.Source]string{
		{}:                         "run 2: New, allowed yes by line 0, indexable no",
		{Run: crawler.PreviousRun}: "run 1: Old, allowed yes by line 0, indexable yes",
		{Run: 1, Agent: "GPTBot"}:  "run 1: Old, allowed no by line 2, indexable unknown",
	} {
		source.Store, source.Name = cfg.Store, "shop"
		audit, got := open(t, source), ""
		for p, err := range audit.Pages() {
			if err == nil && p.URL == site.URL+"/a" {
				got = fmt.Sprintf("run %d: %s, allowed %s by line %d, indexable %s", audit.Run, p.Title, p.Allowed, p.Line, p.Indexable)
			}
		}
		if got != want {
			t.Errorf("%+v: %s", source, got)
		}
	}
	var titles []string
	for p, err := range crawler.PagesOf(t.Context(), crawler.Source{Store: cfg.Store, Name: "shop", Run: 1}) {
		titles = append(titles, fmt.Sprint(p.Title, err))
	}
	if !slices.Equal(titles, []string{"<nil>", "Old<nil>"}) {
		t.Errorf("titles: %q", titles)
	}
	if _, err := crawler.Open(t.Context(), crawler.Source{Store: cfg.Store}); err == nil || !strings.Contains(err.Error(), `with Source.Name: "blog" "shop"`) {
		t.Errorf("with no name: %v", err)
	}
}

func TestAPartialRunSaysWhatItCannotTell(t *testing.T) {
	cfg := fast(t, Start(t, Routes{"/": Links("/a", "/b"), "/a": Links(), "/b": Links()}))
	cfg.MaxPages = 2
	mustCrawl(t, cfg)
	audit := open(t, crawler.Source{Store: cfg.Store})
	if audit.Status != crawler.Partial || len(audit.Notices) == 0 || audit.Sought("orphan") == nil || audit.Sought("no-such-code") == nil {
		t.Errorf("%s, %q, %v", audit.Status, audit.Notices, audit.Sought("orphan"))
	}
	links := 0
	for _, err := range audit.Links() {
		if err == nil {
			links++
		}
		break
	}
	for _, err := range audit.Links() {
		if err == nil {
			links++
		}
	}
	if links != 3 {
		t.Errorf("a loop that ended early and a whole one gave %d links", links)
	}
}

func TestErrorsNameFieldsAndNoPassword(t *testing.T) {
	site := Start(t, Routes{"/": Links("/a"), "/a": Links()})
	stored := fast(t, site)
	stored.MaxPages = 1
	mustCrawl(t, stored)
	for want, spoil := range map[string]func(*crawler.Config){
		`Config.Exclude "x" would match nothing`:     func(c *crawler.Config) { c.Exclude = []string{"x"} },
		"Config.DepthLimit cannot be negative":       func(c *crawler.Config) { c.DepthLimit = new(-1) },
		"another Config.Store or Config.Name":        func(c *crawler.Config) { c.Seeds = []string{site.URL + "/a"} },
		"another Config.DropParams, Config.External": func(c *crawler.Config) { c.Resume, c.External, c.DropParams = true, true, []string{"a"} },
		`Config.Sitemaps "ftp://a.test"`:             func(c *crawler.Config) { c.Sitemaps = []string{"ftp://me:SECRET@a.test"} },
		`seed "http://a.test:x"`:                     func(c *crawler.Config) { c.Seeds = []string{"http://me:SECRET@a.test:x"} },
		"a file's path, not a URL":                   func(c *crawler.Config) { c.Store = "postgres://me:SECRET@a.test/db" },
	} {
		cfg := stored
		spoil(&cfg)
		_, err := crawler.Crawl(t.Context(), cfg)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "--") || strings.Contains(text, "SECRET") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
