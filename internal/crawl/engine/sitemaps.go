package engine

import (
	"io"

	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/read/sitemap"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// maxIndexDepth bounds indexes inside indexes, of which the protocol allows none.
const maxIndexDepth = 4

// seekSitemaps queues the sitemaps that an origin's robots.txt names, or else
// the usual one.
func (t *turn) seekSitemaps(origin store.Origin, rules *robotscache.Result) {
	sc := t.engine.scope
	_, justFetched := t.batch.robots(origin)
	if origin.SitemapsSought && !justFetched || sc.NoSitemaps || sc.NoFollow || !sc.Contains(origin.Origin) {
		return
	}
	named := rules.File.Sitemaps()
	if len(named) == 0 && len(sc.Sitemaps) == 0 {
		named = []string{"/sitemap.xml"}
	}
	base, _ := weburl.Parse(origin.Origin + "/robots.txt") // a stored origin always parses
	var found []store.Discovery
	for _, ref := range named {
		if u, err := base.Resolve(ref); err == nil {
			found = append(found, sitemapDiscovery(u))
		}
	}
	t.batch.add(func(rows *store.Batch) {
		rows.Found, rows.Sought = append(rows.Found, found...), append(rows.Sought, origin)
	})
}

// readSitemap streams a sitemap from the spool into links.
func (f *follower) readSitemap(x *exchange) *store.Response {
	response := x.response()
	if x.err == nil && x.status/100 == 2 {
		var err error
		response.Problems, err = sitemap.Read(io.NewSectionReader(f.body, 0, f.body.size), f.followEntry)
		f.batch.fail(err)
	}
	return response
}

func (f *follower) followEntry(entry sitemap.Entry) error {
	u, err := f.job.URL.Resolve(entry.Loc)
	switch {
	case err != nil || f.overflows(): // the reader has reported the first
	case entry.IsSitemap:
		f.followSitemap(u, &page.Link{Kind: page.Sitemap})
	default:
		f.follow(f.engine.targets.prepare(u), &page.Link{Kind: page.Listed})
		for _, alternate := range entry.Alternates {
			f.followUncached(alternate.Href, &page.Link{Kind: page.Hreflang, Text: []byte(alternate.Lang)})
		}
	}
	return nil
}

// followSitemap follows an index's entry or a sitemap's redirect, to any host.
func (f *follower) followSitemap(u weburl.URL, link *page.Link) {
	d := sitemapDiscovery(u)
	d.Depth = int32(f.job.Depth + store.Clicks(link.Kind))
	if link.Kind == page.Redirect {
		d.Redirects = int32(f.job.Redirects + 1)
	}
	if d.Depth > maxIndexDepth || d.Redirects > scope.MaxRedirects {
		d.Want, d.Why = store.WantTrap, "too many indexes or redirects in a row lead to it"
	}
	f.addLink(d, link, false)
}
