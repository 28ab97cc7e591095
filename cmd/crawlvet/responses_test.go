package main

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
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
	run(t, dir, "export", "findings", "--db", "s.db", "--format", "jsonl").expect(t, 0, "Exempt /robots.txt from the bot check")
	if site.Count("/") > 0 {
		t.Error("a page was fetched with the rules unknown")
	}
}

// oddAnswer sends a body with one more line in its head, which may be malformed.
func oddAnswer(line, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n%s\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", line, len(body), body)
	}
}

func TestMalformedSiteIsCrawledWithOneFindingForEachDefect(t *testing.T) {
	t.Parallel()
	const text = "<p>Enough words to make this a page of its own: "
	site, dir := testserver.Start(t, testserver.Routes{
		"/robots.txt":         oddAnswer("Transfer-Encoding: chunked", "User-agent: *\nDisallow: /closed/\n"),
		"/sitemap.xml":        oddAnswer("Content-Length: none", `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"></urlset>`),
		"/":                   oddAnswer("oops", titled("Home", text+"<a href=/a>a</a><a href=/closed/1>b</a>")),
		"/a":                  oddAnswer("oops", "<head><style>"+strings.Repeat(" ", 2000)+"</style><meta charset=cp1251>"+titled("A", text+"<a href=/\xec\xe8\xf0>c</a>")),
		"/%D0%BC%D0%B8%D1%80": testserver.HTML(titled("World", text+"world")),
	}), t.TempDir()
	crawlInto(t, dir, "s.db", site).expect(t, 0)
	var got []string
	for _, row := range run(t, dir, "export", "findings", "--db", "s.db", "--format", "jsonl").expect(t, 0).jsonRows(t) {
		if row["code"] == "malformed-response" || row["severity"] == "error" {
			got = append(got, fmt.Sprint(strings.TrimPrefix(row["url"].(string), site.URL), " ", row["evidence"]))
		}
	}
	slices.Sort(got)
	want := []string{"/ a header line", "/a the page's encoding is declared only after", "/robots.txt in robots.txt, Transfer-Encoding", "/sitemap.xml Content-Length"}
	if !slices.EqualFunc(got, want, strings.HasPrefix) || site.Count("/closed/1") > 0 {
		t.Errorf("the findings are\n%s\nand the site received %q", strings.Join(got, "\n"), site.Targets())
	}
}

func TestOldTLSIsNotBlamedOnRobotsTxt(t *testing.T) {
	t.Parallel()
	site, dir := httptest.NewUnstartedServer(http.NotFoundHandler()), t.TempDir()
	site.TLS, site.Config.ErrorLog = &tls.Config{MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS10}, log.New(io.Discard, "", 0)
	site.StartTLS()
	defer site.Close()
	run(t, dir, "crawl", site.URL, "--db", "s.db").expect(t, 3, "only TLS 1.0 or 1.1")
	run(t, dir, "export", "findings", "--db", "s.db", "--format", "jsonl").expect(t, 0, `"fix":"Turn on TLS 1.2 or 1.3`)
}
