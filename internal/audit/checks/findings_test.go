package checks_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	. "github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// scenario is a site and all the findings that Googlebot's view of it has.
type scenario struct {
	name   string
	routes Routes
	Setup  Setup
	want   []string
}

func runScenarios(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			Expect(t, checks.Findings(As(Crawl(t, s.routes, s.Setup), "Googlebot")), Home, s.want...)
		})
	}
}

func TestAccessFindings(t *testing.T) {
	runScenarios(t, []scenario{
		{name: "one line is one finding", routes: Routes{
			"/robots.txt": Text("User-agent: *", "Disallow: /x/"), "/": Doc("/x/a", "/x/b", "/x/c"),
		}, want: []string{"info blocked-page /x/a ×3 | line 2 (Disallow: /x/) | linked from /; likewise /x/b, /x/c"}},
		{name: "a blocked start page is the one cause, and makes no orphans", routes: Routes{
			"/robots.txt": Text("User-agent: Googlebot", "Disallow: /$"), "/": Doc("/a"), "/a": Doc(), "/sitemap.xml": URLSet("/a"),
		}, want: []string{"error blocked-page / | a seed"}},
		{name: "a noindex for another agent is not hidden", routes: Routes{
			"/robots.txt": Text("User-agent: Googlebot", "Disallow: /x/"), "/": Doc("/x/a", "/x/b"),
			"/x/a": Doc(Noindex), "/x/b": Doc(`<meta name="bingbot" content="noindex">`),
		}, want: []string{"info blocked-page /x/a ×2", "warning hidden-noindex /x/a | line 2"}},
		{name: "assets", routes: Routes{
			"a.test/robots.txt": Text("User-agent: *", "Disallow: /inc/"), "ads.example/robots.txt": Text("User-agent: *", "Disallow: /"),
			"/": Doc(`<link rel=stylesheet href=/inc/a><script src=http://ads.example/t.js></script><link rel=icon href=/inc/i.png>`),
		}, want: []string{"warning blocked-asset /inc/a | a style needed by /", "info blocked-asset http://ads.example/t.js | ads.example/robots.txt line 2"}},
		{name: "the assets of a blocked page are not needed", routes: Routes{
			"/robots.txt": Text("User-agent: Googlebot", "Disallow: /x/"), "/": Doc("/x/a"), "/x/a": Doc(`<link rel=stylesheet href=/x/s>`),
		}, want: []string{"info blocked-page /x/a"}},
		{name: "whose robots.txt is unreachable decides how much it matters", routes: Routes{
			"cdn.a.test/robots.txt": Answer(503, ""), "ads.example/robots.txt": Answer(503, ""),
			"/": Doc(`<script src=http://cdn.a.test/a.js></script><script src=http://ads.example/t.js></script>`),
		}, want: []string{"warning robots-unreachable http://cdn.a.test/robots.txt | 503 | loaded by /", "info robots-unreachable http://ads.example/robots.txt"}},
		{name: "the seed's own", routes: Routes{"/robots.txt": Answer(500, "")}, want: []string{"error robots-unreachable /robots.txt | 500"}},
		{name: "twins share one lint", routes: Routes{
			"/robots.txt": Text("User-agent: *", "Noindex: /x"), "a.test/": Doc("http://www.a.test/old"), "www.a.test/old": Redirect(Home + "/"),
		}, want: []string{"warning unsupported-directive /robots.txt | line 2"}},
	})
}

