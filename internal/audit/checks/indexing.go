package checks

import (
	"fmt"
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "conflicting-directives", Topic: Indexing, Rank: 190,
	Severity: robots.Warning, Exceptions: "info for noindex with a canonical elsewhere",
	Summary:   "Indexing directives contradict each other",
	FoundWhen: "`index` beside `noindex`, or `follow` beside `nofollow`, for the same agent",
	Why:       "The stricter one holds, so a page that is meant for search may be left out.",
	Fix:       "Keep only the one that is meant. Until then the stricter holds.",
	needs:     []need{facts(page.Directives)},
	visit: func(c *pass, p *audit.Page) {
		if !p.IsPage() || p.Verdict != audit.Allowed || p.Status()/100 != 2 || p.Cause == audit.Challenged {
			return
		}
		for _, conflict := range p.Directives.Conflicts {
			f := c.usual()
			f.class = conflict
			c.report(f, p, func() string { return conflict })
		}
		if p.Directives.Noindex && p.Canonical != nil && p.Canonical != p {
			f := fault{severity: robots.Info, variant: "canonical", fix: "Use the canonical to merge the pages, or noindex to drop this one, not both."}
			c.report(f, p, func() string {
				return fmt.Sprintf("has %s, and also names %s as its canonical", p.Directives.Source, p.Canonical.Address)
			})
		}
	},
})

var _ = define(Check{
	Code: "bad-canonical", Topic: Indexing, Rank: 100,
	Severity: robots.Error, Exceptions: "warning if redirected, chained or ignored",
	Summary:   "A canonical cannot be honoured",
	FoundWhen: "The canonical is blocked, broken, noindex, redirected, chained, one of several, outside the head, or no web URL",
	Why:       "The search engine picks a URL of its own choice, or indexes neither page.",
	Fix:       "Name an indexable URL as the canonical: the page itself, if it is the original.",
	needs:     needsNothing,
	visit: func(c *pass, p *audit.Page) {
		if !p.IsPage() || !mayBeIndexed(p) && p.Cause != audit.Canonicalized {
			return
		}
		if bad := p.Response.BadCanonical; bad != "" {
			f := fault{severity: robots.Warning, variant: "unusable", fix: "Write the page's full http or https URL as the canonical."}
			c.report(f, p, func() string { return fmt.Sprintf("its canonical %q is no web URL, so it is ignored", bad) })
		}
		if p.Canonical != nil {
			checkCanonicalTarget(c, p)
		} else if p.Holds.Has(page.Canonical) {
			checkIgnoredCanonicals(c, p)
		}
	},
})

// mayBeIndexed reports whether p is indexable, or was read and shows nothing that surely prevents it.
func mayBeIndexed(p *audit.Page) bool {
	return slices.Contains([]audit.Cause{"", audit.PartlyRead, audit.NeedsScripts, audit.CanonicalLeadsBack, audit.MaybeSoftError}, p.Cause)
}

func checkCanonicalTarget(c *pass, p *audit.Page) {
	to, f := p.Canonical, c.usual()
	f.variant, f.cause = string(to.Cause), to.Address
	switch {
	case to == p:
		return
	case to.Cause == audit.Redirected:
		f.severity, f.fix = robots.Warning, "Name the URL at the end of the redirect as the canonical."
	case to.Cause == audit.Canonicalized && to.Canonical != p:
		f.severity, f.fix = robots.Warning, "Name the last canonical of the chain directly."
	case to.Cause != audit.BlockedByRobots && to.Indexable != audit.No:
		return
	}
	c.report(f, p, func() string { return "names " + to.Address + " as its canonical, but " + c.whyNotIndexable(to) })
}

func checkIgnoredCanonicals(c *pass, p *audit.Page) {
	const mostNamed = 10
	var read, ignored []*audit.Page
	for link := range p.Links {
		if link.Kind != page.Canonical || !p.Reads(link) {
			continue
		}
		if to := &c.Pages[link.To]; link.Flags&page.Ignored != 0 {
			ignored = append(ignored, to)
		} else if len(read) < mostNamed && !slices.Contains(read, to) {
			read = append(read, to)
		}
	}
	if len(read) > 1 {
		f := fault{severity: robots.Error, variant: "several", fix: "Keep one canonical, in the head or in a Link header."}
		c.report(f, p, func() string {
			return "has several canonicals, so all are likely ignored: " + audit.Examples(read, nil)
		})
	} else if len(ignored) > 0 {
		f := fault{severity: robots.Warning, variant: "ignored",
			fix: "Check that it names the right URL, since it will then count. Move it into the head, before any element such as <img> or <div> that ends the head, with only rel and href."}
		c.report(f, p, func() string {
			return "its canonical " + ignored[0].Address + " is ignored: it stands after the head has ended, or has a hreflang, lang, media or type attribute"
		})
	}
}
