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
	"github.com/crawlvet/crawlvet/internal/read/page"
	. "github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

const (
	script = `<script src=/app.js></script>`
	menu   = `<a href=/>Home</a> <a href=/about>About</a> <a href=/help>Help</a>`
)

// app answers every path with one body, and lists pages that its menu leaves out.
func app(body string) Routes {
	return Routes{"/robots.txt": Text(""), "/sitemap.xml": URLSet("/", "/about", "/help", "/p/1", "/p/2"), "*": HTML("<title>Shop</title>" + script + body)}
}

func TestShells(t *testing.T) {
	small := strings.Repeat("All rights are reserved. ", 20)
	for name, body := range map[string]string{
		"bare":                   `<div id=root></div>`,
		"a footer":               `<div id=root></div><footer>` + small + menu + `</footer>`,
		"a menu with a heading":  `<header><h1>Shop</h1><nav>` + menu + `</nav></header><div id=shop></div>`,
		"a footer that is a div": `<div id=app></div><div class=footer><h1>Shop</h1>` + small + menu + `</div>`,
		"a menu that is a div":   `<div>` + menu + `</div><div id=view></div>`,
		"an empty main":          `<nav>` + menu + `</nav><main></main>`,
		"Angular":                `<app-root></app-root><p>© Shop ` + menu,
		"a picture of a spinner": `<a href=#main>Skip to content</a><div id=app><img src=/spinner.gif alt=""></div>`,
		"a spinner":              `<nav>` + menu + `</nav><p>Loading…</p>`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := Google(t, app(body))
			Expect(t, checks.Findings(v), Home, "warning needs-javascript / ×5")
			if p := v.Find(Home + "/p/1"); p.Indexable != audit.NotKnown {
				t.Errorf("indexable: %s", p.Indexable)
			}
		})
	}
	hub := Routes{"/": Doc(append(Numbered("/%d", 12), "/shop")...), "/shop": HTML(script + "<div id=root></div>"), "/robots.txt": Text(""), "*": Doc(),
		"/sitemap.xml": URLSet(append(Numbered("/%d", 12), "/", "/shop", "/shop/boots")...)}
	runScenarios(t, []scenario{
		{name: "short pages with scripts are none", routes: Routes{
			"/": Doc("/contact", "/links", "/photo", "/js"), "/contact": HTML(script + `<title>C</title><h1>Contact</h1><p>Call us.</p><div id=app></div>`),
			"/links": HTML(script + `<title>L</title><nav><a href=/>Home</a></nav>`), "/photo": HTML(script + `<title>P</title><nav><a href=/>Home</a></nav><img src=/a.jpg><div id=likes></div>`),
			"/js": HTML(script + `<title>J</title>I like JavaScript.`),
		}},
		{name: "copies with a script are copies", routes: Routes{"/": Doc("/a", "/b", "/c"), "/robots.txt": Text(""), "/sitemap.xml": Answer(404, ""), "*": HTML(script + "<title>T</title><p>The same.")},
			want: []string{"warning duplicate-content /b ×2"}},
		{name: "a shell may link to what lies below it", routes: hub, want: []string{"warning needs-javascript /shop"}},
	})
}

func TestALonePageThatMayBeAShell(t *testing.T) {
	var scenarios []scenario
	for body, isShell := range map[string]bool{
		`<a href=#main>Skip to content</a><div id=app><img src=/spinner.gif alt=""></div>`: true,
		`<a href=#main>Skip to content</a><div id=shop></div>`:                             true,
		`<div id=root><img src=/a.svg alt="Loading"></div>` + menu:                         true,
		`<app-root>Wird geladen…</app-root>`:                                               true,
		`<div id=root><p>Ładowanie...</p></div>`:                                           true,
		`<a href=#main>Skip to content</a><div id=app><img src=/otter.jpg alt=""></div>`:   false,
		`<div id=app><img src=/loading.gif data-src=/otter.jpg></div>` + menu:              false,
		`<div id=top><img src=/logo.png></div>` + menu:                                     false,
		`<div id=note>Coming soon…</div>`:                                                  false,
		`<div id=root>We open in May.</div>`:                                               false,
		`<p>Skip to my Lou</p><div id=likes></div>`:                                        false,
	} {
		s := scenario{name: body, routes: Routes{"/": HTML("<title>Shop</title>" + script + body), "/about": Doc(), "/help": Doc()}}
		if isShell {
			s.want = []string{"warning needs-javascript /"}
		}
		scenarios = append(scenarios, s)
	}
	runScenarios(t, scenarios)
}