func TestResponseFindings(t *testing.T) {
	sections, reviews := Numbered("/p%d/", 12), Routes{}
	for _, path := range sections {
		reviews[path] = HTML("<title>" + path + `</title><a href="reviews">x</a>`)
	}
	reviews["/"] = Doc(sections...)
	chain := Routes{"/": Doc("/r0"), "/r11": Doc()}
	for i := range 11 {
		chain[fmt.Sprint("/r", i)] = Redirect(fmt.Sprint("/r", i+1))
	}
	runScenarios(t, []scenario{
		{name: "a footer link", routes: Routes{"/": Doc("/a", "/b", "/gone"), "/a": Doc("/gone", "/gone"), "/b": Doc("/gone")},
			want: []string{"error broken-link /gone | 404 | linked from / and 2 other pages"}},
		{name: "a relative link in a template", routes: reviews, want: []string{"error broken-link /p0/reviews ×12"}},
		{name: "at the end of a redirect", routes: Routes{"/": Doc("/old"), "/old": Redirect("/gone")},
			want: []string{"error broken-link /gone | a redirect from /old, which is linked from /"}},
		{name: "a redirect to nowhere", routes: Routes{"/": Doc("/a"), "/a": Answer(302, "")}, want: []string{"error broken-link /a | no Location"}},
		{name: "Cloudflare's own link", routes: Routes{"/": Doc("/a", "/cdn-cgi/l/email-protection#1a"), "/a": Doc("/cdn-cgi/l/email-protection#2b")},
			want: []string{"info broken-link /cdn-cgi/l/email-protection"}},
		{name: "a 429 that passes", routes: Routes{
			"/": Doc("/a", "/b"), "/a": InTurn(Answer(429, "", "Retry-After: 2"), Doc()), "/b": InTurn(Answer(429, ""), Doc()),
		}},
		{name: "a 429 that stays is no broken link", routes: Routes{"/": Doc("/a"), "/a": Answer(429, "")}, want: []string{"warning server-error /a | 429"}},
		{name: "no answer", routes: Routes{"/": Doc("/a"), "/a": HangUp}, want: []string{"error server-error /a | no usable answer"}},
		{name: "other sites", Setup: Within(scope.Rules{External: true}), routes: Routes{
			"a.test/": Doc("http://b.test/gone", "http://b.test/shy"), "b.test/shy": Answer(403, ""),
		}, want: []string{"warning broken-link http://b.test/gone", "info broken-link http://b.test/shy | 403"}},
		{name: "a challenge is no broken link", routes: Routes{"/": Doc("/a"), "/a": Answer(403, "", "Cf-Mitigated: challenge")},
			want: []string{"warning bot-challenge /a | Cloudflare"}},
		{name: "a loop for want of a cookie", routes: Routes{"/": Doc("/a"), "/a": Answer(302, "", "Location: /a", "Set-Cookie: seen=1")},
			want: []string{"error redirect-loop /a | cookie seen | linked from /"}},
		{name: "a way into a loop is no chain", routes: Routes{"/": Doc("/a"), "/a": Redirect("/b"), "/b": Redirect("/c"), "/c": Redirect("/b")},
			want: []string{"error redirect-loop /b ×2 | /b (301) → /c (301) → /b"}},
		{name: "an instant refresh is a hop", routes: Routes{
			"/": Doc("/a"), "/a": Redirect("/b"), "/b": HTML(`<meta http-equiv="refresh" content="0; URL='/new'">`), "/new": Doc(),
		}, want: []string{"warning redirect-chain /a | /b (refresh) → /new (200)"}},
		{name: "slides that cycle are no loop", routes: Routes{
			"/": Doc(`<meta http-equiv=refresh content="9; url=/a">`), "/a": Doc(`<meta http-equiv=refresh content="9; url=/">`),
		}},
		{name: "more hops than Googlebot follows", routes: chain, want: []string{"error redirect-chain /r0 | 11 hops"}},
		{name: "a redirect into a block", routes: Routes{"/robots.txt": Text("User-agent: *", "Disallow: /x/"), "/": Doc("/a"), "/a": Redirect("/x/b")},
			want: []string{"warning redirect-to-blocked /a | /x/b | line 2"}},
		{name: "soft 404s, and pages that only speak of them", routes: Routes{
			"/":  Doc("/a", "/b", "/c", "/how", "/status/404", "/item/404", "/hidden"),
			"/a": HTML("<title>Shop</title><h1>Oops! That page can’t be found.</h1>"), "/b": HTML("<title>404 - Shop</title>Sorry."), "/c": HTML(""),
			"/how":        HTML("<title>How to fix a page not found error</title>So."),
			"/status/404": HTML("<title>404 Not Found - HTTP</title>" + strings.Repeat("It means this. ", 300)),
			"/item/404":   HTML("<title>Product 404</title>A kettle."), "/hidden": HTML(Noindex + "<title>Not found</title>"),
		}, want: []string{"warning soft-404 /a | can’t be found", "warning soft-404 /b", "warning soft-404 /c | shows nothing"}},
		{name: "size counts after decompression, and by type", routes: Routes{
			"/": Doc("/big", "/fits", "/big.pdf"), "/big": Doc("<!--" + strings.Repeat("x", 2_200_000) + "-->"), "/fits": Doc("<!--" + strings.Repeat("x", 1_900_000) + "-->"),
			"/big.pdf": Answer(200, strings.Repeat("x", 3_000_000), "Content-Type: application/pdf", "Content-Length: 3000000"),
		}, want: []string{"warning over-fetch-limit /big | 2 MB"}},
		{name: "shells are one finding, and no duplicates", routes: Routes{
			"/": Doc("/a", "/b", "/c", "/thanks"), "/a": HTML("<div></div><script>go()</script>"), "/b": HTML("<div></div><script>go()</script>"),
			"/c": HTML("<p>Loading…</p><script>go()</script>"), "/thanks": HTML("<title>Done</title>Thank you.<script>count()</script>"),
		}, want: []string{"warning needs-javascript /a ×3"}},
	})
}

