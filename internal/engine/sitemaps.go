package engine

import (
	"net/http"
	"slices"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/page"
	"github.com/crawlvet/crawlvet/internal/scope"
	"github.com/crawlvet/crawlvet/internal/sitemap"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// maxIndexDepth bounds indexes inside indexes, of which the protocol allows none.
const maxIndexDepth = 4

// seekSitemaps queues the sitemaps that an origin's robots.txt names, or else
// the usual one.
func (t *turn) seekSitemaps(origin store.Origin, rules *robotscache.Result) {
	justFetched := slices.ContainsFunc(t.batch.Robots, func(r store.OriginRobots) bool { return r.ID == origin.ID })
	if origin.SitemapsSought && !justFetched || t.scope.NoSitemaps || t.scope.NoFollow || !t.scope.Contains(origin.Origin) {
		return
	}
	named := rules.File.Sitemaps()
	if len(named) == 0 && len(t.scope.Sitemaps) == 0 {
		named = []string{"/sitemap.xml"}
	}
	base, _ := weburl.Parse(origin.Origin + "/robots.txt") // a stored origin always parses
	for _, ref := range named {
		if u, err := base.Resolve(ref); err == nil {
			t.batch.Found = append(t.batch.Found, sitemapDiscovery(u))
		}
	}
	t.batch.Sought = append(t.batch.Sought, origin)
}

// readSitemap streams a sitemap into links. It bypasses colly, which would hold
// the whole file and rewrite its charset.
func (f *follower) readSitemap(pass fetch.Pass) (*exchange, *store.Response) {
	start := time.Now()
	req := &http.Request{Method: http.MethodGet, URL: f.job.URL.NetURL()}
	resp, err := pass.RoundTrip(req.WithContext(f.sending))
	if err != nil {
		return &exchange{err: err}, nil
	}
	defer resp.Body.Close()
	x := &exchange{status: resp.StatusCode, header: resp.Header, size: resp.ContentLength}
	var problems []sitemap.Problem
	if x.status/100 == 2 {
		problems, x.err = sitemap.Read(resp.Body, f.followEntry)
	}
	x.elapsed = time.Since(start)
	response := x.response()
	response.Problems = problems
	return x, response
}

func (f *follower) followEntry(entry sitemap.Entry) error {
	u, err := f.job.URL.Resolve(entry.Loc)
	switch {
	case err != nil: // the reader has reported it
	case entry.IsSitemap:
		f.followSitemap(u, &page.Link{Kind: page.Sitemap})
	default:
		f.follow(f.targets.prepare(u), &page.Link{Kind: page.Listed})
		for _, alternate := range entry.Alternates {
			f.followLoose(alternate.Href, &page.Link{Kind: page.Hreflang, Text: []byte(alternate.Lang)})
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
	f.reader.links.Add(d, link, false)
}
