package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/store"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func TestWhatLinksRequest(t *testing.T) {
	for name, c := range map[string]struct {
		page http.HandlerFunc
		want []string
	}{
		"refresh":        {HTML(`<meta http-equiv="refresh" content="0; URL='/new'">`), []string{"/new"}},
		"srcset":         {HTML(`<img srcset="/i/w_400,h_300/a.jpg 400w,/i/w_800,h_600/a.jpg 800w">`), []string{"/i/w_400,h_300/a.jpg", "/i/w_800,h_600/a.jpg"}},
		"base":           {HTML(`<base href="http://a.test/"><link rel="stylesheet" href="css/a.css">`), []string{"/css/a.css"}},
		"gb2312":         {HTML("<meta charset=\"gb2312\"><a href=\"/\xd6\xd0?q=\xd6\xd0\">"), []string{"/%E4%B8%AD?q=%D6%D0"}},
		"header charset": {Answer(200, "<a href=\"/caf\xe9\">", "Content-Type: text/html; charset=iso-8859-1"), []string{"/caf%C3%A9"}},
		"encoding none":  {HTML(`<a href="/a">`, "Content-Encoding: none"), []string{"/a"}},
		"no content type": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header()["Content-Type"] = nil
			fmt.Fprint(w, `<html><a href="/a">`)
		}, []string{"/a"}},
		"exact on wire":    {Links("/x%2Fy|z", "/q?b=1&amp;a=2", "/bare?", "/.//two"), []string{"/x%2Fy|z", "/q?b=1&a=2", "/bare?", "//two"}},
		"one URL":          {Links("/a#x", "/a#y", "../../a", "HTTP://A.TEST:80/a", "#top", "", "mailto:a@a.test", "javascript:go()"), []string{"/a"}},
		"query only":       {Links("?p=2"), []string{"/shop/12/item?p=2"}},
		"deep nesting":     {HTML(strings.Repeat("<div>", 600) + `<a href="/a">`), []string{"/a"}},
		"error page":       {Answer(404, `<a href="/a">`, "Content-Type: text/html"), nil},
		"bad Location":     {Redirect("http://[bad"), nil},
		"Location with %":  {Redirect("/a b?50%"), []string{"/a%20b?50%"}},
		"canonical header": {HTML("", `Link: </a>; rel="canonical"`), []string{"/a"}},
	} {
		t.Run(name, func(t *testing.T) {
			withSite(t, Routes{"/shop/12/item": c.page}, func(r *rig) {
				r.plan.Seeds, r.plan.Scope = urls(home+"/shop/12/item"), scope.Rules{Assets: true, NoSitemaps: true}
				r.run(store.Complete)
				if got := r.site.Targets()[2:]; fmt.Sprint(got) != fmt.Sprint(c.want) || r.end.Totals.Fetched != 1+len(c.want) {
					r.Errorf("requested %q, want %q; rows %v", got, c.want, r.rows())
				}
			})
		})
	}
}

func TestSameReferenceOnTwoPagesIsTwoURLs(t *testing.T) {
	relative := Links("x", "?q", "../y")
	withSite(t, Routes{"/": Links("/a/b/1", "/a/b/2", "/c/d/1"), "/a/b/1": relative, "/a/b/2": relative, "/c/d/1": relative}, func(r *rig) {
		r.run(store.Complete)
		r.expect("/", "200", "/a/b/1", "200", "/a/b/2", "200", "/c/d/1", "200",
			"/a/b/x", "404", "/c/d/x", "404", "/a/y", "404", "/c/y", "404", "/a/b/1?q", "404", "/a/b/2?q", "404", "/c/d/1?q", "404")
	})
}

