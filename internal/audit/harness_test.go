package audit_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

const home = "http://a.test"

// setup is how a site is crawled. The zero value crawls all of it from home.
type setup struct {
	seed   string
	plan   engine.Plan
	bounds engine.Bounds
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// crawl runs the real crawler on a site in memory, under a fake clock, and loads what it stored.
func crawl(t *testing.T, routes Routes, s setup) (loaded *audit.Crawl) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		site := InMemory(t, routes)
		s.plan.Seeds = []weburl.URL{must(weburl.Parse(cmp.Or(s.seed, home)))}
		loaded = crawlWith(t, &s.plan, s.bounds, fetch.Options{Dial: site.Dial, LookupIP: site.LookupIP})
	})
	return loaded
}

func crawlWith(t *testing.T, plan *engine.Plan, bounds engine.Bounds, network fetch.Options) *audit.Crawl {
	db := testpg.OpenStore(t)
	defer db.Close()
	snapshot := crawlInto(t, db, plan, bounds, network)
	defer snapshot.Close()
	return must(audit.Load(snapshot))
}

func crawlInto(t *testing.T, db *store.DB, plan *engine.Plan, bounds engine.Bounds, network fetch.Options) *store.Snapshot {
	base := must(fetch.NewBase(plan.Network(network)))
	defer base.CloseIdleConnections()
	opts := engine.Options{Bounds: bounds, Pacer: fetch.NewPacer(base, fetch.Limits{Rate: fetch.Unlimited})}
	must(engine.RunLocal(t.Context(), db, plan, opts, nil))
	return must(db.Snapshot(t.Context(), ""))
}

func as(c *audit.Crawl, agent string) *audit.View { return c.View(robots.LookupAgent(agent), nil) }

func google(t *testing.T, routes Routes) *audit.View {
	t.Helper()
	return as(crawl(t, routes, setup{}), "Googlebot")
}

func drafted(c *audit.Crawl, lines ...string) *audit.View {
	return c.View(robots.LookupAgent("Googlebot"), &audit.Draft{Name: "draft.txt", File: robots.Parse([]byte(strings.Join(lines, "\n")))})
}

// doc gives a sound page with a title and text of its own. A part that starts
// with "/" or "http" is a link; any other goes into the head.
func doc(parts ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		head, body := "", ""
		for _, part := range parts {
			if strings.HasPrefix(part, "/") || strings.HasPrefix(part, "http") {
				body += `<a href="` + part + `">link</a>`
			} else {
				head += part
			}
		}
		name := strings.NewReplacer("404", "x").Replace(r.RequestURI)
		HTML(fmt.Sprintf("<title>Page %s</title>%s<h1>About %[1]s</h1>%[3]s", name, head, body))(w, r)
	}
}

const noindex = `<meta name="robots" content="noindex">`

func canonical(path string) string { return `<link rel="canonical" href="` + home + path + `">` }

func alternate(code, path string) string {
	return `<link rel="alternate" hreflang="` + code + `" href="` + home + path + `">`
}

func withHeader(line string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name, value, _ := strings.Cut(line, ": ")
		w.Header().Add(name, value)
		next(w, r)
	}
}

func xml(root, entries string) http.HandlerFunc {
	return Answer(200, `<?xml version="1.0" encoding="UTF-8"?>`+"\n<"+root+` xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:xhtml="http://www.w3.org/1999/xhtml">`+
		"\n"+entries+"</"+root+">", "Content-Type: application/xml")
}

func locs(element string, paths []string) (entries string) {
	for _, path := range paths {
		if strings.HasPrefix(path, "/") {
			path = home + path
		}
		entries += "<" + element + "><loc>" + path + "</loc></" + element + ">\n"
	}
	return entries
}

func urlset(paths ...string) http.HandlerFunc { return xml("urlset", locs("url", paths)) }
func index(paths ...string) http.HandlerFunc  { return xml("sitemapindex", locs("sitemap", paths)) }

func numbered(format string, n int) (paths []string) {
	for i := range n {
		paths = append(paths, fmt.Sprintf(format, i))
	}
	return paths
}

// expect needs exactly the findings wanted, each written "severity code path",
// then "×N" if it affects several URLs, then " | " before each text that its evidence holds.
func expect(t *testing.T, findings []audit.Finding, origin string, want ...string) {
	t.Helper()
	want = slices.Clone(want)
	for _, f := range findings {
		name := fmt.Sprintf("%s %s %s", f.Severity, f.Code, strings.TrimPrefix(f.URL, origin))
		if len(f.Affected) > 1 {
			name += fmt.Sprintf(" ×%d", len(f.Affected))
		}
		evidence := strings.ReplaceAll(f.Evidence, origin, "")
		i := slices.IndexFunc(want, func(w string) bool {
			parts := strings.Split(w, " | ")
			return parts[0] == name && !slices.ContainsFunc(parts[1:], func(text string) bool { return !strings.Contains(evidence, text) })
		})
		if i < 0 || f.Fix == "" {
			t.Errorf("unexpected: %s | %s (fix: %q)", name, evidence, f.Fix)
			continue
		}
		want = slices.Delete(want, i, i+1)
	}
	for _, missing := range want {
		t.Errorf("missing: %s", missing)
	}
}
