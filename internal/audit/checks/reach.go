package checks

import (
	"fmt"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "orphan", Topic: Sitemaps, Rank: 230, Severity: robots.Warning,
	Summary:   "Pages are in a sitemap, but no link leads to them",
	FoundWhen: "A listed, indexable page is reached by no link, canonical or hreflang that the agent may follow",
	Why:       "Visitors cannot find the page, and search engines take a page that nothing links to as unimportant.",
	Fix:       "Link to it from a page that can be crawled. Take it out of the sitemap only if it is obsolete.",
	needs:     []need{allLinks, allSitemaps.orPart()},
	visit: func(c *pass, p *audit.Page) {
		if p.Sitemap != nil && p.Depth == audit.Unreached && p.IsPage() && p.Indexable == audit.Yes && !reachedByLinks.of(c.site)[p.Ref] && !c.mayBeLinkedUnseen(p) {
			c.report(c.usual(), p, func() string { return c.orphanEvidence(p) })
		}
	},
})

var reachedByLinks = newAnalysis(func(s *site) []bool { return s.Discoverable(nil) })

// doubtfulPaths are the addresses, less a last slash, of the pages whose links could not be read.
var doubtfulPaths = newAnalysis(func(s *site) map[string]bool {
	paths := map[string]bool{}
	for p := range s.pages {
		if p.Depth != audit.Unreached && (p.IsShell() || p.Cause == audit.Challenged) {
			paths[strings.TrimSuffix(p.Origin.Name+p.Path(), "/")] = true
		}
	}
	return paths
})

// mayBeLinkedUnseen reports whether p lies below such a page, as /shop/boots does below /shop.
func (s *site) mayBeLinkedUnseen(p *audit.Page) bool {
	for address := p.Origin.Name + p.Path(); len(address) > len(p.Origin.Name); address = address[:strings.LastIndexByte(address, '/')] {
		if doubtfulPaths.of(s)[address] {
			return true
		}
	}
	return false
}

func (s *site) orphanEvidence(p *audit.Page) string {
	evidence := "listed in " + p.Sitemap.Address + ", but "
	switch from := p.FoundOn; {
	case p.Inlinks == 0:
		evidence += "no crawled page links to it"
	case from.Verdict != audit.Allowed:
		evidence += "linked only from pages that " + s.Agent.Token + " cannot read, such as " + from.Address
	case from.Depth == audit.Unreached:
		evidence += "linked only from pages that no link leads to, such as " + from.Address
	case isLinkedLate(from, p):
		evidence += "linked only past the 2 MB that " + s.Agent.Token + " reads of " + from.Address
	default:
		evidence += "linked only with nofollow, as from " + from.Address
	}
	if doubtful := s.Coverage.Doubtful; doubtful > 0 {
		evidence += " (the links of " + plain.Count(doubtful, "page") + " could not be read)"
	}
	return evidence
}

func isLinkedLate(from, to *audit.Page) bool {
	for link := range from.Links {
		if link.To == to.Ref {
			return !from.Reads(link)
		}
	}
	return false
}

var _ = define(Check{
	Code: "missing-from-sitemap", Topic: Sitemaps, Rank: 280, Severity: robots.Info,
	Summary:   "Indexable pages are in no sitemap",
	FoundWhen: "An indexable page is in no sitemap, on a site that has some, all of which were read. Date archives and later pages of a list need not be",
	Why:       "Search engines learn of the page, and of changes to it, later.",
	Fix:       "Add it to a sitemap if it belongs in search.",
	needs:     []need{allSitemaps},
	visit: func(c *pass, p *audit.Page) {
		if p.Sitemap == nil && listedOrigins.of(c.site)[p.Origin.Index] && isContent(p) && !isLaterPage(p) && !isDateArchive(p) {
			c.report(c.usual(), p, func() string { return "indexable and " + source(p) + ", but in no sitemap" })
		}
	},
})

// listedOrigins marks, by index, the origins of which a sitemap lists any URL.
var listedOrigins = newAnalysis(func(s *site) []bool {
	listed := make([]bool, len(s.Origins))
	for p := range s.pages {
		if p.Sitemap != nil {
			listed[p.Origin.Index] = true
		}
	}
	return listed
})

// deepClicks is the depth from which a page is called deep.
const deepClicks = 5

var _ = define(Check{
	Code: "deep-page", Topic: Indexing, Rank: 290, Severity: robots.Info,
	Summary:   "Pages lie many clicks from the start",
	FoundWhen: "An indexable page is five or more clicks from the start",
	Why:       "Few visitors get that far, and crawlers come back less often.",
	Fix:       "Link to the pages that matter from nearer the home page: deep pages are crawled less often.",
	needs:     []need{allLinks},
	visit: func(c *pass, p *audit.Page) {
		if p.Depth >= deepClicks && isContent(p) {
			f := c.usual()
			f.cause = oneCause
			c.report(f, p, func() string {
				return fmt.Sprintf("%d clicks from the start, last by way of %s", p.Depth, p.Via.Address)
			})
		}
	},
})
