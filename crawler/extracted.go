package crawler

import (
	"github.com/crawlvet/crawlvet/internal/crawl/extract"
	"github.com/crawlvet/crawlvet/internal/read/page"
)

// Extracted returns, by name, the values that the rules of [Config.Extract] found at the
// URL of an [AuditedPage]. It is nil where they were not applied, as to what is no HTML page.
func (a *Audit) Extracted(url string) map[string][]string {
	u := a.view.FindPage(url)
	if u == nil {
		return nil
	}
	names, lists := extract.Names(a.view.Settings.Extract), page.Extracted.Of(u.Facts())
	if len(lists) == 0 || len(lists) != len(names) {
		return nil
	}
	found := map[string][]string{}
	for i, name := range names {
		found[name] = lists[i]
	}
	return found
}
