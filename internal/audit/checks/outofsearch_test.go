package checks_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	. "github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// paths are those of a site of 13 pages, with its start page.
var paths = slices.Concat(Numbered("/blog/post%d", 6), Numbered("/shop/item%d", 6))

// siteWith gives a part for Doc to the pages whose paths start with a prefix. PATH in it is the page's own.
func siteWith(prefix, part string, more Routes) Routes {
	routes := Routes{}
	for _, path := range append(slices.Clone(paths), "/") {
		parts := slices.Clone(paths)
		if strings.HasPrefix(path+"$", prefix) {
			parts = append(parts, strings.ReplaceAll(part, "PATH", path))
		}
		routes[path] = Doc(parts...)
	}
	maps.Copy(routes, more)
	return routes
}

func everyPage(routes Routes, change func(http.HandlerFunc) http.HandlerFunc) Routes {
	for path, handler := range routes {
		routes[path] = change(handler)
	}
	return routes
}

// allButTheStart has some pages, which the start page links to, give one answer.
func allButTheStart(paths []string, answer http.HandlerFunc) Routes {
	routes := Routes{"/": Doc(paths...)}
	for _, path := range paths {
		routes[path] = answer
	}
	return routes
}

const toStaging = `<link rel=canonical href="http://staging.examplePATH">`

func TestASiteThatIsOutOfSearch(t *testing.T) {
	sitemap := Routes{"/sitemap.xml": URLSet(append(slices.Clone(paths), "/")...)}
	withRobots := func(lines ...string) Routes {
		return siteWith("none", "", Routes{"/robots.txt": Text(lines...), "/sitemap.xml": sitemap["/sitemap.xml"]})
	}
	withClub := allButTheStart(Numbered("/club/%d", 12), Answer(403, ""))
	maps.Copy(withClub, siteWith("/$", "", Routes{"/shop/item0": Doc(Numbered("/club/%d", 12)...)}))
	noDatabase := HTML("<title>Database Error</title><h1>Error establishing a database connection</h1>")
	const nofollow = `<meta name=robots content=nofollow>`
	runScenarios(t, []scenario{
		{name: "noindex", routes: siteWith("/", Noindex, nil), want: []string{`error site-not-indexable / ×13 | content="noindex"`}},
		{name: "noindex, with a sitemap", routes: siteWith("/", Noindex, sitemap), want: []string{"error site-not-indexable / ×13"}},
		{name: "noindex and nofollow", routes: siteWith("/", `<meta name=robots content=none>`, nil), want: []string{"error site-not-indexable / | start page | not followed"}},
		{name: "a header against the tags", routes: everyPage(siteWith("/", `<meta name=robots content=index>`, nil), func(h http.HandlerFunc) http.HandlerFunc {
			return WithHeader("X-Robots-Tag: noindex", h)
		}), want: []string{"error site-not-indexable / ×13 | X-Robots-Tag: noindex"}},
		{name: "expired", routes: siteWith("/", `<meta name=robots content="unavailable_after: 1999-01-01">`, nil), want: []string{"error site-not-indexable / ×13 | expired"}},
		{name: "for another agent", routes: siteWith("/", `<meta name=bingbot content=noindex>`, nil)},
		{name: "canonical to the home page", routes: siteWith("/", Canonical("/"), sitemap), want: []string{"error site-not-indexable /blog/post0 ×12 | one other page"}},
		{name: "canonical to staging", routes: siteWith("/", toStaging, sitemap), want: []string{"error site-not-indexable / ×13 | http://staging.example"}},
		{name: "canonical to itself", routes: siteWith("/", Canonical("PATH"), sitemap)},
		{name: "every page redirects home", routes: allButTheStart(paths, Redirect("/")), want: []string{"error site-not-indexable /blog/post0 ×12 | redirects (301)"}},
		{name: "every page answers 403", routes: allButTheStart(paths, Answer(403, "")), want: []string{"error site-not-indexable /blog/post0 ×12 | 403"}},
		{name: "every page answers 401", routes: allButTheStart(paths, Answer(401, "")), want: []string{"error site-not-indexable /blog/post0 ×12 | 401"}},
		{name: "a section for members", routes: withClub, want: []string{"warning broken-link /club/0 ×12"}},
		{name: "files for members", routes: allButTheStart(Numbered("/%d.pdf", 12), Answer(403, "")), want: []string{"warning broken-link /0.pdf ×12"}},
		{name: "every page is empty", routes: allButTheStart(paths, HTML("")), want: []string{"error site-not-indexable /blog/post0 ×12 | shows nothing"}},
		{name: "no database", routes: Routes{"/": noDatabase}, want: []string{"error site-not-indexable / | database connection"}},
		{name: "no database behind a cached start page", routes: allButTheStart(paths, noDatabase), want: []string{"error site-not-indexable /blog/post0 ×12"}},

		{name: "the start page", routes: siteWith("/$", Noindex, nil), want: []string{"error site-not-indexable / | start page"}},
		{name: "the start page's canonical", routes: siteWith("/$", toStaging, nil), want: []string{"error site-not-indexable / | staging.example"}},
		{name: "the start page is an error page", routes: Routes{"/": HTML("<title>Page not found</title>")}, want: []string{"error site-not-indexable / | not found"}},
		{name: "the start page names its language's", routes: Routes{"/": Doc(Canonical("/en/")), "/en/": Doc()}},
		{name: "a sign-in page in its place", routes: Routes{"/": Redirect("/login"), "/login": Doc(Noindex)}, want: []string{"error site-not-indexable /login"}},

		{name: "a staging robots.txt", routes: withRobots("User-agent: *", "Disallow: /"), want: []string{"error blocked-page / | line 2"}},
		{name: "the same for Googlebot alone", routes: withRobots("User-agent: Googlebot", "Disallow: /"), want: []string{"error blocked-page / | line 2"}},
		{name: "only the start page is allowed", routes: withRobots("User-agent: *", "Allow: /$", "Allow: /sitemap.xml$", "Disallow: /"),
			want: []string{"error site-not-indexable /blog/post0 ×12 | line 4"}},

		{name: "a section", routes: siteWith("/shop/", Noindex, sitemap), want: []string{"error section-not-indexable /shop/item0 ×6 | /shop/ have"}},
		{name: "a section's canonical", routes: siteWith("/shop/", Canonical("/shop/item0"), nil), want: []string{"error section-not-indexable /shop/item1 ×5 | one other page"}},
		{name: "a section but for its front page", routes: siteWith("/shop/", Noindex, Routes{"/blog/post0": Doc("/shop/"), "/shop/": Doc()}),
			want: []string{"error section-not-indexable /shop/item0 ×6"}},
		{name: "a front page that hides its section", routes: Routes{"/": Doc("/shop"), "/shop": Doc(append(Numbered("/shop/%d", 6), `<meta name=robots content=none>`)...)},
			want: []string{"error section-not-indexable /shop | no link that may be followed"}},
		{name: "a subdomain", Setup: Within(scope.Rules{Subdomains: true}), routes: Routes{
			"a.test/": Doc("http://blog.a.test/"), "blog.a.test/": Doc(append(Numbered("/%d", 5), Noindex)...), "/robots.txt": Text(""), "/sitemap.xml": Answer(404, ""), "*": Doc(Noindex),
		}, want: []string{"error section-not-indexable http://blog.a.test/ ×6"}},

		{name: "nofollow", routes: siteWith("/", nofollow, nil), want: []string{`error site-nofollow / | content="nofollow"`}},
		{name: "nofollow on every link", routes: Routes{"/": Doc(`<a rel=nofollow href=/a>a</a><a rel=nofollow href=/b>b</a><a rel=nofollow href=/c>c</a>`)},
			want: []string{"error site-nofollow / | rel=nofollow"}},
		{name: "nofollow on a few", routes: siteWith("/shop/item1", nofollow, nil)},
	})
}

