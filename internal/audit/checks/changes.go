package checks

import (
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "newly-not-indexable", Topic: Indexing, Rank: 8, Severity: robots.Error,
	Summary:   "Pages that were indexable no longer are",
	FoundWhen: "With `--baseline`: a page that was indexable has a noindex, is blocked, answers 401 or 403, or names a different page as its canonical",
	Why:       "Search engines will drop the page, and nothing else tells that from a noindex that is meant.",
	Fix:       "Undo the change if it is a mistake. If it is meant, take this crawl as the baseline.",
	needs:     []need{facts(page.Directives)},
	covers:    []Code{"broken-link"},
	since: func(c *pass, b *Baseline) {
		for p := range c.pages {
			if !p.IsPage() || !isNewlyBarred(b, c.View, p) {
				continue
			}
			f := c.usual()
			f.cause = barrierOf(p).what
			c.report(f, p, func() string { return "indexable in the baseline, but " + c.whyNotIndexable(p) })
		}
	},
})

var _ = define(Check{
	Code: "most-pages-gone", Topic: Indexing, Rank: 9, Severity: robots.Error,
	Summary:   "Most pages of the site are gone",
	FoundWhen: "With `--baseline`: more than half of the pages that were indexable give an error or no answer, or no link or sitemap leads to them",
	Why:       "Search engines will drop them. A server's default page, or a site that has lost its menus, has no broken link to show for it.",
	Fix:       "Check what was deployed; 'crawlvet compare' lists the pages. If they have moved, redirect the old URLs, and take this crawl as the baseline.",
	needs:     []need{completeCrawl},
	since: func(c *pass, b *Baseline) {
		loss := b.inventory.LossIn(c.View)
		if !loss.IsMost() {
			return
		}
		for p := range c.All { // the lost pages may have no row, so the finding is on the start page
			if p.Given {
				c.report(c.usual(), p, loss.String)
				return
			}
		}
	},
})

var completeCrawl = need{what: "a complete crawl", partial: true, lacking: func(v *audit.View) string {
	if v.Status != store.Complete {
		return "the crawl is partial"
	}
	return ""
}}

func isNewlyBarred(b *Baseline, v *audit.View, p *audit.Page) bool {
	switch barrierOf(p).cause {
	case audit.Noindex, audit.ClientError:
	case audit.Canonicalized, audit.BlockedByRobots:
		if isViewOfAnother(p) || b.isNamedBy(p) { // which is how copies and traps are mended
			return false
		}
	default:
		return false
	}
	_, was := slices.BinarySearch(b.searchable, urlKey(p.Address, v.Home()))
	return was
}

func searchablePages(v *audit.View) (keys []uint64) {
	for p := range v.All {
		if p.IsPage() && mayBeIndexed(p) && p.Cause != audit.PartlyRead {
			keys = append(keys, urlKey(p.Address, v.Home()))
		}
	}
	slices.Sort(keys)
	return keys
}

// isNamedBy reports whether p's canonical is the same page on the baseline's host, as staging may name production.
func (b *Baseline) isNamedBy(p *audit.Page) bool {
	return p.Cause == audit.Canonicalized && p.Canonical.Address == b.home+p.Target()
}

// isStagedCopy reports whether a finding says no more of p than that.
func (b *Baseline) isStagedCopy(f *Finding, p *audit.Page) bool {
	return p != nil && f.fault.variant == string(audit.Canonicalized) && f.Check.covers != nil && b.isNamedBy(p)
}

// WithChanges adds to a view's findings those that only a baseline can give, for the
// URLs that no finding about the site or a section has already.
func (b *Baseline) WithChanges(v *audit.View, findings []Finding) []Finding {
	s, all := newSite(v), slices.Clone(findings)
	for _, check := range list {
		if check.since != nil {
			c := s.begin(check)
			check.since(c, b)
			all = append(all, c.findings()...)
		}
	}
	all = withoutSymptoms(all)
	rank(v, all)
	return all
}
