package checks

import (
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "site-nofollow", Topic: Indexing, Rank: 6, Severity: robots.Error,
	Summary:   "The site tells search engines not to follow its links",
	FoundWhen: "The start page, or four in five of the indexable pages, have a nofollow in a meta tag or header; or every link from the start page to the site's own pages has one",
	Why:       "Search engines find no page through these links, and pass on no rank. Nor did the crawl follow them, so it may have missed most of the site.",
	Fix:       "Remove the nofollow, and keep it only on single links that you do not vouch for. --follow-nofollow audits the pages behind it.",
	needs:     []need{facts(page.Directives)},
	covers:    []Code{"orphan"},
	run:       checkSiteNofollow,
})

func checkSiteNofollow(c *pass) {
	mayBeIndexed := func(p *audit.Page) bool { return p.IsPage() && (isContent(p) || p.Cause == audit.NeedsScripts) }
	pages, closed := 0, []*audit.Page{}
	for p := range c.pages {
		if !mayBeIndexed(p) {
			continue
		}
		if pages++; p.Directives.Nofollow {
			closed = append(closed, p)
		}
	}
	if len(closed) < fewestExcluded || float64(len(closed)) < siteShare*float64(pages) {
		closed = nil
	}
	for _, start := range c.startPages() {
		if mayBeIndexed(start) && c.leadsNowhere(start) {
			closed = append(closed, start)
		}
	}
	f := c.usual()
	f.cause, f.countOnly = oneCause, true
	for _, p := range closed {
		c.report(f, p, func() string {
			if !p.Directives.Nofollow {
				return "each of its links to the site's pages has rel=nofollow"
			}
			return "has " + p.Directives.NofollowSource.String() + ", so none of its links is followed"
		})
	}
}

// leadsNowhere reports whether nofollow closes every way from a start page into the site.
func (s *site) leadsNowhere(start *audit.Page) bool {
	const fewestMarked = 3 // fewer may be a page's only links, to a sign-in and the like
	closed := map[audit.Ref]bool{}
	for link := range start.Links {
		switch to := &s.Pages[link.To]; {
		case link.Kind != page.Anchor || to == start || !to.IsPage() || !start.Reads(link):
		case start.Follows(link):
			return false
		case start.Directives.Nofollow || !isAuxiliary(to):
			closed[link.To] = true
		}
	}
	return len(closed) >= fewestMarked || start.Directives.Nofollow && len(closed) > 0
}
