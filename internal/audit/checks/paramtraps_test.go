package checks_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/store"
	. "github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/internal/testkit/trapsite"
)

func TestALearntTrapIsOneFindingWhoseRuleClosesIt(t *testing.T) {
	for _, site := range trapsite.Endless() {
		if site.Param == "" {
			continue
		}
		t.Run(site.Name, func(t *testing.T) {
			t.Parallel()
			crawl := Crawl(t, Routes{"/robots.txt": Text(), "/sitemap.xml": Answer(404, ""), "*": site.Handler()}, Setup{})
			findings := checks.Findings(As(crawl, "Googlebot"))
			isTrap := func(f checks.Finding) bool { return f.Code == "trap" }
			i := slices.IndexFunc(findings, isTrap)
			if i < 0 || slices.ContainsFunc(findings[i+1:], isTrap) || !strings.Contains(findings[i].Evidence, site.Param) {
				t.Fatalf("want one trap that names %s, among %d findings; learnt %v", site.Param, len(findings), crawl.Learnt.Traps)
			}
			trap := findings[i]
			for _, other := range slices.Delete(findings, i, i+1) {
				if slices.ContainsFunc(other.Affected, func(p *audit.Page) bool { return slices.Contains(trap.Affected, p) }) {
					t.Errorf("a made-up page has the finding %s: %s", other.Code, other.Evidence)
				}
			}

			rules := regexp.MustCompile(`Disallow: \S+`).FindAllString(trap.Fix, -1)
			if site.Param == "sort" { // each of its real pages has every parameter
				if len(rules) > 0 {
					t.Errorf("the rules %q would block real pages", rules)
				}
				return
			}
			drafted := Drafted(crawl, append([]string{"User-agent: *"}, rules...)...)
			for p := range drafted.All {
				madeUp := slices.ContainsFunc(trap.Affected, func(other *audit.Page) bool { return other.Ref == p.Ref })
				if blocked := p.Verdict == audit.Blocked; blocked != madeUp && p.State == store.Fetched || madeUp && !blocked || madeUp && slices.Contains(site.Real, p.Target()) {
					t.Fatalf("%s: blocked is %v, and made up is %v", p.Address, blocked, madeUp)
				}
			}
			if len(rules) > 2 || slices.ContainsFunc(checks.Findings(drafted), isTrap) {
				t.Errorf("the rules %q are many, or leave a finding", rules)
			}
		})
	}
}

func TestASeriesIsOneFindingWithNoRuleThatHarms(t *testing.T) {
	for _, site := range trapsite.Series() {
		t.Run(site.Name, func(t *testing.T) {
			t.Parallel()
			crawl := Crawl(t, Routes{"/robots.txt": Text(), "/sitemap.xml": Answer(404, ""), "*": site.Handler()}, Setup{})
			var fixes []string
			for _, f := range checks.Findings(As(crawl, "Googlebot")) {
				if f.Code == "trap" {
					fixes = append(fixes, f.Fix)
				} else if len(f.Affected) > 50 {
					t.Errorf("%d pages have the finding %s: %s", len(f.Affected), f.Code, f.Evidence)
				}
			}
			if len(fixes) != 1 {
				t.Fatalf("want one trap, got the fixes %q", fixes)
			}
			if _, rule, _ := strings.Cut(fixes[0], "Disallow: "); rule != site.Rule {
				t.Errorf("the fix is %q, want the rule %q", fixes[0], site.Rule)
			}
		})
	}
}
