package render_test

import (
	"context"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/testkit/testapps"
	"github.com/crawlvet/crawlvet/internal/testkit/testbrowser"
	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func TestRealApps(t *testing.T) {
	builds, pool := testapps.Load(t), startPool(t)
	for _, app := range testapps.All {
		t.Run(string(app), func(t *testing.T) {
			server := testserver.Start(t, testserver.Routes{"*": builds.Handler(app, testapps.Products)})
			open := func(path string, fetch render.Fetcher) *render.Result {
				page, err := testbrowser.FetchPage(t.Context(), server.URL+path)
				if err != nil {
					t.Fatal(err)
				}
				return renderPage(t, pool, page, fetch)
			}
			for path, wants := range map[string][]string{
				"/":              {`<a href="/account">`, "<title>The coffee shop</title>"},
				"/products/1":    {`<a href="/products/3">`, testapps.ProductText},
				"/account":       {`<meta name="robots" content="noindex"></head>`},
				"/products/gone": {"Page not found"},
			} {
				result := open(path, testbrowser.Fetch)
				for _, want := range wants {
					if !strings.Contains(string(result.HTML), want) {
						t.Errorf("%s lacks %s:\n%s", path, want, result.HTML)
					}
				}
				if result.Incomplete != nil || result.Errors != nil || server.Count(path) != 1 {
					t.Errorf("%s: incomplete %v, errors %v, fetched %d times", path, result.Incomplete, result.Errors, server.Count(path))
				}
			}
			if got := open("/old", testbrowser.Fetch).Redirect; got != server.URL+"/products/1" || server.Count("/products/1") != 1 {
				t.Errorf("redirect to %q; the server got %q", got, server.Targets())
			}

			starved := open("/products/2", func(ctx context.Context, r render.Request) render.Answer {
				if r.Type == render.Data {
					return render.Answer{Outcome: render.Blocked}
				}
				return testbrowser.Fetch(ctx, r)
			})
			if hasText := strings.Contains(string(starved.HTML), testapps.ProductText); hasText != (app == testapps.Hydrated) || starved.Incomplete != nil {
				t.Errorf("with its API blocked: incomplete %v\n%s", starved.Incomplete, starved.HTML)
			}
			if server.Count("/assets/app.js") != 1 || server.Count("/assets/app.css") != 1 || server.Count("/assets/logo.png") != 0 {
				t.Errorf("the server got %q", server.Targets())
			}
		})
	}
}
