package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/crawlvet/crawlvet/internal/store"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

var actions = []string{"/logout", "/posts/7/delete", "/?add-to-cart=3", "/vote?_wpnonce=1a", "/exit", "/basket/clear", "/p/1/remove", "/signout"}

func TestLinksThatActAreSkippedOnlyInTheUsersName(t *testing.T) {
	routes := Routes{
		"/": HTML(`<a href=/logout></a><a href=/posts/7/delete></a><a href="/?add-to-cart=3"></a><a href="/vote?_wpnonce=1a"></a>
			<a href=/exit>Log out</a><img src=/basket/clear><a href=/old></a><a href=/blog/how-to-log-out>How to log out</a>`),
		"/old": Redirect("/p/1/remove"), "/sitemap.xml": urlset(home + "/signout"), "/blog/how-to-log-out": Links(),
	}
	for name, c := range map[string]struct {
		header   http.Header
		cookies  bool
		requests int
	}{
		"a cookie given": {header: http.Header{"Cookie": {"s=1"}}},
		"a password":     {header: http.Header{"Authorization": {"Basic YTpi"}}},
		"cookies kept":   {cookies: true},
		"a language":     {header: http.Header{"Accept-Language": {"de"}}, requests: 1},
		"nothing":        {requests: 1},
	} {
		t.Run(name, func(t *testing.T) {
			withSite(t, routes, func(r *rig) {
				r.network.Header, r.network.Cookies, r.plan.Scope.Assets = c.header, c.cookies, true
				r.run(store.Complete)
				r.requested("/blog/how-to-log-out", 1)
				for _, target := range actions {
					r.requested(target, c.requests)
				}
			})
		})
	}
}

func TestAListedActionIsSkippedToo(t *testing.T) {
	withSite(t, Routes{"/": Links()}, func(r *rig) {
		r.network.Cookies, r.plan.List = true, urls(home+"/logout")
		r.run(store.Complete)
		r.expect("/", "200", "/logout", "skipped")
	})
}

// members is a site of 40 pages for whoever has the cookie. The first cookie works for 12 requests.
func members(menu string, signedOut http.HandlerFunc) Routes {
	var served atomic.Int32
	return Routes{"/robots.txt": Text(), "/login": Links(), "*": func(w http.ResponseWriter, r *http.Request) {
		if cookie := r.Header.Get("Cookie"); cookie != "s=new" && (cookie != "s=old" || served.Add(1) > 12) {
			signedOut(w, r)
			return
		}
		body := menu
		for n := range 40 {
			body += fmt.Sprintf("<a href=/p%d></a>", n)
		}
		HTML(body)(w, r)
	}}
}

func TestALostSessionStopsTheCrawlUntilThereIsANewOne(t *testing.T) {
	const signOut = "<a href=/logout>Log out</a>"
	for name, routes := range map[string]Routes{
		"public pages":           members(signOut, HTML("<a href=/outside></a>")),
		"a redirect":             members(signOut, Redirect("/login")),
		"a 404":                  members(signOut, Answer(404, "")),
		"a 401, with no link":    members("", Answer(401, "")),
		"a form, with no link":   members("", HTML(`<a href=/outside></a><input type="password">`)),
		"another site's sign-in": members("", Redirect("http://sso.test/outside")),
	} {
		t.Run(name, func(t *testing.T) {
			withSite(t, routes, func(r *rig) {
				r.plan.Scope.NoSitemaps = true
				for _, cookie := range []string{"s=old", "s=old", ""} { // running again mends nothing
					if r.network.Header = nil; cookie != "" {
						r.network.Header = http.Header{"Cookie": {cookie}}
					}
					r.run(store.Stopped)
					if waits := r.end.Waiting; len(waits) != 1 || !strings.Contains(waits[0].Reason, "the session has ended") || r.end.Totals.Fetched != 12 {
						r.Fatalf("%+v", r.end)
					}
				}
				r.network.Header = http.Header{"Cookie": {"s=new"}}
				r.run(store.Complete)
				for target, state := range r.rows() {
					if state != "200" && target != "/logout" {
						r.Errorf("%s is %s", target, state)
					}
				}
			})
		})
	}
}

func TestPagesThatOnlyLookSignedOutAreStored(t *testing.T) {
	routes := Routes{
		"/":       HTML(`<a href=/logout></a><a href=/cached></a><a href=/admin></a><a href=/gone></a><a href=/moved></a>`),
		"/cached": Links("/login"), "/login": HTML(`<input type="password">`), "/admin": Answer(403, ""), "/moved": Redirect("/login"),
	}
	withSite(t, routes, func(r *rig) {
		r.network.Header = http.Header{"Cookie": {"s=1"}}
		r.run(store.Complete)
		r.expect("/", "200", "/logout", "skipped", "/cached", "200", "/login", "200", "/admin", "403", "/gone", "404", "/moved", "301")
		if gap := r.site.ShortestGap(); gap.Seconds() < 0.2 {
			r.Errorf("two requests were %v apart", gap)
		}
	})
}

func TestASessionOutlivesItsPage(t *testing.T) {
	routes := Routes{"/": InTurn(Links("/logout", "/a", "/gone"), Answer(404, "")), "/a": Links("/logout")}
	withSite(t, routes, func(r *rig) {
		r.network.Header = http.Header{"Cookie": {"s=1"}}
		r.run(store.Complete)
		r.expect("/", "200", "/logout", "skipped", "/a", "200", "/gone", "404")
	})
}

func TestASessionIsCheckedWithinTheCrawlDelay(t *testing.T) {
	routes := Routes{"/robots.txt": Text("User-agent: *", "Crawl-delay: 10"), "/": Links("/logout", "/gone")}
	withSite(t, routes, func(r *rig) {
		r.network.Header = http.Header{"Cookie": {"s=1"}}
		r.run(store.Complete)
		if gap := r.site.ShortestGap(); gap.Seconds() < 10 || r.rows()["/gone"] != "404" {
			r.Errorf("two requests were %v apart; rows: %v", gap, r.rows())
		}
	})
}

func TestASessionThatWasNeverThereIsToldOf(t *testing.T) {
	withSite(t, Routes{"/": Links("/login")}, func(r *rig) {
		r.network.Header = http.Header{"Cookie": {"s=1"}}
		r.run(store.Complete)
		r.told("offers to sign in")
	})
}
