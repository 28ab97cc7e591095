package app_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/robots"
)

func TestWhyTellsAURLsChangesOverTheRuns(t *testing.T) {
	page := testserver.HTML("<title>Boots</title>Sturdy.")
	site := testserver.Start(t, testserver.Routes{"/robots.txt": testserver.Text(""), "/": testserver.Links("/same", "/moves", "/closes", "/drops", "/renamed"), "*": page})
	spec := app.NewSpec()
	spec.Seeds, spec.DB, spec.Rate = []string{site.URL}, filepath.Join(t.TempDir(), "s.db"), 0
	crawl := func() { crawlTo(t, spec, app.Secrets{}, app.Hooks{}, store.Complete) }
	crawl()
	site.Set("/", testserver.Links("/same", "/moves", "/closes", "/new", "/renamed"))
	site.Set("/moves", testserver.Redirect("/same"))
	site.Set("/robots.txt", testserver.Text("User-agent: Googlebot", "Disallow: /closes"))
	crawl()
	site.Set("/", testserver.Links("/same", "/moves", "/closes", "/new", "/drops", "/renamed"))
	site.Set("/renamed", testserver.HTML("<title>Shoes</title><link rel=canonical href=/same>Sturdy."))
	crawl()

	date := regexp.MustCompile(`, \d{4}-\d\d-\d\d \d\d:\d\d`)
	err := useCases.View(t.Context(), app.Console{}, app.Source{Location: app.Location{DB: spec.DB}}, robots.LookupAgent("Googlebot"), nil, func(view *audit.View, snapshot *store.Snapshot) error {
		for path, want := range map[string][]string{
			"/same":    {"no change was seen in its verdict, or in what the server sent, since run 1"},
			"/moves":   {"run 2: status was 200, is 301", "run 2: indexable was true, is false", "run 2: redirect_to was none, is /same"},
			"/closes":  {"run 2: verdict was allowed, is blocked"},
			"/drops":   {"run 3: the crawl came to it again", "run 2: the crawl did not come to it"},
			"/new":     {"run 2: the crawl came to it, as none had since run 1"},
			"/renamed": {"run 3: indexable was true, is false", "run 3: canonical was none, is /same", "run 3: title was “Boots”, is “Shoes”", "run 3: its content changed"},
		} {
			story, err := app.Why(view, snapshot, path, true)
			if err != nil {
				return err
			}
			var got []string
			for _, line := range story.Lines {
				if line.Label == "History" {
					got = append(got, strings.ReplaceAll(date.ReplaceAllString(line.Text, ""), site.URL, ""))
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s:\n got %q\nwant %q", path, got, want)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
