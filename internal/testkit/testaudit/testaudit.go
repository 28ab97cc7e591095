// Package testaudit crawls small sites for the tests of the audit and its checks.
package testaudit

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
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

// Home is the origin of a site in memory.
const Home = "http://a.test"

// Setup is how a site is crawled. The zero value crawls all of it from home.
type Setup struct {
	Seed   string
	Plan   engine.Plan
	Bounds engine.Bounds
}

// Must panics at an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Crawl runs the real crawler on a site in memory, under a fake clock, and loads what it stored.
func Crawl(t *testing.T, routes Routes, s Setup) (loaded *audit.Crawl) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		site := InMemory(t, routes)
		s.Plan.Seeds = []weburl.URL{Must(weburl.Parse(cmp.Or(s.Seed, Home)))}
		loaded = CrawlWith(t, &s.Plan, s.Bounds, fetch.Options{Dial: site.Dial, LookupIP: site.LookupIP})
	})
	return loaded
}

// CrawlWith is Crawl for any plan and network.
func CrawlWith(t *testing.T, plan *engine.Plan, bounds engine.Bounds, network fetch.Options) *audit.Crawl {
	db := testpg.OpenStore(t)
	defer db.Close()
	snapshot := crawlInto(t, db, plan, bounds, network)
	defer snapshot.Close()
	return Must(audit.Load(snapshot))
}

func crawlInto(t *testing.T, db *store.DB, plan *engine.Plan, bounds engine.Bounds, network fetch.Options) *store.Snapshot {
	base := Must(fetch.NewBase(plan.Network(network)))
	defer base.CloseIdleConnections()
	opts := engine.Options{Bounds: bounds, Pacer: fetch.NewPacer(base, fetch.Limits{Rate: fetch.Unlimited})}
	Must(engine.RunLocal(t.Context(), db, plan, opts, nil))
	return Must(db.Snapshot(t.Context(), ""))
}

// As is an agent's view.
func As(c *audit.Crawl, agent string) *audit.View { return c.View(robots.LookupAgent(agent), nil) }

// Google crawls a whole site, and returns Googlebot's view.
func Google(t *testing.T, routes Routes) *audit.View {
	t.Helper()
	return As(Crawl(t, routes, Setup{}), "Googlebot")
}

// Drafted is Googlebot's view under a draft of these lines.
func Drafted(c *audit.Crawl, lines ...string) *audit.View {
	return c.View(robots.LookupAgent("Googlebot"), &audit.Draft{Name: "draft.txt", File: robots.Parse([]byte(strings.Join(lines, "\n")))})
}

// Doc gives a sound page with a title and text of its own. A part that starts
// with "/" or "http" is a link; any other goes into the head.
func Doc(parts ...string) http.HandlerFunc {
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

// Noindex is a part for Doc.
const Noindex = `<meta name="robots" content="noindex">`

// Canonical is a part for Doc.
func Canonical(path string) string { return `<link rel="canonical" href="` + Home + path + `">` }

// Alternate is a hreflang, as a part for Doc.
func Alternate(code, path string) string {
	return `<link rel="alternate" hreflang="` + code + `" href="` + Home + path + `">`
}

// WithHeader adds a line such as "Name: value" to an answer.
func WithHeader(line string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name, value, _ := strings.Cut(line, ": ")
		w.Header().Add(name, value)
		next(w, r)
	}
}

// XML gives a sitemap with that root element.
func XML(root, entries string) http.HandlerFunc {
	return Answer(200, `<?xml version="1.0" encoding="UTF-8"?>`+"\n<"+root+` xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:xhtml="http://www.w3.org/1999/xhtml">`+
		"\n"+entries+"</"+root+">", "Content-Type: application/xml")
}

// Locs writes a sitemap's entries.
func Locs(element string, paths []string) (entries string) {
	for _, path := range paths {
		if strings.HasPrefix(path, "/") {
			path = Home + path
		}
		entries += "<" + element + "><loc>" + path + "</loc></" + element + ">\n"
	}
	return entries
}

// URLSet gives a sitemap of pages.
func URLSet(paths ...string) http.HandlerFunc { return XML("urlset", Locs("url", paths)) }

// SitemapIndex gives a sitemap of sitemaps.
func SitemapIndex(paths ...string) http.HandlerFunc {
	return XML("sitemapindex", Locs("sitemap", paths))
}

// Numbered fills a format with the numbers below n.
func Numbered(format string, n int) (paths []string) {
	for i := range n {
		paths = append(paths, fmt.Sprintf(format, i))
	}
	return paths
}

// Expect needs exactly the findings wanted, each written "severity code path",
// then "×N" if it affects several URLs, then " | " before each text that its evidence holds.
// Few test pages are whole, so advice on content and links counts only for a code that is wanted.
func Expect(t *testing.T, findings []checks.Finding, origin string, want ...string) {
	t.Helper()
	wanted := strings.Join(want, "\n")
	want = slices.Clone(want)
	for _, f := range findings {
		if IsAdvice(f) && !strings.Contains(wanted, " "+string(f.Code)+" ") {
			continue
		}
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

// IsAdvice reports whether a finding is mere advice on content or links.
func IsAdvice(f checks.Finding) bool {
	return f.Severity == robots.Info && (f.Check.Topic == checks.Content || f.Check.Topic == checks.Links)
}

// Within is the setup for a crawl with those rules of scope.
func Within(rules scope.Rules) Setup { return Setup{Plan: engine.Plan{Scope: rules}} }