func TestDeliberateNoindexIsQuiet(t *testing.T) {
	var scenarios []scenario
	for name, hidden := range map[string][]string{
		"a few pages":   {"/a", "/b", "/c"},
		"sign-in pages": Numbered("/wp-login.php?redirect_to=%d", 12),
		"tags":          Numbered("/tag/t%d/", 12),
		"a blog's tags": Numbered("/blog/tag/t%d/", 12),
		"wiki views":    Numbered("/doku.php?id=p%d&do=edit", 12),
		"later pages":   Numbered("/news/page/%d/", 12),
		"date archives": Numbered("/201%d/05/", 9),
		"an account":    Numbered("/my-account/part%d", 8),
		"a one-pager's": {"/privacy", "/terms", "/imprint", "/thanks", "/cookies"},
	} {
		routes := Routes{"/": Doc(hidden...)}
		for _, path := range hidden {
			routes[path] = Doc(Noindex)
		}
		scenarios = append(scenarios, scenario{name: name, routes: routes})
	}
	oldDocs := siteWith("none", "", Routes{"/shop/item0": Doc(Numbered("/docs/1.2/p%d", 6)...), "/shop/item1": Doc(Numbered("/docs/2.0/p%d", 6)...)})
	for i, path := range Numbered("/docs/1.2/p%d", 6) {
		oldDocs[path], oldDocs[Numbered("/docs/2.0/p%d", 6)[i]] = Doc(Noindex), Doc()
	}
	runScenarios(t, append(scenarios, scenario{name: "an old version", routes: oldDocs}, scenario{name: "a part of a section", routes: siteWith("/shop/item1", Noindex, nil)}))
}