func TestSitemapFindings(t *testing.T) {
	unlisted := HTML("<title>Unlisted</title><meta name=robots content=noindex>No sitemap should list this page.")
	orphanage := func(more Routes) Routes {
		routes := Routes{"/": Doc("/a"), "/a": Doc(), "/lone": Doc(), "/sitemap.xml": URLSet("/", "/a", "/lone")}
		for key, handler := range more {
			routes[key] = handler
		}
		return routes
	}
	depth := 1
	runScenarios(t, []scenario{
		{name: "no sitemap at the usual place", routes: Routes{"/": Doc()}},
		{name: "the usual place redirects to a page", routes: Routes{"/": Doc(), "/sitemap.xml": Redirect("/")}},
		{name: "every path gives a page", routes: Routes{"/robots.txt": Text(""), "*": Doc()}},
		{name: "a named one is missing or a page", routes: Routes{
			"/robots.txt": Text("Sitemap: "+Home+"/sitemap.xml", "Sitemap: "+Home+"/map"), "/": Doc(), "/map": Doc(),
		}, want: []string{"error bad-sitemap /sitemap.xml | 404 | named by /robots.txt", "error bad-sitemap /map | a web page"}},
		{name: "a relative Sitemap line is read too", routes: Routes{
			"/robots.txt": Text("Sitemap: /a.xml", "Sitemap: "+Home+"/b.xml"), "/": Doc("/a"), "/a": Doc(), "/a.xml": URLSet("/a"), "/b.xml": URLSet("/"),
		}, want: []string{"warning relative-sitemap /robots.txt | line 1"}},
		{name: "a child redirects to its index", routes: Routes{
			"/": Doc("/post"), "/post": Doc(), "/sitemap.xml": SitemapIndex("/old.xml", "/posts.xml"), "/old.xml": Redirect("/sitemap.xml"), "/posts.xml": URLSet("/", "/post"),
		}, want: []string{"warning bad-sitemap /old.xml | redirects (301) to /sitemap.xml"}},
		{name: "bad XML loses one entry", routes: Routes{"/": Doc("/c"), "/c": Doc(), "/sitemap.xml": URLSet("/", "/caf&eacute;", "/c")},
			want: []string{"error bad-sitemap /sitemap.xml | line 4"}},
		{name: "an index in an index, and another host's URLs", routes: Routes{
			"/": Doc(), "/sitemap.xml": SitemapIndex("/inner.xml"), "/inner.xml": SitemapIndex("/p.xml"), "/p.xml": URLSet("/", "http://b.test/x"),
		}, want: []string{"warning bad-sitemap /inner.xml | inside the index", "warning bad-sitemap /p.xml | http://b.test/x"}},
		{name: "robots.txt may name a sitemap on another host", routes: Routes{
			"a.test/robots.txt": Text("Sitemap: http://b.test/s.xml"), "a.test/": Doc(), "b.test/s.xml": URLSet("/"),
		}},
		{name: "an unread sitemap may list the rest", routes: Routes{
			"/": Doc("/a"), "/a": Doc(), "/sitemap.xml": SitemapIndex("/1.xml", "/2.xml"), "/1.xml": URLSet("/"), "/2.xml": Answer(500, ""),
		}, want: []string{"error bad-sitemap /2.xml | 500"}},
		{name: "a crowd is one finding", routes: Routes{"/": Doc(), "/sitemap.xml": URLSet(append(Numbered("/gone%d", 30), "/")...)},
			want: []string{"error non-200-in-sitemap /gone0 ×30 | and 26 more"}},

		{name: "an orphan", routes: orphanage(nil), want: []string{"warning orphan /lone | no crawled page links"}},
		{name: "behind nofollow", routes: orphanage(Routes{"/a": Doc(`<meta name=googlebot content=nofollow>`, "/lone")}),
			want: []string{"warning orphan /lone | only with nofollow, as from /a"}},
		{name: "behind a page that Googlebot cannot read", routes: orphanage(Routes{
			"/robots.txt": Text("User-agent: Googlebot", "Disallow: /x/"), "/a": Doc("/x/"), "/x/": Doc("/lone"),
		}), want: []string{"warning orphan /lone | cannot read, such as /x/", "info blocked-page /x/"}},
		{name: "none at a limit", routes: orphanage(Routes{"/a": Doc("/b", "/c"), "/b": unlisted, "/c": unlisted}), Setup: Setup{Bounds: engine.Bounds{MaxPages: 3}}},
		{name: "none at a depth", routes: orphanage(Routes{"/a": Doc("/b")}), Setup: Setup{Bounds: engine.Bounds{MaxDepth: &depth}}},
		{name: "none past an excluded page", routes: orphanage(Routes{"/a": Doc("/b")}), Setup: Within(scope.Rules{Exclude: []string{"/b"}})},
		{name: "none past a page that is blocked for us alone", routes: orphanage(Routes{"/robots.txt": Text("User-agent: crawlvet", "Disallow: /a$")})},
		{name: "none past a page that failed", routes: orphanage(Routes{"/a": HangUp}), want: []string{"error server-error /a"}},
		{name: "none past a shell", routes: orphanage(Routes{"/": HTML("<script>go()</script>")}), want: []string{"warning needs-javascript /"}},
		{name: "none from a dead end below the home page", routes: orphanage(nil), Setup: Setup{Seed: Home + "/a"}},
	})
}

