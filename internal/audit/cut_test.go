package audit_test

import (
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func TestNothingIsClaimedOfWhatLiesPastTheCut(t *testing.T) {
	padding := "<!--" + strings.Repeat("x", 5000) + "-->"
	cut := []string{"/script", "/blank", "/untitled", "/twin-a", "/twin-b", "/late-noindex", "/wording"}
	pages := append([]string{"/early-noindex"}, cut...)
	routes := Routes{
		"/robots.txt":    Answer(200, "Sitemap: "+home+"/sitemap.xml\n"),
		"/sitemap.xml":   urlset(append([]string{"/", "/linked-late"}, cut...)...),
		"/":              doc(pages...),
		"/script":        HTML("<title>Script</title><script></script>" + padding + `<p>Text <a href="/linked-late">link</a>`),
		"/blank":         HTML("<title>Blank</title>" + padding + "<p>Some text"),
		"/untitled":      HTML("<p>Other text" + padding + "<title>Late</title>"),
		"/twin-a":        HTML("<title>Twin</title><p>Menu" + padding + "<p>One"),
		"/twin-b":        HTML("<title>Twin</title><p>Menu" + padding + "<p>Two"),
		"/late-noindex":  HTML("<title>Late noindex</title>" + padding + noindex),
		"/wording":       HTML("<title>Songs</title><p>Not found" + padding + "<p>is the name of a song"),
		"/early-noindex": HTML(noindex + padding),
		"/linked-late":   doc(),
	}
	v := as(crawl(t, routes, setup{plan: engine.Plan{MaxBody: 2000}}), "Googlebot")
	expect(t, v.Findings(), home)
	for _, path := range cut {
		if p := v.Find(home + path); p.Indexable != audit.NotKnown || !strings.Contains(v.Reason(p), "--max-body") {
			t.Errorf("%s: indexable is %s (%s)", path, p.Indexable, v.Reason(p))
		}
	}
	if p := v.Find(home + "/early-noindex"); p.Cause != audit.Noindex {
		t.Errorf("a noindex before the cut gives %q", p.Cause)
	}
	for _, change := range audit.Compare(google(t, routes), v, audit.HostMap{}) {
		t.Errorf("the cut passes for a change: %+v", change)
	}
	if notices := strings.Join(v.Notices(), "\n"); !strings.Contains(notices, "cut 8 pages at --max-body") || v.NotSought(audit.CodeOrphan) == "" {
		t.Errorf("the notices are %q, and of orphans %q", notices, v.NotSought(audit.CodeOrphan))
	}
}
