package checks

import (
	"strconv"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "blocked-in-sitemap", Topic: Sitemaps, Rank: 60, Severity: robots.Error,
	Summary:   "A sitemap lists blocked URLs",
	FoundWhen: "A listed URL is blocked",
	Why:       "The sitemap asks for the page to be indexed, and robots.txt keeps it from being read. One of them is wrong.",
	Fix:       "Allow the URL if it belongs in search; otherwise take it out of the sitemap.",
	needs:     []need{someSitemap},
	visit: func(c *pass, p *audit.Page) {
		if p.Sitemap != nil && p.Cause == audit.BlockedByRobots {
			reportListed(c, c.usual().byRule(p), p)
		}
	},
})

var _ = define(Check{
	Code: "noindex-in-sitemap", Topic: Sitemaps, Rank: 110, Severity: robots.Error,
	Summary:   "A sitemap lists noindex pages",
	FoundWhen: "A listed URL has noindex",
	Why:       "The sitemap asks for the page to be indexed, and the page refuses. The noindex wins.",
	Fix:       "Remove the noindex if the page belongs in search; otherwise take it out of the sitemap.",
	needs:     []need{someSitemap, facts(page.Directives)},
	visit: func(c *pass, p *audit.Page) {
		if p.Sitemap != nil && p.Cause == audit.Noindex {
			reportListed(c, c.usual(), p)
		}
	},
})

var _ = define(Check{
	Code: "non-200-in-sitemap", Topic: Sitemaps, Rank: 120,
	Severity: robots.Error, Exceptions: "warning for a redirect",
	Summary:   "A sitemap lists URLs that redirect or fail",
	FoundWhen: "A listed URL does not answer with a page",
	Why:       "Crawlers spend their visits on URLs that cannot be indexed, and a page that is meant for search may be gone.",
	Fix:       "Restore the page. If it is gone for good, take it out of the sitemap.",
	needs:     []need{someSitemap},
	visit: func(c *pass, p *audit.Page) {
		if p.Sitemap == nil {
			return
		}
		switch f := c.usual(); p.Cause {
		case audit.Redirected:
			f.severity, f.fix = robots.Warning, "List the URL that it redirects to in its place."
			reportListed(c, f, p)
		case audit.ClientError, audit.ServerError, audit.NoContent:
			f.class = strconv.Itoa(p.Status())
			reportListed(c, f, p)
		}
	},
})

var _ = define(Check{
	Code: "non-canonical-in-sitemap", Topic: Sitemaps, Rank: 220, Severity: robots.Warning,
	Summary:   "A sitemap lists pages that name another canonical",
	FoundWhen: "A listed page names another canonical",
	Why:       "The sitemap and the page disagree on which URL to index, so the search engine may pick either.",
	Fix:       "List the canonical URL in its place.",
	needs:     []need{someSitemap},
	visit: func(c *pass, p *audit.Page) {
		if p.Sitemap != nil && p.Cause == audit.Canonicalized {
			reportListed(c, c.usual(), p)
		}
	},
})

func reportListed(c *pass, f fault, p *audit.Page) {
	c.report(f, p, func() string { return "listed in " + p.Sitemap.Address + ", but " + c.whyNotIndexable(p) })
}