func TestIndexingFindings(t *testing.T) {
	pair := Alternate("en", "/") + Alternate("de", "/de")
	same := HTML("<title>Same</title>The same text.")
	inSitemap := `<xhtml:link rel="alternate" hreflang="en" href="` + Home + `/"/><xhtml:link rel="alternate" hreflang="de" href="` + Home + `/de"/>`
	calendar := func(w http.ResponseWriter, r *http.Request) {
		var year int
		if _, err := fmt.Sscanf(r.URL.RawQuery, "year=%d", &year); err != nil {
			http.NotFound(w, r)
			return
		}
		Doc(fmt.Sprint("/cal?year=", year+1), fmt.Sprint("/cal?year=", year-1))(w, r)
	}
	runScenarios(t, []scenario{
		{name: "canonicals", routes: Routes{
			"/robots.txt": Text("User-agent: *", "Disallow: /x/"), "/": Doc(Numbered("/%d", 9)...),
			"/0": Doc(Canonical("/x/a")), "/1": Doc(Canonical("/gone")), "/2": Doc(Canonical("/gone")), "/3": Doc(Canonical("/moved")), "/moved": Redirect("/"),
			"/4": Doc(Canonical("/hidden")), "/hidden": Doc(Noindex), "/5": Doc(Canonical("/6")), "/6": Doc(Canonical("/")),
			"/7": WithHeader("Link: <"+Home+`/>; rel="canonical"`, Doc(Canonical("/7"))), "/8": Doc("<img src=/i>" + Canonical("/")),
		}, want: []string{
			"error bad-canonical /0 | blocked | line 2", "error bad-canonical /1 ×2 | 404", "warning bad-canonical /3 | redirects", "error bad-canonical /4 | noindex",
			"warning bad-canonical /5 | its canonical is /", "error bad-canonical /7 | several", "warning bad-canonical /8 | after the head",
		}},
		{name: "a canonical that is no web URL", routes: Routes{"/": Doc(`<link rel=canonical href="file:///srv/index.html">`)},
			want: []string{"warning bad-canonical / | file:///srv/index.html"}},
		{name: "one canonical said twice", routes: Routes{"/": WithHeader("Link: <"+Home+`/>; rel="canonical"`, Doc(Canonical("/")))}},
		{name: "an exception for one agent is no conflict", routes: Routes{"/": Doc("/a"), "/a": Doc(`<meta name=robots content=index><meta name=googlebot content=noindex>`)}},
		{name: "sound hreflang with one text", routes: Routes{
			"/": HTML("<title>T</title>" + pair + "Text."), "/de": HTML("<title>T</title>" + pair + "Text."),
		}},
		{name: "the return link is in the sitemap", routes: Routes{
			"/": Doc(pair), "/de": Doc(), "/sitemap.xml": XML("urlset", Locs("url", []string{"/"})+"<url><loc>"+Home+"/de</loc>"+inSitemap+"</url>"),
		}},
		{name: "hreflang faults", routes: Routes{
			"/":   Doc(Alternate("en-UK", "/"), Alternate("de", "/de"), Alternate("fr", "/gone"), Alternate("x-default", "/pick"), "/self", "/rel"),
			"/de": Doc(), "/pick": Redirect("/de"), "/self": Doc(Alternate("zh-Hant-TW", "/rel")),
			"/rel": Doc(`<link rel=alternate hreflang=zh-Hant-TW href=/rel>`, Alternate("es-MX", "/self")),
		}, want: []string{
			"warning hreflang / | GB", "warning hreflang / | /de, which has no return link", "warning hreflang / | /gone, but it answers 404",
			"warning hreflang /self | itself", "warning hreflang /rel | full URL",
		}},
		{name: "copies that are not indexable do not count", routes: Routes{
			"/": Doc("/a", "/a?x", "/b", "/c"), "/a": same, "/a?x": same,
			"/b": WithHeader("X-Robots-Tag: noindex", same), "/c": WithHeader("Link: <"+Home+`/a>; rel="canonical"`, same),
		}, want: []string{"warning duplicate-content /a?x | as /a"}},
		{name: "a frame needs no title, nor a PDF", routes: Routes{
			"/": Doc("<iframe src=/f></iframe>", "/a.pdf"), "/f": HTML("Text."), "/a.pdf": Answer(200, "%PDF", "Content-Type: application/pdf"),
		}},
		{name: "relative links that double", routes: Routes{
			"/": Doc("/event/1/"), "/robots.txt": Text(""), "/sitemap.xml": Answer(404, ""),
			"*": func(w http.ResponseWriter, r *http.Request) {
				HTML("<title>Event</title>"+r.URL.Path+`<a href="www.example.org/">a</a><a href="www.example.net/">b</a>`)(w, r)
			},
		}, want: []string{"warning trap /event/1/ ×30 | start at /event/1/"}},
		{name: "a calendar", routes: Routes{"/": Doc("/cal?year=2000"), "*": calendar}, want: []string{"warning trap /cal?year=2000 ×2 | calendar"}},
	})
}

