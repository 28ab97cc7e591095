package audit_test

import (
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	. "github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func TestNothingIsClaimedOfWhatLiesPastTheCut(t *testing.T) {
	padding := "<!--" + strings.Repeat("x", 5000) + "-->"
	cut := []string{"/script", "/blank", "/untitled", "/twin-a", "/twin-b", "/late-noindex", "/wording"}
	pages := append([]string{"/early-noindex"}, cut...)
	routes := Routes{
		"/robots.txt":    Answer(200, "Sitemap: "+Home+"/sitemap.xml\n"),
		"/sitemap.xml":   URLSet(append([]string{"/", "/linked-late"}, cut...)...),
		"/":              Doc(pages...),
		"/script":        HTML("<title>Script</title><script></script>" + padding + `<p>Text <a href="/linked-late">link</a>`),
		"/blank":         HTML("<title>Blank</title>" + padding + "<p>Some text"),
		"/untitled":      HTML("<p>Other text" + padding + "<title>Late</title>"),
		"/twin-a":        HTML("<title>Twin</title><p>Menu" + padding + "<p>One"),
		"/twin-b":        HTML("<title>Twin</title><p>Menu" + padding + "<p>Two"),
		"/late-noindex":  HTML("<title>Late noindex</title>" + padding + Noindex),
		"/wording":       HTML("<title>Songs</title><p>Not found" + padding + "<p>is the name of a song"),
		"/early-noindex": HTML(Noindex + padding),
		"/linked-late":   Doc(),
	}
	v := As(Crawl(t, routes, Setup{Plan: engine.Plan{MaxBody: 2000}}), "Googlebot")
	Expect(t, checks.Findings(v), Home)
	for _, path := range cut {
		if p := v.Find(Home + path); p.Indexable != audit.NotKnown || !strings.Contains(v.Reason(p), "--max-body") {
			t.Errorf("%s: indexable is %s (%s)", path, p.Indexable, v.Reason(p))
		}
	}
	if p := v.Find(Home + "/early-noindex"); p.Cause != audit.Noindex {
		t.Errorf("a noindex before the cut gives %q", p.Cause)
	}
	for change := range audit.Compare(Google(t, routes), v, audit.HostMap{}).Changes {
		t.Errorf("the cut passes for a change: %+v", change)
	}
	if notices := strings.Join(v.Notices(), "\n"); !strings.Contains(notices, "cut 8 pages at --max-body") || checks.NotSought(v, "orphan") == "" {
		t.Errorf("the notices are %q, and of orphans %q", notices, checks.NotSought(v, "orphan"))
	}
}
