package app_test

import (
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/read/page"
	. "github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/weburl"
)

func TestACheckWithoutItsFactsIsToldAndPassesNoTest(t *testing.T) {
	t.Parallel()
	site := Start(t, Routes{"/": HTML("<p>A page with no title")})
	view := As(CrawlToFile(t, &engine.Plan{Seeds: []weburl.URL{Must(weburl.Parse(site.URL))}}).Without(t, page.Title.Set()), "Googlebot")
	judge := Must(app.App{}.NewJudge(t.Context(), app.Console{}, app.Gate{FailOn: []string{"missing-title"}}, app.Source{}, view.Agent))
	counted, notices := judge.Counted(view, checks.Findings(view))
	if result := judge.Test(view, counted); len(result.Failing) > 0 || len(result.Unchecked) != 1 || !strings.Contains(strings.Join(notices, ""), "missing-title") {
		t.Errorf("the result is %+v, and the notices are %q", result, notices)
	}
}