func TestScopeRules(t *testing.T) {
	page := HTML(`<a href="/a?utm_x=1&k=2"></a><a href="/blog/b"></a><a href="/n" rel="ugc,nofollow"></a><img src="http://cdn.test/i.png">
		<a href="http://www.a.test/w"></a><a href="http://sub.a.test/s"></a><a href="http://a.test:81/p"></a>`)
	for name, c := range map[string]struct {
		rules scope.Rules
		want  string
	}{
		"default":         {scope.Rules{}, "/a?utm_x=1&k=2 /blog/b /w"},
		"subdomains":      {scope.Rules{Subdomains: true}, "/a?utm_x=1&k=2 /blog/b /w /s"},
		"include":         {scope.Rules{Include: []string{"/blog/"}}, "/blog/b"},
		"exclude":         {scope.Rules{Exclude: []string{"/*?", "/w$"}}, "/blog/b"},
		"drop-param":      {scope.Rules{DropParams: []string{"utm_*"}}, "/a?k=2 /blog/b /w"},
		"follow-nofollow": {scope.Rules{FollowNofollow: true}, "/a?utm_x=1&k=2 /blog/b /n /w"},
		"no-follow":       {scope.Rules{NoFollow: true}, ""},
		"assets":          {scope.Rules{NoFollow: true, Assets: true}, "/i.png"},
		"external":        {scope.Rules{Include: []string{"/none"}, External: true}, "/s /p"},
	} {
		t.Run(name, func(t *testing.T) {
			withSite(t, Routes{"a.test/": page, "sub.a.test/s": Links()}, func(r *rig) {
				r.plan.Scope = c.rules
				r.run(store.Complete)
				want := strings.Fields(c.want)
				for _, target := range want {
					r.requested(target, 1)
				}
				r.requested("cdn.test/robots.txt", 1) // an image always gets a verdict
				if rows := r.rows(); r.end.Totals.Fetched != 1+len(want) || len(rows) != 8 {
					r.Errorf("rows %v, want only %q fetched", rows, want)
				}
			})
		})
	}
}

func TestFollowedLinkOutweighsNofollow(t *testing.T) {
	routes := Routes{
		"/":     HTML(`<a href="/x" rel=nofollow></a><img src="/y"><a href="/next"></a><a href="/meta"></a>`),
		"/next": Links("/x", "/y"),
		"/meta": HTML(`<meta name=robots content=nofollow><a href="/z">`),
	}
	withSite(t, routes, func(r *rig) {
		r.run(store.Complete)
		r.expect("/", "200", "/next", "200", "/meta", "200", "/x", "404", "/y", "404", "/z", "skipped")
	})
}

func TestSeedRedirectsWidenTheScopeWithinItsDomain(t *testing.T) {
	routes := Routes{
		"a.test/":                Redirect("http://shop.a.test/"),
		"shop.a.test/":           Links("http://shop.a.test/a", "/private"),
		"shop.a.test/robots.txt": Text(rules),
		"b.test/":                Redirect("http://other.test/"),
	}
	withSite(t, routes, func(r *rig) {
		r.plan.Seeds = urls(home, "http://b.test")
		r.run(store.Complete)
		r.expect("/", "301", "http://shop.a.test/", "200", "http://shop.a.test/a", "404", "http://shop.a.test/private", "blocked",
			"http://b.test/", "301", "http://other.test/", "skipped")
		r.told("http://shop.a.test joins the crawl")
	})
}

func TestLinkMetBeforeItsOriginJoinedIsFetched(t *testing.T) {
	late := func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(10 * time.Second)
		Redirect("http://shop.a.test/")(w, r)
	}
	withSite(t, Routes{"a.test/": late, "b.test/": Links("http://shop.a.test/early")}, func(r *rig) {
		r.plan.Seeds = urls(home, "http://b.test")
		r.run(store.Complete)
		r.requested("shop.a.test/early", 1)
	})
}

func TestCookieRedirect(t *testing.T) {
	gate := func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("seen"); err != nil {
			Answer(302, "", "Location: /a", "Set-Cookie: seen=1")(w, r)
		}
	}
	routes := Routes{"/": Links("/a", "/loop"), "/a": gate, "/loop": Answer(302, "", "Location: /loop", "Set-Cookie: n=1")}
	withSite(t, routes, func(r *rig) {
		r.run(store.Complete)
		r.expect("/", "200", "/a", "302", "/loop", "302")
		r.requested("/a", 1)
		r.network.Cookies = true
		r.run(store.Complete)
		r.expect("/", "200", "/a", "200", "/loop", "302")
	})
}

