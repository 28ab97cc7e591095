package engine_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/store"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

const rules = "User-agent: *\nDisallow: /private\n"

// hops routes robots.txt through n redirects, across hosts, to the rules.
func hops(n int) Routes {
	routes, from := Routes{}, "a.test/robots.txt"
	for i := range n {
		to := fmt.Sprintf("%c.test/hop%d", 'a'+i%2, i)
		routes[from], from = Redirect("http://"+to), to
	}
	routes[from] = Text(rules)
	return routes
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	fmt.Fprint(w, text)
	w.Close()
	return out.String()
}

func TestFetchOutcomeTable(t *testing.T) {
	const obeyed, allAllowed, unreachable = "obeyed", "all allowed", "unreachable"
	answering := func(h http.HandlerFunc) Routes { return Routes{"/robots.txt": h} }
	for name, c := range map[string]struct {
		routes Routes
		want   string
	}{
		"200":                   {answering(Text(rules)), obeyed},
		"203 as HTML":           {answering(Answer(203, rules, "Content-Type: text/html; charset=utf-16")), obeyed},
		"gzip":                  {answering(Answer(200, gzipped(rules), "Content-Encoding: gzip")), obeyed},
		"rules past the cap":    {answering(Answer(200, gzipped(strings.Repeat("\n", 512_000)+rules), "Content-Encoding: gzip")), allAllowed},
		"five hops":             {hops(5), obeyed},
		"six hops":              {hops(6), allAllowed},
		"loop":                  {answering(Redirect("/robots.txt")), allAllowed},
		"401":                   {answering(Answer(401, rules)), allAllowed},
		"403 mislabelled gzip":  {answering(Answer(403, "<html>No</html>", "Content-Encoding: gzip")), allAllowed},
		"404":                   {answering(Answer(404, rules)), allAllowed},
		"429":                   {answering(Answer(429, "")), unreachable},
		"500":                   {answering(Answer(500, "")), unreachable},
		"503":                   {answering(Answer(503, "")), unreachable},
		"time-out":              {answering(Hang), unreachable},
		"reset":                 {answering(HangUp), unreachable},
		"cut body":              {answering(Answer(200, "User-agent: *\n", "Content-Length: 500")), unreachable},
		"redirect to dead name": {answering(Redirect("http://gone.invalid/robots.txt")), unreachable},
		"redirect to private":   {answering(Redirect("http://10.0.0.1/robots.txt")), unreachable},
	} {
		t.Run(name, func(t *testing.T) {
			c.routes["a.test/"] = Links("/private")
			withSite(t, c.routes, func(r *rig) {
				switch c.want {
				case obeyed:
					r.run(store.Complete)
					r.expect("/", "200", "/private", "blocked")
					r.requested("/private", 0)
				case allAllowed:
					r.run(store.Complete)
					r.expect("/", "200", "/private", "404")
				case unreachable:
					r.run(store.Stopped)
					r.expect("/", "queued")
					r.requested("/robots.txt", len(r.site.Targets()))
					r.site.Set("/robots.txt", Text(rules))
					r.run(store.Complete)
					r.expect("/", "200", "/private", "blocked")
				}
			})
		})
	}
}

func TestUnreachableRobotsIsRetriedWithBackOff(t *testing.T) {
	routes := Routes{"/robots.txt": InTurn(Answer(503, ""), Answer(503, ""), Answer(503, ""), Text(rules)), "/": Links()}
	withSite(t, routes, func(r *rig) {
		r.run(store.Complete)
		r.expect("/", "200")
		r.told("http://a.test/robots.txt is unreachable (it answered 503")
		requests := r.site.Requests()
		for i, want := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second} {
			if gap := requests[i+1].At.Sub(requests[i].At); gap < want || requests[i+1].Target != "/robots.txt" {
				r.Errorf("request %d: %s after %v, want robots.txt after %v", i+1, requests[i+1].Target, gap, want)
			}
		}
	})
}

func TestRedirectedRulesBindOnlyTheFirstOrigin(t *testing.T) {
	routes := hops(2)
	routes["a.test/"] = Links("/private", "http://b.test/private")
	withSite(t, routes, func(r *rig) {
		r.plan.Scope.External = true
		r.run(store.Complete)
		r.expect("/", "200", "/private", "blocked", "http://b.test/private", "404")
	})
}

func TestRedirectIntoForbiddenPathIsNotFollowed(t *testing.T) {
	routes := Routes{"/robots.txt": Text(rules), "/": Links("/a", "/b"), "/a": Redirect("/private/x"), "/b": Redirect("http://www.a.test/private")}
	withSite(t, routes, func(r *rig) {
		r.run(store.Complete)
		r.expect("/", "200", "/a", "301", "/b", "301", "/private/x", "blocked", "http://www.a.test/private", "blocked")
		r.requested("/private/x", 0)
		r.requested("/private", 0)
	})
}

func TestLongCrawlObeysTheNewFileForQueuedURLs(t *testing.T) {
	const delay = "User-agent: *\nCrawl-delay: 28000\n" // three requests a day
	routes := Routes{
		"/robots.txt": InTurn(Text(delay, "Disallow: /opens"), Text(delay, "Disallow: /closes")),
		"/":           Links("/1", "/2", "/closes", "/opens"),
	}
	withSite(t, routes, func(r *rig) {
		r.plan.Scope.NoSitemaps, r.bounds.MaxWait = true, 24*time.Hour
		r.run(store.Complete)
		r.expect("/", "200", "/1", "404", "/2", "404", "/closes", "blocked", "/opens", "404")
		r.requested("/closes", 0)
	})
}

func TestLastGoodCopyIsObeyedAfterTwelveHours(t *testing.T) {
	routes := Routes{
		"/robots.txt": InTurn(Answer(200, rules, "Cache-Control: max-age=60"), Answer(500, "")),
		"/":           InTurn(Answer(503, "", "Retry-After: 100"), Links("/private")),
	}
	withSite(t, routes, func(r *rig) {
		r.plan.Scope.NoSitemaps, r.bounds.MaxWait = true, 13*time.Hour
		start := time.Now()
		r.run(store.Complete)
		r.expect("/", "200", "/private", "blocked")
		if took := time.Since(start); took < 12*time.Hour {
			r.Errorf("the page was fetched after %v", took)
		}
	})
}

func TestOwnersOverrides(t *testing.T) {
	routes := Routes{"/robots.txt": Text("User-agent: *", "Disallow: /", "User-agent: Googlebot", "Disallow: /a"), "/": Links("/a", "/private", "http://www.a.test/")}
	withSite(t, routes, func(r *rig) {
		r.run(store.Complete)
		r.expect("/", "blocked")

		r.plan.Obey = "Googlebot-Image"
		r.run(store.Complete)
		r.requested("/a", 0)
		r.requested("a.test/private", 1)

		r.site.Forget()
		r.plan.Obey, r.plan.Override = "", &store.Override{Body: []byte(rules)}
		r.run(store.Complete)
		r.expect("/", "200", "/a", "404", "/private", "blocked", "http://www.a.test/", "blocked")
		r.requested("a.test/robots.txt", 0)
	})
}
