package checks

import (
	"fmt"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
)

// symptomsOfExclusion would say again, page by page, what one finding about the site or a section says.
var symptomsOfExclusion = []Code{"noindex-in-sitemap", "non-canonical-in-sitemap", "blocked-in-sitemap", "non-200-in-sitemap",
	"bad-canonical", "conflicting-directives", "blocked-page", "broken-link", "soft-404", "newly-not-indexable"}

var _ = define(Check{
	Code: "site-not-indexable", Topic: Indexing, Rank: 2, Severity: robots.Error,
	Summary:   "The site is kept out of search",
	FoundWhen: "The start page, or four in five of the site's pages, have a noindex, or a canonical that names another host or one other page. Or as many are blocked by one rule, redirect to one place, answer 401 or 403, or are soft 404s",
	Why:       "Search engines drop these pages. It is often a setting of a staging site, gone live.",
	Fix:       "Remove the cause that the evidence names, unless the site must stay out of search.",
	needs:     []need{facts(page.Directives)},
	covers:    symptomsOfExclusion,
	run:       func(c *pass) { reportExclusions(c, exclusions.of(c.site).ofSites) },
})

var _ = define(Check{
	Code: "section-not-indexable", Topic: Indexing, Rank: 4, Severity: robots.Error,
	Summary:   "A whole section is kept out of search",
	FoundWhen: "Nine in ten pages of a folder or subdomain, and at least five, have such a noindex or canonical. Tags, accounts, old versions and the like are left alone",
	Why:       "Search engines drop the whole section, as a rule because of one line in its template or in the server's settings.",
	Fix:       "Remove the cause that the evidence names, unless the section must stay out of search.",
	needs:     []need{facts(page.Directives)},
	covers:    symptomsOfExclusion,
	run:       func(c *pass) { reportExclusions(c, exclusions.of(c.site).ofSections) },
})

func reportExclusions(c *pass, found []*exclusion) {
	for _, e := range found {
		f := c.usual()
		f.cause, f.variant, f.fix, f.countOnly = e.part+e.what, string(e.cause), e.fix(), true
		if first := &c.Pages[e.pages[0]]; e.cause == audit.BlockedByRobots {
			f.line = first.Line
		}
		if e.isStart {
			f.summary = "The start page is kept out of search"
		}
		for _, ref := range e.pages {
			p := &c.Pages[ref]
			c.report(f, p, func() string { return e.evidence(c.site, p) })
		}
	}
}

func (e *exclusion) evidence(s *site, p *audit.Page) string {
	why := s.whyNotIndexable(p)
	if e.isStart {
		if p.Directives.Nofollow {
			why += ", and its links are not followed"
		}
		return "the start page is not indexable: " + why
	}
	share := "most pages"
	if len(e.pages) >= e.of {
		share = "the pages"
	}
	switch {
	case e.part != wholeSite && len(e.pages) < fewestExcluded:
		return fmt.Sprintf("%s, and no link that may be followed leads to the other pages of %s", why, e.part)
	case e.cause == audit.Noindex && !p.Directives.Expired:
		return fmt.Sprintf("%s of %s have %s", share, e.part, e.what)
	case e.cause == audit.Canonicalized && e.offSite:
		return fmt.Sprintf("%s of %s name a canonical on another host, %s; this one names %s", share, e.part, e.what, p.Canonical.Address)
	case e.cause == audit.Canonicalized:
		return fmt.Sprintf("%s of %s name one other page as their canonical, %s", share, e.part, e.what)
	}
	return fmt.Sprintf("%s of %s are like this one: %s", share, e.part, why)
}

func (e *exclusion) fix() string {
	unlessMeant := " If this is a staging or private site, leave it and pass --ignore site-not-indexable."
	if e.part != wholeSite {
		unlessMeant = " If the section must stay out of search, leave it and pass --ignore section-not-indexable=PATH."
	}
	switch {
	case e.cause == audit.Noindex && strings.HasPrefix(e.what, "X-Robots-Tag"):
		return "Remove the header, in the settings of the web server, the CDN or the application." + unlessMeant
	case e.cause == audit.Noindex:
		return `Remove the tag from the template, or turn off what adds it: in WordPress "Discourage search engines", in DokuWiki "indexdelay".` + unlessMeant
	case e.cause == audit.Canonicalized && e.offSite:
		return "If this host is the one for search, correct the site's base URL, so that each page names itself." + unlessMeant
	case e.cause == audit.Canonicalized:
		return "Correct the template, so that each page names its own URL as its canonical."
	case e.cause == audit.BlockedByRobots:
		return "Remove or narrow the rule." + unlessMeant
	case e.cause == audit.Redirected:
		return "Correct the redirect rule, so that each URL answers with its page. If they need a sign-in, crawl with --header or --user."
	case e.cause == audit.ClientError:
		return "If the pages are public, lift the restriction, and check that no firewall turns crawlers away. If they need a sign-in, crawl with --header or --user."
	case !e.isStart:
		return "Find out why the pages have lost their content: the application's log may say."
	}
	return "Give the start page its content back."
}
