package audit_test

import (
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/read/page"
	. "github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/weburl"
)

func TestNewFactsAloneAreNoChange(t *testing.T) {
	t.Parallel()
	site := Start(t, Routes{
		"/": Doc("/large", "/empty", "/app"), "/large": Doc("<!--"+strings.Repeat("x", 2_300_000)+"-->", Noindex),
		"/empty": HTML("<title>Boots</title><nav>" + strings.Repeat("<a href=/>A section</a> ", 50) + "</nav><p>No products were found"),
		"/app":   HTML("<title>App</title><script src=/a.js></script><div id=root></div><footer><a href=/>Home</a></footer>"),
	})
	stored := CrawlToFile(t, &engine.Plan{Seeds: []weburl.URL{Must(weburl.Parse(site.URL))}})
	older := As(stored.Without(t, page.Hash.Set()|page.Main.Set()|page.LateDirectives.Set()), "Googlebot")
	now := As(stored.Without(t, 0), "Googlebot")
	expectChanges(t, audit.Compare(older, now, nil))
	expectChanges(t, audit.Compare(now, older, nil))
}
