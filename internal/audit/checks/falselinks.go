package checks

import (
	"fmt"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

var _ = define(Check{
	Code: "uncrawlable-link", Topic: Links, Rank: 225,
	Severity: robots.Warning, Exceptions: "info if a real link may lead there too",
	Summary:   "Links are made in a way that crawlers cannot follow",
	FoundWhen: "A page leads to an allowed URL of its host by `onclick`, a `javascript:` URL, a `#/route`, a `routerLink`, or an `href` on an element other than `<a>`",
	Why:       "Crawlers click nothing and follow only <a href>, so they do not find the page that way.",
	Fix:       "Make it a plain link, <a href=\"/page\">. A script can still handle the click.",
	needs:     []need{facts(page.FalseLinks, page.Base)},
	visit: func(c *pass, p *audit.Page) {
		if !p.IsPage() || p.Indexable != audit.Yes { // an app's shell counts, since routes are what it has
			return
		}
		for _, link := range page.FalseLinks.Of(p.Facts()) {
			checkFalseLink(c, p, link)
		}
	},
})

func checkFalseLink(c *pass, p *audit.Page, link page.FalseLink) {
	u, to := c.resolverOf(p).resolve(link.Ref)
	if u.IsZero() || u.Origin() != p.Origin.Name || !c.allows(p.Origin, u) {
		return
	}
	f, outcome := c.advice(string(link.Way)), ""
	switch {
	case link.Way == page.ByRoute:
		f.fix = "Give each view a URL of its own with no #, and link to that. In a router, this is often called history mode."
		outcome = "; crawlers drop all that follows the #"
	case to == p || to != nil && to.Indexable == audit.No:
		return
	case to != nil && linksFromContent.of(c.site)[to.Ref].anyFollowed, to == nil && c.mayBeRespelled(u), !knowsAllLinks.of(c.site):
		f.severity = robots.Info
	default:
		outcome = "; no link that crawlers follow leads there"
	}
	c.report(f, p, func() string { return fmt.Sprintf("leads to %s by %s%s", audit.Clip(link.Ref), link.Way, outcome) })
}

var knowsAllLinks = newAnalysis(func(s *site) bool { return s.LinkGap() == "" })

// ownRules holds, by Origin.Index, the agent's rules on the site; nil where they are not known.
var ownRules = newAnalysis(func(s *site) []*robots.Rules {
	rules := make([]*robots.Rules, len(s.Origins))
	for _, origin := range s.Origins {
		if file := s.File(origin); file != nil && origin.InScope {
			rules[origin.Index] = file.For(s.Agent)
		}
	}
	return rules
})

// allows judges a URL of the site that the crawl may not have met.
func (s *site) allows(origin *audit.Origin, u weburl.URL) bool {
	rules := ownRules.of(s)[origin.Index]
	return rules != nil && rules.Decide(u.Target()).Allowed
}
