package checks_test

import (
	"slices"
	"testing"

	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func TestBlocksThatAreMetEarlyDoNotCloseASite(t *testing.T) {
	crawl := testaudit.Crawl(t, testserver.Routes{
		"/robots.txt": testserver.Text("User-agent: *", "Disallow: /old/"),
		"/":           testserver.Links(slices.Concat(testaudit.Numbered("/old/%d", 20), testaudit.Numbered("/new/%d", 20))...),
		"*":           testserver.HTML("<title>A page</title>It has words."),
	}, testaudit.Setup{Bounds: engine.Bounds{MaxPages: 3}})
	findings := checks.Findings(testaudit.As(crawl, "Googlebot"))
	has := func(code checks.Code) bool {
		return slices.ContainsFunc(findings, func(f checks.Finding) bool { return f.Code == code })
	}
	if has("site-not-indexable") || !has("blocked-page") {
		t.Errorf("the findings are %v", findings)
	}
}
