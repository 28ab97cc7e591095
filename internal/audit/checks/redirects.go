package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "redirect-to-blocked", Topic: Responses, Rank: 200, Severity: robots.Warning,
	Summary:   "A redirect leads to a blocked URL",
	FoundWhen: "An allowed URL redirects to a blocked one",
	Why:       "The agent stops at the block, so neither URL is read.",
	Fix:       "If the target belongs in search, allow it. If it is a sign-in page or the like, leave it blocked.",
	needs:     needsNothing,
	visit: func(c *pass, p *audit.Page) {
		if to := p.NextHop(); to != nil && to.Verdict == audit.Blocked && p.Origin.InScope {
			c.report(c.usual().byRule(to), p, func() string {
				return fmt.Sprintf("redirects to %s, which is %s; %s", to.Address, c.blockedBy(to), source(p))
			})
		}
	},
})

var _ = define(Check{
	Code: "redirect-loop", Topic: Responses, Rank: 90,
	Severity: robots.Error, Exceptions: "info on other sites",
	Summary:   "Redirects go round in a loop",
	FoundWhen: "Redirects return to where they began. The evidence names a cookie that the loop sets",
	Why:       "No page is ever reached. A loop that a cookie ends traps only bots, so people do not notice it.",
	Fix:       "Make one of these URLs answer with the page itself.",
	needs:     needsNothing,
	visit: func(c *pass, p *audit.Page) {
		if p.NextHop() == nil {
			return
		}
		if hops, loops := p.Redirects(); loops && hops[len(hops)-1] == p {
			reportLoop(c, hops)
		}
	},
})

// reportLoop is called for each member of the loop, with that member at both ends.
func reportLoop(c *pass, hops []*audit.Page) {
	p, members, f := hops[0], hops[1:], c.usual()
	f.cause, f.class, f.countOnly = slices.MinFunc(members, compareRefs).Address, p.Origin.Name, true
	cookie := ""
	if i := slices.IndexFunc(members, func(hop *audit.Page) bool { return hop.Response.Cookie != "" }); i >= 0 {
		cookie = fmt.Sprintf("; it sets the cookie %s, and a bot that keeps none loops for ever", members[i].Response.Cookie)
		f.fix = "Serve the page without asking for the cookie first: search engines keep none."
	}
	if !p.Origin.InScope {
		f.severity, f.fix = robots.Info, "Open the link in a browser: the other site may only need cookies."
	}
	c.report(f, p, func() string {
		entry := slices.MaxFunc(members, func(a, b *audit.Page) int { return cmp.Compare(waysTo(a), waysTo(b)) })
		evidence := "loops: " + audit.DescribeHops(hops) + cookie
		if entry.Given || entry.Sitemap != nil || !slices.Contains(members, entry.FoundOn) && entry.FoundOn != nil {
			evidence += "; " + entry.Short(p.Origin) + " is " + loopSource(entry, members)
		}
		return evidence
	})
}

// waysTo counts what leads to p.
func waysTo(p *audit.Page) int {
	if p.Given || p.Sitemap != nil {
		return p.Inlinks + 1
	}
	return p.Inlinks
}

// loopSource is source without the loop's own redirect.
func loopSource(entry *audit.Page, members []*audit.Page) string {
	outside := *entry
	if len(members) > 1 {
		outside.Inlinks--
	}
	if slices.Contains(members, outside.FoundOn) {
		outside.Inlinks, outside.FoundOn = 0, nil
	}
	return source(&outside)
}

var _ = define(Check{
	Code: "redirect-chain", Topic: Responses, Rank: 210,
	Severity: robots.Warning, Exceptions: "error past 10 hops; info for a seed that no page links to",
	Summary:   "A redirect takes several hops",
	FoundWhen: "Two or more hops. A refresh after 0 seconds is a hop",
	Why:       "Each hop costs visitors time and crawlers a request, and Googlebot gives up after ten.",
	Fix:       "Redirect straight to the last URL, and link to that.",
	needs:     needsNothing,
	visit:     checkChain,
})

// redirectTargets marks, by Ref, the URLs that a redirect leads to.
var redirectTargets = newAnalysis(func(s *site) []bool {
	targets := make([]bool, len(s.Pages))
	for p := range s.pages {
		if next := p.NextHop(); next != nil {
			targets[next.Ref] = true
		}
	}
	return targets
})

// checkChain reports a chain once, where it starts.
func checkChain(c *pass, p *audit.Page) {
	if p.NextHop() == nil || !p.Origin.InScope || redirectTargets.of(c.site)[p.Ref] {
		return
	}
	hops, loops := p.Redirects()
	count := len(hops) - 1
	if loops || count < 2 {
		return
	}
	f, tooLong := c.usual(), ""
	f.class = p.Origin.Name + " " + strconv.Itoa(count)
	if count > audit.GoogleHops {
		f.severity, tooLong = robots.Error, fmt.Sprintf(", more than the %d that Googlebot follows", audit.GoogleHops)
	} else if p.IsSeed && p.Inlinks == 0 { // http to https to www, which HSTS asks for
		f.severity = robots.Info
	}
	c.report(f, p, func() string {
		return fmt.Sprintf("%d hops%s: %s; %s", count, tooLong, audit.DescribeHops(hops), source(p))
	})
}
