package checks

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

// outcome sorts the answers of URLs, so that one check at most reports each.
type outcome uint8

const (
	nothingToReport outcome = iota
	botCheck
	serverFailure
	brokenURL
	ownContent // a 2xx of the site, which the agent may read
)

func (s *site) outcomeOf(p *audit.Page) outcome {
	// A URL that only a sitemap, a canonical or a hreflang names is a fault of that.
	linked := p.Inlinks > 0 || p.Given
	switch status := p.Status(); {
	case failedSeeds.of(s)[p] != nil:
	case p.IsChallenge():
		return botCheck
	case p.State == store.Failed && p.Origin.Robots.File != nil, status >= 500 && linked:
		return serverFailure
	case p.State != store.Fetched:
	case status >= 400 && linked, status >= 300 && status < 400 && p.RedirectTo == nil && linked:
		return brokenURL
	case status/100 == 2 && p.Origin.InScope && p.Verdict == audit.Allowed:
		return ownContent
	}
	return nothingToReport
}

const (
	tooManyRequestsFix = "Crawl again with --retry-failed and a lower --rate. Check that search engines are not limited as tightly."
	refusingBotsFix    = "Open the link in a browser: the other site may only be refusing bots."
)

var _ = define(Check{
	Code: "bot-challenge", Topic: Doubts, Rank: 30,
	Severity: robots.Warning, Exceptions: "info on other sites",
	Summary:   "A bot check answered in place of the page",
	FoundWhen: "A bot check answered in place of the page",
	Why:       "Nothing is known of the page itself. If search engines get the same answer, they cannot index it.",
	Fix:       "Let crawlvet through the firewall, by address or with --header, and crawl again. Check too that it lets search engines through.",
	needs:     []need{facts(page.Challenge)},
	run:       reportFailedSeeds,
	visit: func(c *pass, p *audit.Page) {
		if c.outcomeOf(p) != botCheck {
			return
		}
		f := c.usual()
		f.cause, f.class = oneCause, p.Origin.Name
		if !p.Origin.InScope {
			f.severity, f.fix = robots.Info, "Nothing: the other site does not let bots check its pages."
		}
		c.report(f, p, func() string {
			return fmt.Sprintf("a bot check (%s) answered %d in place of the page, so nothing is known of the page itself", p.Response.Challenge, p.Status())
		})
	},
})

var _ = define(Check{
	Code: "server-error", Topic: Responses, Rank: 70,
	Severity: robots.Error, Exceptions: "warning for 429 and other sites",
	Summary:   "The server fails or does not answer",
	FoundWhen: "A 5xx, a lasting 429, or no answer",
	Why:       "Visitors get no page. Crawlers slow down for the whole host, and in time drop the URL.",
	Fix:       "Look up the request in the server's log. Crawlers slow down for the whole host, and drop URLs that keep failing.",
	needs:     needsNothing,
	run:       reportFailedSeeds,
	visit: func(c *pass, p *audit.Page) {
		if c.outcomeOf(p) != serverFailure {
			return
		}
		f, tooMany := c.usual(), p.Status() == http.StatusTooManyRequests
		f.class = p.Origin.Name + " " + strconv.Itoa(p.Status())
		switch {
		case isOthers(p) && (tooMany || p.Status() > 599): // how some sites turn bots away
			f.severity, f.fix = robots.Info, refusingBotsFix
		case tooMany:
			f.severity, f.fix = robots.Warning, tooManyRequestsFix
		case isOthers(p):
			f.severity, f.fix = robots.Warning, "Try the link again later; if the other site stays down, change or remove it."
		}
		c.report(f, p, func() string { return answerOf(p) + "; " + source(p) })
	},
})

var _ = define(Check{
	Code: "broken-link", Topic: Responses, Rank: 80,
	Severity: robots.Error, Exceptions: "warning for 401, 403 and other sites; info where another site may only be refusing bots",
	Summary:   "Links lead to an error",
	FoundWhen: "A link leads to a 4xx other than 429, or to a redirect with no usable target. Cloudflare's `/cdn-cgi/` links give one info",
	Why:       "Visitors and crawlers reach a dead end, and the link helps no page to rank.",
	Fix:       "Correct or remove the link, or redirect the URL to what replaced it. 'crawlvet why URL' lists the pages that link to it.",
	needs:     needsNothing,
	run:       reportFailedSeeds,
	visit: func(c *pass, p *audit.Page) {
		if c.outcomeOf(p) != brokenURL {
			return
		}
		f, status := c.usual(), p.Status()
		f.class = strconv.Itoa(status) + " " + templateOf(p)
		if from := p.FoundOn; p.IsAsset() && from != nil {
			f.cause, f.class = from.Address, strconv.Itoa(status)+" assets of "+p.Origin.Name
		} else if from != nil && brokenLinksOn.of(c.site)[from] >= manyCauses {
			f.cause, f.class = oneCause, strconv.Itoa(status)+" links on "+from.Address
		}
		refused := status >= 400 && status != http.StatusNotFound && status != http.StatusGone
		switch {
		case isCloudflarePath(p):
			f.cause, f.class = oneCause, p.Origin.Name
			f.severity, f.fix = robots.Info, "Nothing: Cloudflare inserts this link. Disallow: /cdn-cgi/ keeps crawlers from asking for it."
		case refused && isOthers(p):
			f.severity, f.fix = robots.Info, refusingBotsFix
		case status == http.StatusUnauthorized || status == http.StatusForbidden:
			f.severity, f.fix = robots.Warning, "If the page is public, lift the restriction. If it is private, disallow it in robots.txt or mark the link nofollow."
		case isOthers(p):
			f.severity = robots.Warning
		}
		c.report(f, p, func() string { return answerOf(p) + "; " + source(p) })
	},
})

// isOthers reports whether a URL is for another site's owner to mend.
func isOthers(p *audit.Page) bool { return !p.Origin.InScope && !p.EndsListedRedirect() }

// brokenLinksOn counts the broken URLs by the page that they were found on.
var brokenLinksOn = newAnalysis(func(s *site) map[*audit.Page]int {
	counts := map[*audit.Page]int{}
	for p := range s.pages {
		if s.outcomeOf(p) == brokenURL && !p.IsAsset() {
			counts[p.FoundOn]++
		}
	}
	return counts
})

// templateOf is the same for the many URLs that one bad link in a template
// makes: one with a query that varies, or a relative one in each directory.
func templateOf(p *audit.Page) string {
	if path := p.Path(); path != p.Target() || p.FoundOn == nil {
		return p.Origin.Name + path
	}
	return strings.TrimPrefix(p.Address, directoryOf(p.FoundOn))
}

// directoryOf is what a relative link on p is appended to.
func directoryOf(p *audit.Page) string {
	return p.Address[:len(p.Origin.Name)+strings.LastIndexByte(p.Path(), '/')+1]
}
