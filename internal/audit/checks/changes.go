package checks

import (
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "newly-not-indexable", Topic: Indexing, Rank: 8, Severity: robots.Error,
	Summary:   "Pages that were indexable no longer are",
	FoundWhen: "With `--baseline`: a page that was indexable has a noindex, is blocked, or names a different page as its canonical",
	Why:       "Search engines will drop the page, and nothing else tells that from a noindex that is meant.",
	Fix:       "Undo the change if it is a mistake. If it is meant, take this crawl as the baseline.",
	needs:     []need{facts(page.Directives)},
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

func isNewlyBarred(b *Baseline, v *audit.View, p *audit.Page) bool {
	switch barrierOf(p).cause {
	case audit.Noindex:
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
		if p.IsPage() && (p.Indexable == audit.Yes || p.Cause == audit.NeedsScripts) {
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
