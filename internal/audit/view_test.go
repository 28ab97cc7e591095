package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// expectRows compares one line for each row of the audit.
func expectRows(t *testing.T, v *audit.View, line func(*audit.Page) string, want ...string) {
	t.Helper()
	var got []string
	for p := range v.All {
		got = append(got, strings.ReplaceAll(p.Address+" "+line(p), home, ""))
	}
	if !slices.Equal(got, want) {
		t.Errorf("for %s, got\n%s\nwant\n%s", v.Agent.Token, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func placed(p *audit.Page) string {
	from := "-"
	if p.FoundOn != nil {
		from = p.FoundOn.Address
	}
	return fmt.Sprint(p.Depth, " ", from, " ", p.Inlinks)
}

func TestDepthCountsOnlyLinksThatTheAgentFollows(t *testing.T) {
	c := crawl(t, Routes{
		"/robots.txt": Text("User-agent: Googlebot", "Disallow: /short$"),
		"/":           HTML(`<a href=/z>z</a><a href=/b>b</a><a href=/short>s</a><a href=/far rel="ugc">f</a><a href=/>me</a><a href=http://b.test/>out</a>`),
		"/short":      doc("/far"), "/z": doc("/both", "/both"), "/b": doc("/both", "/old", "/"),
		"/both": doc("/far", "<link rel=icon href=/i>"), "/old": Redirect("/new"), "/new": doc(), "/far": doc(),
		"/sitemap.xml": urlset("/lone"), "/lone": doc(),
	}, setup{})
	rows := []string{"/ 0 - 1", "/b 1 / 1", "/both 2 /b 2", "/far 3 /both 3", "/i 3 /both 1", "/lone -1 - 0", "/new 2 /old 1", "/old 2 /b 1", "/short 1 / 1", "/z 1 / 1"}
	expectRows(t, as(c, "Googlebot"), placed, rows...)
	rows[3] = "/far 2 /short 3"
	expectRows(t, as(c, "bingbot"), placed, rows...)
}

func TestIndexability(t *testing.T) {
	c := crawl(t, Routes{
		"a.test/robots.txt": Text("User-agent: *", "Disallow: /x"), "b.test/robots.txt": Answer(503, ""),
		"/":    doc("/204", "/500", "/body", "/both", "/copy", "/expired", "/fails", "/gone", "/later", "/moved", "/now", "/preview", "/two", "/x", "<script src=http://b.test/s></script>"),
		"/204": Answer(204, ""), "/500": Answer(500, ""), "/fails": HangUp, "/moved": Redirect("/"),
		"/body":    HTML("<title>t</title><p>Text</p><META NAME=GoogleBot CONTENT=NONE>"),
		"/both":    withHeader("X-Robots-Tag: nofollow", withHeader("X-Robots-Tag: googlebot: noindex", doc())),
		"/copy":    doc(canonical("/")),
		"/expired": doc(`<meta name=robots content="unavailable_after: 1999-01-01">`),
		"/later":   doc(`<meta http-equiv=refresh content="5; url=/">`), "/now": doc(`<meta http-equiv=refresh content="0; url=/">`),
		"/preview": doc(`<meta name=robots content="max-image-preview:none">`), "/two": doc(canonical("/"), canonical("/later")),
	}, setup{})
	v := as(c, "Googlebot")
	expectRows(t, v, func(p *audit.Page) string {
		if (v.Reason(p) == "") != (p.Indexable == audit.Yes) {
			t.Errorf("%s is %v, with the reason %q", p.Address, p.Indexable, v.Reason(p))
		}
		return strings.TrimSpace(fmt.Sprintf("%s, %s %s", p.Verdict, p.Indexable, p.Cause))
	}, "/ allowed, yes", "/204 allowed, no no content", "/500 allowed, no server error", "/body allowed, no noindex", "/both allowed, no noindex",
		"/copy allowed, no canonical elsewhere", "/expired allowed, no noindex", "/fails allowed, not known no answer", "/gone allowed, no client error",
		"/later allowed, yes", "/moved allowed, no redirect", "/now allowed, no redirect", "/preview allowed, yes", "/two allowed, yes",
		"/x blocked, not known blocked by robots.txt", "http://b.test/s unknown, not known robots.txt not known")

	forGoogle, forBing := v.Find(home+"/both"), as(c, "bingbot").Find(home+"/both")
	if !slices.Equal(forGoogle.Directives.Directives, []string{"nofollow", "noindex"}) || !slices.Equal(forBing.Directives.Directives, []string{"nofollow"}) ||
		forBing.Indexable != audit.Yes {
		t.Errorf("two header lines give Googlebot %v and bingbot %v", forGoogle.Directives, forBing.Directives)
	}
}

func TestAnotherSitesPageIsNotCalledIndexable(t *testing.T) {
	v := as(crawl(t, Routes{"a.test/": doc("http://b.test/"), "b.test/": doc(noindex)}, within(scope.Rules{External: true})), "Googlebot")
	if p := v.Find("http://b.test/"); p.Status() != 200 || p.Indexable == audit.Yes {
		t.Errorf("status %d, indexable %v", p.Status(), p.Indexable)
	}
}

func TestPartialResultsSaySo(t *testing.T) {
	routes := Routes{"/robots.txt": Text("User-agent: *", "Disallow: /x/", "User-agent: Googlebot", "Disallow: /y/"), "/": doc("/a", "/x/a"), "/a": doc()}
	whole := crawl(t, routes, setup{})
	for name, c := range map[string]struct {
		view *audit.View
		want string
	}{
		"blocked for us":   {as(whole, "Googlebot"), "--obey Googlebot"},
		"blocked for both": {as(whole, "bingbot"), ""},
		"a limit":          {as(crawl(t, routes, setup{bounds: engine.Bounds{MaxPages: 1}}), "bingbot"), "--max-pages"},
		"obeying":          {as(crawl(t, routes, setup{plan: engine.Plan{Obey: "Googlebot"}}), "Googlebot"), ""},
	} {
		if got := strings.Join(c.view.Notices(), "\n"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: the notices are %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatIf(t *testing.T) {
	c := crawl(t, Routes{
		"a.test/robots.txt": Text("User-agent: *", "Disallow: /old/"),
		"/":                 doc("/shop/", "/blog", "/old/a", "<script src=http://b.test/shop/x.js></script>"),
		"/shop/":            doc("/item", "/listed", "/shop/hidden", "/blog", "<link rel=stylesheet href=/shop/s.css>"),
		"/item":             doc("/deeper"), "/deeper": doc(), "/listed": doc(), "/shop/hidden": doc(noindex),
		"/blog": doc("<link rel=stylesheet href=/shop/s.css>"), "/sitemap.xml": urlset("/listed", "/shop/"),
	}, setup{})
	after := drafted(c, "User-agent: *", "", "Disallow: /shop/")
	impact := audit.WhatIf(as(c, "Googlebot"), after)
	var got []string
	for _, effect := range impact.Effects {
		got = append(got, fmt.Sprint(effect.Kind, " ", effect.Line, " ", effect.Evidence))
	}
	want := []string{
		"newly-blocked 3 /shop/, /shop/hidden, /shop/s.css", "cut-off 3 /deeper, /item; reached until now through /shop/",
		"loses-asset 3 /blog; they need /shop/s.css", "hidden-noindex 3 /shop/hidden", "sitemap-conflict 3 /shop/", "newly-allowed 2 /old/a",
	}
	if !slices.Equal(got, want) {
		t.Errorf("effects\n got %q\nwant %q", got, want)
	}
	if headline := impact.Headline(); !strings.HasPrefix(headline, "blocks 3 URLs (1 indexable), cuts off 2 pages") {
		t.Errorf("headline %q", headline)
	}
	if notices := after.Notices(); len(notices) != 1 || !strings.Contains(notices[0], "draft.txt opens 1 URL") {
		t.Errorf("notices %q", notices)
	}
	if same := audit.WhatIf(as(c, "Googlebot"), drafted(c, "User-agent: *", "Disallow: /old/*")); len(same.Effects) > 0 {
		t.Errorf("an equivalent draft has the effects %v", same.Effects)
	}
}

func TestDraftStandsInWhereTheSeedRedirects(t *testing.T) {
	c := crawl(t, Routes{"a.test/": Redirect("http://www.a.test/"), "www.a.test/": doc("/x"), "www.a.test/x": doc()}, setup{})
	if p := drafted(c, "User-agent: *", "Disallow: /x").Find("http://www.a.test/x"); p.Verdict != audit.Blocked || p.Depth != 1 {
		t.Errorf("%s is %s at depth %d", p.Address, p.Verdict, p.Depth)
	}
}

func TestIgnoreAndBaselineGoURLByURL(t *testing.T) {
	site := func(origin string, listed ...string) Routes {
		for i := range listed {
			listed[i] = origin + listed[i]
		}
		return Routes{"/": doc(), "/sitemap.xml": urlset(append(listed, origin+"/")...)}
	}
	v := google(t, site(home, append(numbered("/old/%d", 20), "/new")...))
	const all = "error non-200-in-sitemap /new ×21"
	const onlyNew = "error non-200-in-sitemap /new | 404"
	for text, want := range map[string][]string{"non-200-in-sitemap=/old/": {onlyNew}, "Non-200-In-Sitemap": nil, "broken-link": {all}} {
		expect(t, audit.WithoutIgnored(v.Findings(), []audit.Ignore{must(audit.ParseIgnore(text))}), home, want...)
	}
	const staging = "http://staging.test"
	before := as(crawl(t, site(staging, numbered("/old/%d", 20)...), setup{seed: staging}), "Googlebot")
	expect(t, audit.NewBaseline(before).New(v, v.Findings()), home, onlyNew)
	expect(t, audit.NewBaseline(v).New(v, v.Findings()), home)
}

func TestCompare(t *testing.T) {
	const staging = "http://staging.test"
	live := Routes{"/a": doc(canonical("/a")), "/b": doc(), "/c": doc(), "/gone": doc(), "/sitemap.xml": urlset("/")}
	live["/"] = doc("/a", "/b", "/c", "/gone", canonical("/"))
	before := google(t, live)
	after := as(crawl(t, Routes{
		"/robots.txt": Text("User-agent: Googlebot", "Disallow: /c"), "/": doc("/a", "/b", "/c", "/new", canonical("/")), "/sitemap.xml": urlset("/"),
		"/a": doc(`<link rel=canonical href="/a">`, noindex), "/b": Redirect("/"), "/c": doc(), "/new": doc(),
	}, setup{seed: staging}), "Googlebot")
	var got []string
	for _, c := range audit.Compare(before, after, must(audit.ParseHostMap([]string{"staging.test=a.test"}))) {
		got = append(got, strings.ReplaceAll(fmt.Sprintf("%s %s %s>%s", c.URL, c.Field, c.Before, c.After), home, ""))
	}
	want := []string{
		"/a indexable true>false", "/a directives >noindex", "/b status 200>301", "/b indexable true>false", "/b redirect_to >/",
		"/c verdict allowed>blocked", "/c indexable true>", "/gone present true>false", "/new present false>true",
		"/robots.txt robots_txt >User-agent: Googlebot; Disallow: /c",
	}
	if !slices.Equal(got, want) {
		t.Errorf("changes\n got %q\nwant %q", got, want)
	}

	live["/a"] = doc("/under")
	partial := as(crawl(t, live, setup{bounds: engine.Bounds{MaxPages: 1}}), "Googlebot")
	if changes := audit.Compare(google(t, live), partial, nil); len(changes) > 0 {
		t.Errorf("a partial crawl of the same site differs: %v", changes)
	}
}

func TestWhatIfASitemapLineGoes(t *testing.T) {
	const usual, extra = "Sitemap: " + home + "/sitemap.xml", "Sitemap: " + home + "/extra.xml"
	c := crawl(t, Routes{
		"/robots.txt": Text(usual, extra), "/sitemap.xml": urlset("/usual", "/both"), "/extra.xml": index("/part.xml"), "/part.xml": urlset("/", "/only", "/both"),
		"/": doc(), "/usual": doc(), "/both": doc(), "/only": doc("/under"), "/under": doc(),
	}, setup{})
	const lost = "cut-off " + extra + " /only, /under; reached until now through /extra.xml, which is no longer named"
	for draft, want := range map[string]string{
		usual: lost, "": lost, extra: "",
		"Sitemap: /new.xml": lost + " (the crawl did not read " + home + "/new.xml, which may list them)",
	} {
		got := ""
		for _, effect := range audit.WhatIf(as(c, "Googlebot"), drafted(c, draft)).Effects {
			got += fmt.Sprint(effect.Kind, " ", effect.Rule, " ", effect.Evidence)
		}
		if got != want {
			t.Errorf("with %q:\n got %s\nwant %s", draft, got, want)
		}
	}
}

func TestHostMapFindsPorts(t *testing.T) {
	site := func(names ...string) *audit.Crawl {
		c := &audit.Crawl{}
		for _, name := range names {
			c.Origins = append(c.Origins, &audit.Origin{Name: name, InScope: true})
		}
		return c
	}
	hosts := must(audit.ParseHostMap([]string{"b.test=a.test"}))
	for from, to := range map[string]string{"http://b.test:81": "http://a.test:82", "http://b.test:8080": "https://a.test"} {
		if got := must(hosts.Fit(site(to), site(from))).Origin(from); got != to {
			t.Errorf("%s is read as %s, want %s", from, got, to)
		}
	}
	if _, err := hosts.Fit(site(home), site("http://b.test:81", "http://b.test:82")); err == nil || !strings.Contains(err.Error(), "b.test:81 or b.test:82") {
		t.Errorf("two ports give %v", err)
	}
}
