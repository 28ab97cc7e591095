package checks_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	. "github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// expectOf needs exactly these findings of one code, and returns them.
func expectOf(t *testing.T, v *audit.View, code checks.Code, want ...string) []checks.Finding {
	t.Helper()
	findings := slices.DeleteFunc(checks.Findings(v), func(f checks.Finding) bool { return f.Code != code })
	if len(want) == 0 && len(findings) > 0 {
		t.Errorf("unexpected: %s | %s", code, findings[0].Evidence)
	}
	Expect(t, findings, Home, want...)
	return findings
}

func TestAdviceIsOneFindingOnIndexablePages(t *testing.T) {
	t.Parallel()
	v := Google(t, Routes{
		"/": Doc("/a", "/hidden", "/copy", "/logo", "/wide"), "/a": Doc(), "/hidden": Doc(Noindex), "/copy": Doc(Canonical("/a")),
		"/logo": HTML(`<html lang=en_US><title>Our own logo</title><h1><img src=/l.png alt=Shop></h1>`),
		"/wide": HTML(`<html lang=ja><meta charset=utf-8><title>東京の天気予報</title><meta name=description content=d>晴れ`),
	})
	expectOf(t, v, "missing-description", "info missing-description / ×3")
	expectOf(t, v, "missing-h1", "info missing-h1 /wide")
	expectOf(t, v, "title-length", "info title-length / ×2 | 6 characters")
	expectOf(t, v, "missing-language", "info missing-language / ×2", `info missing-language /logo | "en_US"`)
}

func TestBrokenFragments(t *testing.T) {
	t.Parallel()
	v := Google(t, Routes{
		"/":           Doc("/a#here", "/a#gone", "/moved#x", "/file#page", "/missing#x", "/private#x", "/sub/b", "/dir#gone"),
		"/a":          HTML(`<h2 id=here>A</h2><a href=#own>x</a>`),
		"/sub/b":      HTML(`<base href="/a"><a href=#here>x</a>`),
		"/moved":      Redirect("/a#here"),
		"/dir":        Redirect("/dir/"),
		"/dir/":       Doc(),
		"/file":       Answer(200, "%PDF", "Content-Type: application/pdf"),
		"/robots.txt": Text("User-agent: *", "Disallow: /private"),
	})
	expectOf(t, v, "broken-fragment", "info broken-fragment / | links to /a#gone, /dir/#gone, but", "info broken-fragment /a | links to #own, but")
}

func TestUncrawlableLinks(t *testing.T) {
	t.Parallel()
	v := Google(t, Routes{
		"/": HTML(`<a href=/a>A</a><a href=/b>B</a><b onclick="location='/a'">A</b><b onclick="location='/cart'">Cart</b>
			<b onclick="window.open('http://other.test/share')">Share</b>`),
		"/a": HTML(`<b onclick="location='lost'">Lost</b>`), "/b": HTML(`<a href="#/shoes">Shoes</a>`),
		"/robots.txt": Text("User-agent: *", "Disallow: /cart"),
	})
	expectOf(t, v, "uncrawlable-link", "info uncrawlable-link / | /a by an onclick", "warning uncrawlable-link /a | no link", "warning uncrawlable-link /b | #/shoes")
}

func TestStagingHosts(t *testing.T) {
	t.Parallel()
	v := Google(t, Routes{
		"/":  Doc("/a", "http://localhost:3000/x", "http://dev.a.test/", "http://staging.other.test/", "http://backstage.a.test/"),
		"/a": Doc(`<link rel=canonical href="http://shop-staging2.a.test/a">`),
	})
	expectOf(t, v, "link-to-staging", "warning link-to-staging / | localhost:3000/x", "warning link-to-staging /a | canonical")
}

func TestPagination(t *testing.T) {
	t.Parallel()
	v := Google(t, Routes{
		"/":      Doc("/blog/", "/blog/page/2/", "/blog/page/1/", "/shop?c=1&page=2", "/feed", `<link rel=next href=/blog/>`),
		"/blog/": Doc(), "/blog/page/1/": Doc(Canonical("/blog/")), "/blog/page/2/": Doc(Canonical("/blog/")),
		"/shop?c=1&page=2": Doc(Canonical("/blog/")), "/feed": Doc(`<link rel=next href="?page=2">`),
	})
	expectOf(t, v, "pagination", "info pagination /blog/page/2/ | the first, /blog/", "info pagination /feed | /feed?page=2")
}