func TestEndlessBodies(t *testing.T) {
	var sent atomic.Int64
	endless := func(contentType string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			for {
				n, err := fmt.Fprint(w, `<a href="/found">`+strings.Repeat(" ", 1000))
				if sent.Add(int64(n)); err != nil {
					return
				}
			}
		}
	}
	withSite(t, Routes{"/": Links("/live", "/long"), "/live": endless("audio/mpeg"), "/long": endless("text/html")}, func(r *rig) {
		r.plan.MaxBody = 100_000
		start := time.Now()
		r.run(store.Complete)
		r.expect("/", "200", "/live", "200", "/long", "200", "/found", "404")
		if took := time.Since(start); sent.Load() > 200_000 || took > 1100*time.Millisecond {
			r.Errorf("%d bytes were sent, in %v", sent.Load(), took)
		}
	})
}

func TestTrapsEndWithNoLimitSet(t *testing.T) {
	var sessions atomic.Int64
	for name, c := range map[string]struct {
		seed  string
		links func(r *http.Request) []string
		most  int
	}{
		"doubling paths": {"/event/1/", func(*http.Request) []string { return []string{"www.example.org/", "www.example.net/"} }, 40},
		"growing query":  {"/?a=1", func(r *http.Request) []string { return []string{r.RequestURI + "&amp;a=1"} }, 5},
		"calendar": {"/cal/2000-01", func(r *http.Request) []string {
			month, _ := time.Parse("/cal/2006-01", r.URL.Path)
			return []string{month.AddDate(0, 1, 0).Format("/cal/2006-01"), month.AddDate(0, -1, 0).Format("/cal/2006-01")}
		}, 1400},
		"session ids": {"/?sid=0", func(*http.Request) []string {
			return []string{fmt.Sprint("/?sid=", sessions.Add(1)), fmt.Sprint("/?sid=", sessions.Add(1))}
		}, 1100},
	} {
		t.Run(name, func(t *testing.T) {
			trap := func(w http.ResponseWriter, r *http.Request) { Links(c.links(r)...)(w, r) }
			withSite(t, Routes{"/robots.txt": Text(), "*": trap}, func(r *rig) {
				r.plan.Seeds, r.plan.Scope.NoSitemaps, r.limits.Rate = urls(home+c.seed), true, fetch.Unlimited
				r.run(store.Complete)
				if fetched := r.end.Totals.Fetched; fetched > c.most || len(r.rows()) == fetched {
					r.Errorf("%d fetched of %d rows, want at most %d and some skipped", fetched, len(r.rows()), c.most)
				}
			})
		})
	}
}

func urlset(locs ...string) http.HandlerFunc {
	return Answer(200, `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>`+strings.Join(locs, "</loc></url>\n<url><loc>")+`</loc></url></urlset>`)
}

func index(locs ...string) http.HandlerFunc {
	return Answer(200, `<sitemapindex><sitemap><loc>`+strings.Join(locs, "</loc></sitemap><sitemap><loc>")+`</loc></sitemap></sitemapindex>`)
}

func TestSitemaps(t *testing.T) {
	routes := Routes{
		"/robots.txt":   Text(rules, "Sitemap: /a.xml", "Sitemap: http://a.test/sitemap.xml", "Sitemap: http://a.test/private.xml"),
		"/a.xml":        urlset(home+"/1", home+"/caf&eacute;", home+"/3", home+"/private"),
		"/sitemap.xml":  index(home+"/old.xml", home+"/posts.txt.gz"),
		"/old.xml":      Redirect("/sitemap.xml"),
		"/posts.txt.gz": Answer(200, gzipped(home+"/post\n")),
	}
	withSite(t, routes, func(r *rig) {
		r.run(store.Complete)
		r.expect("/", "404", "/1", "404", "/3", "404", "/private", "blocked", "/post", "404")
		r.requested("/sitemap.xml", 1)
		r.requested("/private.xml", 0)
	})
}

func TestGuessedSitemapThatRedirectsToAPageDoesNotHideIt(t *testing.T) {
	withSite(t, Routes{"/": Links("/a"), "/a": Links("/b"), "/b": Links("/c"), "/sitemap.xml": Redirect("/b")}, func(r *rig) {
		r.run(store.Complete)
		r.expect("/", "200", "/a", "200", "/b", "200", "/c", "404")
	})
}
