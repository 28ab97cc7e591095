package audit_test

import (
	"fmt"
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

// expectRows compares one line for each row of the audit.
func expectRows(t *testing.T, v *audit.View, line func(*audit.Page) string, want ...string) {
	t.Helper()
	var got []string
	for p := range v.All {
		got = append(got, strings.ReplaceAll(p.Address+" "+line(p), Home, ""))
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
	c := Crawl(t, Routes{
		"/robots.txt": Text("User-agent: Googlebot", "Disallow: /short$"),
		"/":           HTML(`<a href=/z>z</a><a href=/b>b</a><a href=/short>s</a><a href=/far rel="ugc">f</a><a href=/>me</a><a href=http://b.test/>out</a>`),
		"/short":      Doc("/far"), "/z": Doc("/both", "/both"), "/b": Doc("/both", "/old", "/"),
		"/both": Doc("/far", "<link rel=icon href=/i>"), "/old": Redirect("/new"), "/new": Doc(), "/far": Doc(),
		"/sitemap.xml": URLSet("/lone"), "/lone": Doc(),
	}, Setup{})
	rows := []string{"/ 0 - 1", "/b 1 / 1", "/both 2 /b 2", "/far 3 /both 3", "/i 3 /both 1", "/lone -1 - 0", "/new 2 /old 1", "/old 2 /b 1", "/short 1 / 1", "/z 1 / 1"}
	expectRows(t, As(c, "Googlebot"), placed, rows...)
	rows[3] = "/far 2 /short 3"
	expectRows(t, As(c, "bingbot"), placed, rows...)
}

func TestIndexability(t *testing.T) {
	c := Crawl(t, Routes{
		"a.test/robots.txt": Text("User-agent: *", "Disallow: /x"), "b.test/robots.txt": Answer(503, ""),
		"/":    Doc("/204", "/500", "/body", "/both", "/copy", "/expired", "/fails", "/gone", "/later", "/moved", "/now", "/preview", "/two", "/x", "<script src=http://b.test/s></script>"),
		"/204": Answer(204, ""), "/500": Answer(500, ""), "/fails": HangUp, "/moved": Redirect("/"),
		"/body":    HTML("<title>t</title><p>Text</p><META NAME=GoogleBot CONTENT=NONE>"),
		"/both":    WithHeader("X-Robots-Tag: nofollow", WithHeader("X-Robots-Tag: googlebot: noindex", Doc())),
		"/copy":    Doc(Canonical("/")),
		"/expired": Doc(`<meta name=robots content="unavailable_after: 1999-01-01">`),
		"/later":   Doc(`<meta http-equiv=refresh content="5; url=/">`), "/now": Doc(`<meta http-equiv=refresh content="0; url=/">`),
		"/preview": Doc(`<meta name=robots content="max-image-preview:none">`), "/two": Doc(Canonical("/"), Canonical("/later")),
	}, Setup{})
	v := As(c, "Googlebot")
	expectRows(t, v, func(p *audit.Page) string {
		if (v.Reason(p) == "") != (p.Indexable == audit.Yes) {
			t.Errorf("%s is %v, with the reason %q", p.Address, p.Indexable, v.Reason(p))
		}
		return strings.TrimSpace(fmt.Sprintf("%s, %s %s", p.Verdict, p.Indexable, p.Cause))
	}, "/ allowed, yes", "/204 allowed, no no content", "/500 allowed, no server error", "/body allowed, no noindex", "/both allowed, no noindex",
		"/copy allowed, no canonical elsewhere", "/expired allowed, no noindex", "/fails allowed, not known no answer", "/gone allowed, no client error",
		"/later allowed, yes", "/moved allowed, no redirect", "/now allowed, no redirect", "/preview allowed, yes", "/two allowed, yes",
		"/x blocked, not known blocked by robots.txt", "http://b.test/s unknown, not known robots.txt not known")

	forGoogle, forBing := v.Find(Home+"/both"), As(c, "bingbot").Find(Home+"/both")
	if !slices.Equal(forGoogle.Directives.Directives, []string{"nofollow", "noindex"}) || !slices.Equal(forBing.Directives.Directives, []string{"nofollow"}) ||
		forBing.Indexable != audit.Yes {
		t.Errorf("two header lines give Googlebot %v and bingbot %v", forGoogle.Directives, forBing.Directives)
	}
}

func TestAnotherSitesPageIsNotCalledIndexable(t *testing.T) {
	v := As(Crawl(t, Routes{"a.test/": Doc("http://b.test/"), "b.test/": Doc(Noindex)}, Within(scope.Rules{External: true})), "Googlebot")
	if p := v.Find("http://b.test/"); p.Status() != 200 || p.Indexable == audit.Yes {
		t.Errorf("status %d, indexable %v", p.Status(), p.Indexable)
	}
}

func TestPartialResultsSaySo(t *testing.T) {
	routes := Routes{"/robots.txt": Text("User-agent: *", "Disallow: /x/", "User-agent: Googlebot", "Disallow: /y/"), "/": Doc("/a", "/x/a"), "/a": Doc()}
	whole := Crawl(t, routes, Setup{})
	for name, c := range map[string]struct {
		view *audit.View
		want string
	}{
		"blocked for us":   {As(whole, "Googlebot"), "--obey Googlebot"},
		"blocked for both": {As(whole, "bingbot"), ""},
		"a limit":          {As(Crawl(t, routes, Setup{Bounds: engine.Bounds{MaxPages: 1}}), "bingbot"), "--max-pages"},
		"obeying":          {As(Crawl(t, routes, Setup{Plan: engine.Plan{Obey: "Googlebot"}}), "Googlebot"), ""},
	} {
		if got := strings.Join(c.view.Notices(), "\n"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: the notices are %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatIf(t *testing.T) {
	c := Crawl(t, Routes{
		"a.test/robots.txt": Text("User-agent: *", "Disallow: /old/"),
		"/":                 Doc("/shop/", "/blog", "/old/a", "<script src=http://b.test/shop/x.js></script>"),
		"/shop/":            Doc("/item", "/listed", "/shop/hidden", "/blog", "<link rel=stylesheet href=/shop/s.css>"),
		"/item":             Doc("/deeper"), "/deeper": Doc(), "/listed": Doc(), "/shop/hidden": Doc(Noindex),
		"/blog": Doc("<link rel=stylesheet href=/shop/s.css>"), "/sitemap.xml": URLSet("/listed", "/shop/"),
	}, Setup{})
	after := Drafted(c, "User-agent: *", "", "Disallow: /shop/")
	impact := audit.WhatIf(As(c, "Googlebot"), after)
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
	if same := audit.WhatIf(As(c, "Googlebot"), Drafted(c, "User-agent: *", "Disallow: /old/*")); len(same.Effects) > 0 {
		t.Errorf("an equivalent draft has the effects %v", same.Effects)
	}
}

func TestDraftStandsInWhereTheSeedRedirects(t *testing.T) {
	c := Crawl(t, Routes{"a.test/": Redirect("http://www.a.test/"), "www.a.test/": Doc("/x"), "www.a.test/x": Doc()}, Setup{})
	if p := Drafted(c, "User-agent: *", "Disallow: /x").Find("http://www.a.test/x"); p.Verdict != audit.Blocked || p.Depth != 1 {
		t.Errorf("%s is %s at depth %d", p.Address, p.Verdict, p.Depth)
	}
}

func TestIgnoreAndBaselineGoURLByURL(t *testing.T) {
	site := func(origin string, listed ...string) Routes {
		for i := range listed {
			listed[i] = origin + listed[i]
		}
		return Routes{"/": Doc(), "/sitemap.xml": URLSet(append(listed, origin+"/")...)}
	}
	v := Google(t, site(Home, append(Numbered("/old/%d", 20), "/new")...))
	const all = "error non-200-in-sitemap /new ×21"
	const onlyNew = "error non-200-in-sitemap /new | 404"
	for text, want := range map[string][]string{"non-200-in-sitemap=/old/": {onlyNew}, "Non-200-In-Sitemap": nil, "broken-link": {all}} {
		Expect(t, checks.WithoutIgnored(checks.Findings(v), []checks.Ignore{Must(checks.ParseIgnore(text))}), Home, want...)
	}
	const staging = "http://staging.test"
	before := As(Crawl(t, site(staging, Numbered("/old/%d", 20)...), Setup{Seed: staging}), "Googlebot")
	Expect(t, checks.NewBaseline(before).New(v, checks.Findings(v)), Home, onlyNew)
	Expect(t, checks.NewBaseline(v).New(v, checks.Findings(v)), Home)
}

func TestWhatIfASitemapLineGoes(t *testing.T) {
	const usual, extra = "Sitemap: " + Home + "/sitemap.xml", "Sitemap: " + Home + "/extra.xml"
	c := Crawl(t, Routes{
		"/robots.txt": Text(usual, extra), "/sitemap.xml": URLSet("/usual", "/both"), "/extra.xml": SitemapIndex("/part.xml"), "/part.xml": URLSet("/", "/only", "/both"),
		"/": Doc(), "/usual": Doc(), "/both": Doc(), "/only": Doc("/under"), "/under": Doc(),
	}, Setup{})
	const lost = "cut-off " + extra + " /only, /under; reached until now through /extra.xml, which is no longer named"
	for draft, want := range map[string]string{
		usual: lost, "": lost, extra: "",
		"Sitemap: /new.xml": lost + " (the crawl did not read " + Home + "/new.xml, which may list them)",
	} {
		got := ""
		for _, effect := range audit.WhatIf(As(c, "Googlebot"), Drafted(c, draft)).Effects {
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
	hosts := Must(audit.ParseHostMap([]string{"b.test=a.test"}))
	for from, to := range map[string]string{"http://b.test:81": "http://a.test:82", "http://b.test:8080": "https://a.test"} {
		if got := Must(hosts.Fit(site(to), site(from))).Origin(from); got != to {
			t.Errorf("%s is read as %s, want %s", from, got, to)
		}
	}
	if _, err := hosts.Fit(site(Home), site("http://b.test:81", "http://b.test:82")); err == nil || !strings.Contains(err.Error(), "b.test:81 or b.test:82") {
		t.Errorf("two ports give %v", err)
	}
}
