package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func TestCrawlSendsNoSpellingOfABlockedURL(t *testing.T) {
	t.Parallel()
	site := testserver.Start(t, testserver.Routes{
		"/robots.txt": testserver.Text("User-agent: *", "Disallow: /jeans?brand=Levi's", `Disallow: /docs\old`,
			"Disallow: /*?filter[", "Disallow: /*?f%5B", "Disallow: /wiki/Special:", "Disallow: /@"),
		"/": testserver.HTML(`<a href="/jeans?brand=Levi's">a</a><a href="/docs\old">b</a><a href="/?filter%5Bc%5D=1">c</a>
			<a href="/?f[0]=1">d</a><a href="/wiki/Special%3ASearch">e</a><a href="/%40me">f</a><a href="/open">g</a>`),
		"/open": testserver.HTML("open"),
	})
	crawlInto(t, t.TempDir(), "s.db", site).expect(t, 0)
	if got := site.Targets(); !slices.Equal(slices.Sorted(slices.Values(got)), []string{"/", "/open", "/robots.txt", "/sitemap.xml"}) {
		t.Errorf("the site received %q", got)
	}

	site.Forget()
	crawlInto(t, t.TempDir(), "s.db", site, "--obey", "Googlebot").expect(t, 0)
	if got := strings.Join(site.Targets(), " "); strings.Contains(got, "jeans") || strings.Contains(got, "docs") {
		t.Errorf("obeying Googlebot's rules, the site received %s", got)
	}
}

func TestBotCheckOnRobotsTxtIsUnknownInEveryCommand(t *testing.T) {
	t.Parallel()
	const named = "a bot check (AWS WAF) answered 202"
	site := testserver.Start(t, testserver.Routes{
		"/robots.txt": testserver.Answer(202, "", "X-Amzn-Waf-Action: challenge"),
		"/":           testserver.HTML("home"),
	})
	dir := t.TempDir()
	run(t, dir, "check", site.URL+"/a").expect(t, 3, "unknown", named)
	run(t, dir, "lint", site.URL).expect(t, 3, named)
	for range 2 { // the second time from the survey's store
		run(t, dir, "survey", site.URL, "--db", "survey.db", "--format", "jsonl").expect(t, 3, `"unknown"`, named)
	}
	crawlInto(t, dir, "s.db", site, "--max-wait", "1ms").expect(t, 3, named)
	if site.Count("/") > 0 {
		t.Error("a page was fetched with the rules unknown")
	}
}
