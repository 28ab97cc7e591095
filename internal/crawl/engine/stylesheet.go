package engine

import (
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/read/page"
)

// followStyleSheet gathers what a style sheet loads. One on another host counts too, as the site's pages need it.
func (f *follower) followStyleSheet(doc *page.Document) {
	css, err := f.body.join(&f.reader.buffer, int(min(f.body.size, f.engine.crawl.Settings.MaxBody)))
	f.batch.fail(err)
	f.reader.scanner.ScanCSS(css)
	references := newResolver(f.engine.targets, f.job.URL, nil)
	for i := 0; i < len(doc.Links) && !f.overflows(); i++ {
		link := &doc.Links[i]
		if link.Flags&page.FromHeader != 0 {
			continue
		}
		// A server that answers every path with one sheet makes a relative @import endless.
		to := references.resolve(link.Ref)
		if to != nil && (link.Kind != page.Style || scope.Trap(to.URL) == "" && f.job.Depth < scope.MaxDepth) {
			f.follow(to, link)
		}
	}
}