func TestACrawlOfFormat1IsJudgedByWhatItHas(t *testing.T) {
	t.Parallel()
	events := HTML(script + `<title>Events</title><h1>Events</h1><p>Find us at the market. <a href=/>Home</a>`)
	site := Start(t, Routes{"/": Doc(append(Numbered("/%d", 12), "/a", "/b", "/c", "/film", "/app")...), "/robots.txt": Text(""),
		"/a": events, "/b": events, "/c": events, "/app": HTML(script + `<div id=root></div>`),
		"/film": HTML(`<!doctype html><html lang=en><title>A film about otters</title><video controls src=/films/otters.mp4></video>`),
		"*":     Doc()})
	site.Set("/sitemap.xml", URLSet(site.URL+"/lone"))
	older := CrawlToFile(t, planOf(site.URL, scope.Rules{})).Without(t, page.Main.Set()|page.LateDirectives.Set())
	findings := slices.DeleteFunc(checks.Findings(As(older, "Googlebot")), func(f checks.Finding) bool { return f.Code == "missing-from-sitemap" })
	Expect(t, findings, site.URL, "warning needs-javascript /app", "warning duplicate-content /b ×2", "warning orphan /lone")
}

func TestWhatLiesPastTheLimit(t *testing.T) {
	t.Parallel()
	filler := "<script>/*" + strings.Repeat("x", 2_300_000) + "*/</script>"
	file := func(kind string) http.HandlerFunc {
		return Answer(200, filler, "Content-Type: "+kind, fmt.Sprint("Content-Length: ", len(filler)))
	}
	c := Crawl(t, Routes{
		"/": Doc("/noindex", "/canonical", "/link", "/early", "/a.txt", "/a.docx", "/a.zip"), "/noindex": Doc(filler, Noindex), "/canonical": Doc(filler, Canonical("/")),
		"/link": Doc(filler, "/lone"), "/lone": Doc(), "/early": Doc(Noindex, filler),
		"/a.txt": file("text/plain"), "/a.docx": file("application/vnd.openxmlformats-officedocument.wordprocessingml.document"), "/a.zip": file("application/zip"),
		"/sitemap.xml": URLSet("/", "/link", "/lone"),
	}, Setup{})
	findings := slices.DeleteFunc(checks.Findings(As(c, "Googlebot")), func(f checks.Finding) bool { return f.Code == "missing-from-sitemap" })
	Expect(t, findings, Home, `warning over-fetch-limit /noindex | never sees <meta name="robots"`, "warning over-fetch-limit /canonical | the canonical /",
		"warning over-fetch-limit /link | 1 link", "warning orphan /lone | past the 2 MB", "warning over-fetch-limit /a.txt", "warning over-fetch-limit /a.docx")
	for agent, want := range map[string]string{"Googlebot": "yes yes -1", "GoogleOther": "no no 2", "bingbot": "no no 2"} {
		v := As(c, agent)
		if got := fmt.Sprint(v.Find(Home+"/noindex").Indexable, v.Find(Home+"/canonical").Indexable, v.Find(Home+"/lone").Depth); got != want {
			t.Errorf("%s: %s, want %s", agent, got, want)
		}
	}
}