func TestASeedThatYieldsNoPageIsAnError(t *testing.T) {
	const signOn = "http://sso.example/login"
	away := Routes{"a.test/": Redirect(signOn), "sso.example/login": Doc()}
	runScenarios(t, []scenario{
		{name: "401", routes: Routes{"/": Answer(401, "")}, want: []string{"error broken-link / | the seed / answers 401"}},
		{name: "403 after a redirect", routes: Routes{"/": Redirect("/in"), "/in": Answer(403, "")},
			want: []string{"error broken-link /in | the seed / redirects to /in, which answers 403"}},
		{name: "404", routes: Routes{"/a": Doc()}, want: []string{"error broken-link / | the seed / answers 404"}},
		{name: "429", routes: Routes{"/": Answer(429, "")}, want: []string{"error server-error / | the seed | 429"}},
		{name: "500", routes: Routes{"/": Answer(500, "")}, want: []string{"error server-error / | the seed / answers 500"}},
		{name: "no answer", routes: Routes{"/": HangUp}, want: []string{"error server-error / | the seed / gave no usable answer"}},
		{name: "204", routes: Routes{"/": Answer(204, "")}, want: []string{"error no-start-page / | 204"}},
		{name: "a white screen", routes: Routes{"/": HTML("")}, want: []string{"error no-start-page / | answers 200 but shows nothing"}},
		{name: "served as text", routes: Routes{"/": Text("<title>A</title><a href=/a>a</a>")}, want: []string{"error no-start-page / | text/plain, not as HTML"}},
		{name: "served as bytes", routes: Routes{"/": Answer(200, "<title>A</title>", "Content-Type: application/octet-stream")},
			want: []string{"error no-start-page / | application/octet-stream"}},
		{name: "a file is none", Setup: Setup{Seed: Home + "/a.txt"}, routes: Routes{"/a.txt": Text("a")}},
		{name: "a PDF is none", routes: Routes{"/": Answer(200, "%PDF", "Content-Type: application/pdf")}},
		{name: "a bot check", routes: Routes{"/": Answer(403, "", "Cf-Mitigated: challenge")}, want: []string{"error bot-challenge / | Cloudflare"}},
		{name: "single sign-on", routes: away, want: []string{"error no-start-page / | " + signOn + ", which is on another site"}},
		{name: "single sign-on, fetched", routes: away, Setup: Within(scope.Rules{External: true}), want: []string{"error no-start-page / | another site"}},
		{name: "blocked for us alone", routes: Routes{"/robots.txt": Text("User-agent: crawlvet", "Disallow: /"), "/": Doc()},
			want: []string{"error no-start-page / | forbade it to crawlvet"}},
		{name: "a loop is one finding", routes: Routes{"/": Redirect("/")}, want: []string{"error redirect-loop /"}},
		{name: "a redirect to a page is none", routes: Routes{"/": Redirect("/en/"), "/en/": Doc()}},
	})
}

func TestOneOddLinkIsNoSeries(t *testing.T) {
	runScenarios(t, []scenario{
		{name: "from the start page", routes: Routes{"/": Doc("/b/b/b/b/")}, want: []string{"info trap /b/b/b/b/ | no series | linked from /"}},
		{name: "from a numbered page, whose own faults stay", routes: Routes{"/": Doc("/p/1"), "/p/1": Doc("/p/2"), "/p/2": HTML(`Two <a href=/b/b/b/b/>b</a>`)},
			want: []string{"info trap /b/b/b/b/", "warning missing-title /p/2"}},
		{name: "but a prefix that grows is", routes: Routes{
			"/": Doc("/en/x"), "/en/x": Doc("/en/en/x"), "/en/en/x": Doc("/en/en/en/x"), "/en/en/en/x": Doc("/en/en/en/en/x"),
		}, want: []string{"warning trap / | without end"}},
	})
}