func TestACauseStandsInForItsSymptoms(t *testing.T) {
	t.Parallel()
	findings := checks.Findings(Google(t, siteWith("/", Noindex, Routes{"/sitemap.xml": URLSet(paths...)})))
	if len(findings) != 1 || !findings[0].Is("noindex-in-sitemap") || findings[0].Is("blocked-in-sitemap") {
		t.Errorf("the findings are %v", findings)
	}
}

func TestPagesThatWereIndexable(t *testing.T) {
	t.Parallel()
	baseline := checks.NewBaseline(Google(t, siteWith("/blog/post5", Noindex, nil)))
	expectNew := func(now *audit.View, want ...string) {
		t.Helper()
		Expect(t, baseline.New(now, baseline.WithChanges(now, checks.Findings(now))), now.Home().Name, want...)
	}
	expectNew(Google(t, siteWith("/blog/post5", Noindex, nil)))
	expectNew(Google(t, siteWith("/shop/item1", Noindex, nil)), "error newly-not-indexable /shop/item1 | noindex")
	expectNew(Google(t, siteWith("/shop/item1", Canonical("/"), nil)), "error newly-not-indexable /shop/item1 | its canonical is /")
	expectNew(Google(t, siteWith("/blog/post5", Noindex, Routes{"/shop/item1": Answer(403, "")})), "error newly-not-indexable /shop/item1 | 403")
	expectNew(Google(t, siteWith("/", Noindex, nil)), "error site-not-indexable / ×13")
	expectNew(As(Crawl(t, siteWith("/", Canonical("PATH"), nil), Setup{Seed: "http://staging.example"}), "Googlebot"))
}

func TestMostPagesGone(t *testing.T) {
	t.Parallel()
	hub := Routes{"/": Doc("/hub"), "/hub": Doc(paths...), "/robots.txt": Text(""), "/sitemap.xml": Answer(404, ""), "*": Doc()}
	baseline := checks.NewBaseline(Google(t, hub))
	with := func(path string, answer http.HandlerFunc) Routes {
		routes := maps.Clone(hub)
		routes[path] = answer
		return routes
	}
	moved := func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/new/") {
			Doc()(w, r)
		} else {
			Redirect("/new"+r.URL.Path)(w, r)
		}
	}
	for name, c := range map[string]struct {
		routes Routes
		Setup
		want string
	}{
		"a default page":      {routes: with("/", HTML("<h1>Welcome to nginx!</h1>")), want: "13 of the 14 pages"},
		"on another host":     {routes: with("/", Doc()), Setup: Setup{Seed: "http://staging.example"}, want: "13 of the 14 pages"},
		"a hub that fails":    {routes: with("/hub", Answer(500, "")), want: "13 of the 14 pages"},
		"pages that fail":     {routes: with("*", Answer(404, "")), want: "12 of the 14 pages"},
		"half":                {routes: with("/hub", Doc(paths[:5]...))},
		"moved":               {routes: with("*", moved)},
		"a limited crawl":     {routes: hub, Setup: Setup{Bounds: engine.Bounds{MaxPages: 1}}},
		"a spot check":        {routes: hub, Setup: Within(scope.Rules{NoFollow: true})},
		"the hub is left out": {routes: hub, Setup: Within(scope.Rules{Exclude: []string{"/hub"}})},
		"another start":       {routes: hub, Setup: Setup{Seed: Home + paths[0]}},
	} {
		now, got := As(Crawl(t, c.routes, c.Setup), "Googlebot"), ""
		for _, f := range baseline.New(now, baseline.WithChanges(now, nil)) {
			if f.Code == "most-pages-gone" {
				got, _, _ = strings.Cut(f.Evidence, " that were")
			}
		}
		if got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestADraftOnACrawlThatSawNothing(t *testing.T) {
	t.Parallel()
	c := Crawl(t, Routes{"/robots.txt": Answer(503, "")}, Setup{})
	for rule, want := range map[string]string{"Disallow: /": "would block the start page", "Disallow: /shop": "has an effect that is not known"} {
		impact := audit.WhatIf(As(c, "Googlebot"), Drafted(c, "User-agent: *", rule))
		if got := impact.Headline(); !strings.HasPrefix(got, want) || !strings.Contains(got, "not known") || !strings.Contains(got, "503") {
			t.Errorf("%s: %s", rule, got)
		}
	}
}