func TestSoft404sOnBothSides(t *testing.T) {
	framed := func(title, main string) http.HandlerFunc {
		return HTML("<title>" + title + "</title><nav>" + strings.Repeat("<a href=/>A section of the shop</a> ", 200) + "</nav><main>" + main + "</main>")
	}
	article := strings.Repeat("The server says this when it has no such page. ", 80)
	var scenarios []scenario
	for name, c := range map[string]struct {
		page   http.HandlerFunc
		isSoft bool
	}{
		"an article":                {HTML("<title>404 Not Found</title><h1>404 Not Found</h1>" + article), false},
		"an article with menus":     {framed("404 Not Found", article[:1500]), false},
		"a video":                   {HTML("<title>Otters</title><video src=/a.mp4></video>"), false},
		"a video about the error":   {HTML("<title>404 Not Found</title><video src=/a.mp4></video>"), false},
		"a drawing":                 {HTML("<title>Map</title><svg><circle r=5 /></svg>"), false},
		"a list with an empty part": {framed("Boots", "<h1>Boots</h1>"+article+"<p>No products were found."), false},
		"an error with menus":       {framed("Page not found", "<p>Try the search."), true},
		"an empty list":             {HTML("<title>Boots</title><p>No products were found</p>"), true},
		"an empty list with menus":  {framed("Boots", "<h1>Boots</h1><p>No products were found matching your selection."), true},
	} {
		s := scenario{name: name, routes: Routes{"/": Doc("/a"), "/a": c.page}}
		if c.isSoft {
			s.want = []string{"warning soft-404 /a"}
		}
		scenarios = append(scenarios, s)
	}
	runScenarios(t, scenarios)
}

func TestWeakEvidenceGivesNoVerdict(t *testing.T) {
	t.Parallel()
	cases := map[string]struct {
		page http.HandlerFunc
		want audit.Answer
	}{
		"/question": {HTML("<title>Lost and found office</title><h1>Lost property</h1><p>Item not found? Call us on 555 1234."), audit.Yes},
		"/answer":   {HTML("<title>Shop</title><h1>Lost? Page not found</h1>"), audit.No},
		"/film":     {HTML("<title>Not Found (2019 film) tickets</title><h1>Not Found</h1><p>A film by Jane Roe."), audit.NotKnown},
		"/poster":   {HTML("<title>Cinema</title><h1>Not Found</h1><p>Friday, 8pm.<img src=/poster.png>"), audit.NotKnown},
		"/detail":   {HTML("<title>Wreck</title><h1>The Otter</h1><p>Sank in 1702. Bell: not found."), audit.NotKnown},
		"/bare":     {HTML("<title>Not Found | Shop</title><h1>Not Found</h1>"), audit.No},
		"/drawn":    {HTML("<title>Shop</title><h1>Page not found</h1><img src=/sad.png>"), audit.No},
		"/number":   {HTML("<title>Shop</title><h1>404</h1><img src=/sad.png>"), audit.No},
		"/empty":    {HTML(""), audit.No},
		"/crash":    {HTML("<br><b>Fatal error</b>: Uncaught Error in /www/index.php" + strings.Repeat(" #0 require()", 50)), audit.No},
		"/down":     {HTML("<title>Shop</title>503 Service Unavailable"), audit.No},
		"/glossary": {HTML("<title>Terms</title><h1>Bad gateway</h1><p>A proxy got no answer." + menu), audit.Yes},
		"/note":     {HTML("<title>Status</title><p>Last night we had a fault: service unavailable. It is mended."), audit.Yes},
		"/bytes":    {Answer(200, "<title>A</title>", "Content-Type: binary/octet-stream"), audit.NotKnown},
		"/a.docx":   {Answer(200, "PK", "Content-Type: application/octet-stream"), audit.Yes},
		"/back":     {Doc(Canonical("/back/")), audit.NotKnown},
		"/onward":   {Doc(Canonical("/onward/")), audit.No},
	}
	routes := Routes{"/": Doc(slices.Collect(maps.Keys(cases))...), "/back/": Redirect("/back"), "/onward/": Redirect("/")}
	for path, c := range cases {
		routes[path] = c.page
	}
	v := Google(t, routes)
	for path, c := range cases {
		if p := v.Find(Home + path); p.Indexable != c.want || (v.Reason(p) == "") != (c.want == audit.Yes) {
			t.Errorf("%s: indexable is %s (%s), want %s", path, p.Indexable, v.Reason(p), c.want)
		}
	}
	findings := slices.DeleteFunc(checks.Findings(v), func(f checks.Finding) bool { return f.Code != "soft-404" && f.Code != "bad-canonical" })
	Expect(t, findings, Home, "warning bad-canonical /back", "warning bad-canonical /onward", "warning soft-404 /answer", "warning soft-404 /bare",
		"warning soft-404 /drawn", "warning soft-404 /number", "warning soft-404 /empty", "warning soft-404 /crash", "warning soft-404 /down")
}