func TestTwinsAndTheirCanonicals(t *testing.T) {
	t.Parallel()
	same := func(title, head string) Routes {
		page := HTML("<title>" + title + "</title>" + head + "<p>All about " + title)
		return Routes{"/" + title: page, "/" + title + "/": page, "/" + strings.ToUpper(title): page}
	}
	routes := Routes{"/": Doc("/a", "/a/", "/A", "http://www.a.test/a", "/b", "/b/", "/c", "/C"), "/c": Doc(), "/C": Doc()}
	maps.Copy(routes, same("a", ""))
	maps.Copy(routes, same("b", Canonical("/b")))
	v := Google(t, routes)
	expectOf(t, v, "url-twins", "info url-twins /a | letter case", "info url-twins /a/ | last slash", "info url-twins http://www.a.test/a | www")
	expectOf(t, v, "missing-canonical", "info missing-canonical /A")
}

func TestNearDuplicatesLeaveOutMenus(t *testing.T) {
	t.Parallel()
	words := func(stem string, n int) string { return strings.Join(Numbered(stem+"%d", n), " ") }
	page := func(own string) http.HandlerFunc {
		return HTML("<div class=sidebar>" + words("menu", 900) + "</div><p>" + own + "<footer>" + words("legal", 900) + "</footer>")
	}
	v := Google(t, Routes{
		"/": Doc("/a", "/b", "/c", "/d"), "/a": page(words("a", 100)), "/b": page("In Leeds " + words("a", 100)),
		"/c": page(words("c", 60)), "/d": page(words("d", 60)),
	})
	expectOf(t, v, "near-duplicate", "info near-duplicate /b | that of /a")
}

func TestCrawlWaste(t *testing.T) {
	t.Parallel()
	site := func(signIn http.HandlerFunc) *audit.View {
		routes := Routes{"/": Doc(Numbered("/post%d", 12)...), "/help": Doc()}
		for i, path := range Numbered("/post%d", 12) {
			login := fmt.Sprintf("/login?back=%d", i)
			routes[path], routes[login] = Doc(login), signIn
		}
		return Google(t, routes)
	}
	const want = "info crawl-waste /login?back=0 ×12 | match /login? | noindex: 12"
	if found := expectOf(t, site(Doc(Noindex)), "crawl-waste", want); len(found) == 1 &&
		(!strings.Contains(found[0].Fix, "Disallow: /login? ") || !strings.Contains(found[0].Fix, "hide the noindex")) {
		t.Errorf("the fix is %q", found[0].Fix)
	}
	if found := expectOf(t, site(Doc(Noindex, "/help")), "crawl-waste", want); len(found) == 1 &&
		(strings.Contains(found[0].Fix, "Disallow") || !strings.Contains(found[0].Fix, "/help")) {
		t.Errorf("a rule that cuts off /help gives %q", found[0].Fix)
	}
	oneIsIndexable := func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "back=3" {
			w.Header().Set("X-Robots-Tag", "noindex")
		}
		Doc()(w, r)
	}
	expectOf(t, site(oneIsIndexable), "crawl-waste")
}

func TestAssetsOfStyleSheets(t *testing.T) {
	t.Parallel()
	sheet := func(css string) http.HandlerFunc { return Answer(200, css, "Content-Type: text/css") }
	routes := Routes{
		"/":                  Doc(`<link rel=stylesheet href=http://cdn.test/css/a.css><link rel=stylesheet href=/loop/a.css><video src=/v.mp4></video>`),
		"cdn.test/css/a.css": sheet(`@import "http://a.test/b.css";`),
		"/b.css":             sheet(`@font-face { src: url(f.woff2) }`),
		"/f.woff2":           Answer(404, ""), "/v.mp4": Answer(404, ""), "/robots.txt": Text(), "/sitemap.xml": Answer(404, ""),
		"*": sheet(`@import "again/a.css";`),
	}
	v := As(Crawl(t, routes, Within(scope.Rules{Assets: true})), "Googlebot")
	Expect(t, checks.Findings(v), Home, "error broken-link /f.woff2 | loaded by /b.css", "error broken-link /v.mp4 | loaded by /")
	if len(v.Pages) > 20 || Google(t, routes).Find(Home+"/v.mp4") != nil {
		t.Errorf("%d URLs with assets, or a video without", len(v.Pages))
	}
}
