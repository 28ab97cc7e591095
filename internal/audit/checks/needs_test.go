package checks_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/demosite"
	"github.com/crawlvet/crawlvet/internal/read/page"
	. "github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/weburl"
)

// faultsOf names each URL that has a finding, by its code.
func faultsOf(v *audit.View) map[checks.Code][]string {
	faults := map[checks.Code][]string{}
	for _, f := range checks.Findings(v) {
		for part := range f.Split {
			faults[f.Code] = append(faults[f.Code], fmt.Sprint(part.Severity, " ", part.URL))
		}
	}
	for _, urls := range faults {
		slices.Sort(urls)
	}
	return faults
}

func planOf(site string, rules scope.Rules) *engine.Plan {
	return &engine.Plan{Seeds: []weburl.URL{Must(weburl.Parse(site))}, Scope: rules}
}

// viewFacts decide what is indexable, and so bear on every check. A crawl that lacks some is judged by the rest.
var viewFacts = page.Title.Set() | page.H1.Set() | page.Hash.Set() | page.TextBytes.Set() | page.Lead.Set() |
	page.Scripts.Set() | page.Challenge.Set() | page.Directives.Set() | page.Main.Set() | page.LateDirectives.Set()

// The demo's shop has a finding of every check, so a check that reads a fact, or a
// part of the crawl, without saying so finds something else there once that is gone.
func TestNoCheckForgetsANeed(t *testing.T) {
	t.Parallel()
	server := Must(demosite.Faulty().Serve())
	defer server.Close()
	stored := CrawlToFile(t, planOf(server.URL, scope.Rules{}))
	whole := As(stored.Without(t, 0), "Googlebot")
	want := faultsOf(whole)
	for _, c := range checks.All() {
		if why := checks.NotSought(whole, c.Code); why != "" && want[c.Code] != nil {
			t.Errorf("a whole crawl does not seek %s: %s", c.Code, why)
		}
	}

	for fact := page.FactSet(1); fact != 0; fact <<= 1 {
		if fact.String() == "" {
			continue
		}
		older := As(stored.Without(t, fact), "Googlebot")
		got := faultsOf(older)
		for _, c := range checks.All() {
			switch needed := c.NeededFacts()&fact != 0; {
			case needed && (got[c.Code] != nil || checks.NotSought(older, c.Code) == ""):
				t.Errorf("without the %s, %s is sought, or finds %q", fact, c.Code, got[c.Code])
			case !needed && fact&viewFacts == 0 && !slices.Equal(got[c.Code], want[c.Code]):
				t.Errorf("%s needs the %s: without it, it finds %q", c.Code, fact, got[c.Code])
			}
		}
	}

	for name, c := range map[string]*audit.Crawl{
		"no sitemaps":  CrawlWith(t, planOf(server.URL, scope.Rules{NoSitemaps: true}), engine.Bounds{}, fetch.Options{}),
		"a page limit": CrawlWith(t, planOf(server.URL, scope.Rules{}), engine.Bounds{MaxPages: 20}, fetch.Options{}),
	} {
		partial := As(c, "Googlebot")
		got := faultsOf(partial)
		for _, c := range checks.All() {
			if c.Topic == checks.Sitemaps && name == "no sitemaps" && checks.NotSought(partial, c.Code) == "" {
				t.Errorf("with %s, %s passes for sought", name, c.Code)
			}
			if want[c.Code] == nil && got[c.Code] != nil || len(got[c.Code]) > len(want[c.Code]) {
				t.Errorf("with %s, %s finds more than in the whole site: %q", name, c.Code, got[c.Code])
			}
		}
	}
}

func TestAFactThatTheBaselineLacksMakesNothingNew(t *testing.T) {
	t.Parallel()
	site := Start(t, Routes{"/": Doc("/old"), "/old": HTML("<p>An old page"), "/new": HTML("<p>A new page")})
	older := As(CrawlToFile(t, planOf(site.URL, scope.Rules{})).Without(t, page.Title.Set()), "Googlebot")
	Expect(t, checks.Findings(older), site.URL)
	if why := checks.NotSought(older, "missing-title"); why != "the crawl did not collect the title of 2 pages" {
		t.Errorf("missing-title is not sought because %q", why)
	}

	site.Set("/", Doc("/old", "/new", "/gone"))
	now := As(CrawlToFile(t, planOf(site.URL, scope.Rules{})).Without(t, 0), "Googlebot")
	baseline, findings := checks.NewBaseline(older), checks.Findings(now)
	Expect(t, baseline.New(now, findings), site.URL, "error broken-link /gone", "warning missing-title /new")
	if notices := baseline.Notices(now, findings); len(notices) != 1 || !strings.Contains(notices[0], "2 findings (missing-title, title-length)") {
		t.Errorf("the notices are %q", notices)
	}
}

func TestWhatTheBaselineCouldNotSeekIsNotOld(t *testing.T) {
	t.Parallel()
	routes := Routes{"/": Doc(), "/sitemap.xml": URLSet("/", "/orphan"), "/orphan": Doc()}
	baseline := checks.NewBaseline(As(Crawl(t, routes, Within(scope.Rules{NoSitemaps: true})), "Googlebot"))
	now := Google(t, routes)
	findings := checks.Findings(now)
	Expect(t, baseline.New(now, findings), Home, "warning orphan /orphan")
	if notices := baseline.Notices(now, findings); len(notices) != 1 || !strings.Contains(notices[0], "orphan was not sought in the baseline, because no sitemap") {
		t.Errorf("the notices are %q", notices)
	}
}

func TestEachURLHasItsOwnEvidence(t *testing.T) {
	t.Parallel()
	routes := Routes{"/": Doc(Numbered("/p%02d", 12)...)}
	for i, path := range Numbered("/p%02d", 12) {
		routes[path] = Doc(Canonical(fmt.Sprintf("/gone%02d", i)))
	}
	findings := checks.Findings(Google(t, routes))
	Expect(t, findings, Home, "error bad-canonical /p00 ×12")
	for part := range findings[0].Split {
		if !strings.Contains(part.Evidence, strings.Replace(part.URL, "/p", "/gone", 1)) {
			t.Errorf("%s: %s", part.URL, part.Evidence)
		}
	}
}