func TestWhatIsWorthOneFindingOrNone(t *testing.T) {
	video := func(name string) http.HandlerFunc {
		return HTML("<title>Watch</title>Enjoy.<video src=/" + name + ".mp4></video>")
	}
	lists := []string{"/2024/", "/2024/05/", "/2024/05/01/", "/?m=202405", "/page/2/", "/tag/a/page/3/", "/shop?page=2", "/post/comment-page-2/"}
	images := "<img src=" + strings.Join(Numbered("/img/%d.png", 22), "><img src=") + ">"
	hreflangs := Routes{"/": Doc(Alternate("en-UN", "/"), "/b", "/c"), "/b": Doc(Alternate("en-SU", "/b")), "/c": Doc(Alternate("en-AX", "/c"))}
	runScenarios(t, []scenario{
		{name: "the styles of a noindex page", routes: Routes{
			"/robots.txt": Text("User-agent: *", "Disallow: /wp-admin/"), "/": Doc("/wp-login.php"), "/wp-login.php": Doc(Noindex, "<link rel=stylesheet href=/wp-admin/login.css>"),
		}},
		{name: "pages that differ in their video", routes: Routes{"/": Doc("/a", "/b", "/c"), "/a": video("a"), "/b": video("b"), "/c": video("a")},
			want: []string{"warning duplicate-content /c | as /a", "info duplicate-title /b"}},
		{name: "archives and later pages", routes: Routes{
			"/": Doc(append(lists, "/2024/05/01/post/", "/products/2024")...), "/robots.txt": Text(""), "/sitemap.xml": URLSet("/"), "*": Doc(),
		}, want: []string{"info missing-from-sitemap /2024/05/01/post/", "info missing-from-sitemap /products/2024"}},
		{name: "broken images", Setup: Within(scope.Rules{Assets: true}), routes: Routes{"/": Doc(images, "/gone")},
			want: []string{"error broken-link /img/0.png ×22", "error broken-link /gone"}},
		{name: "a page of broken links", routes: Routes{"/": Doc(Numbered("/gone%d", 22)...)}, want: []string{"error broken-link /gone0 ×22"}},
		{name: "regions that are no country", routes: hreflangs, want: []string{`warning hreflang / | "UN"`, `warning hreflang /b | "SU"`}},
		{name: "an index names another origin", routes: Routes{"a.test/": Doc(), "a.test/sitemap.xml": SitemapIndex("http://b.test/s.xml"), "b.test/s.xml": URLSet("/")},
			want: []string{"warning bad-sitemap /sitemap.xml | 1 sitemap of another | b.test/s.xml"}},
		{name: "a sitemap in a folder", routes: Routes{
			"/robots.txt": Text("Sitemap: "+Home+"/s/map.xml", "Sitemap: "+Home+"/t/map.xml"), "/": Doc("/a", "/t/b"), "/a": Doc(), "/t/b": Doc(),
			"/s/map.xml": URLSet("/a", "/"), "/t/map.xml": URLSet("/t/b"),
		}, want: []string{"info bad-sitemap /s/map.xml | outside its folder /s/: /a"}},
	})
}
