package checks

import (
	"cmp"
	"maps"
	"net/http"
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "no-start-page", Topic: Doubts, Rank: 20, Severity: robots.Error,
	Summary:   "A seed leads to no page of the site",
	FoundWhen: "A seed redirects to another site, such as a sign-in service, or to a URL that was left out; has no content; is named like a page but is not HTML; or is blocked for our crawler alone",
	Why:       "Nothing was audited from that seed, so the lack of other findings proves nothing.",
	Fix:       "Start at a URL that answers with a page.",
	needs:     needsNothing,
	run:       reportFailedSeeds,
})

// seedFailure is a seed that yields no page. That is always an error, since a site
// of which nothing was seen must not pass for a sound one.
type seedFailure struct {
	code     Code // of the check that reports it
	fault    fault
	page     *audit.Page // whose answer it is
	evidence string
}

// failedSeeds has the failures by their pages.
var failedSeeds = newAnalysis(func(s *site) map[*audit.Page][]seedFailure {
	failures := map[*audit.Page][]seedFailure{}
	for p := range s.All {
		if !p.IsSeed {
			continue
		}
		if failure, failed := s.tryStart(p); failed {
			failures[failure.page] = append(failures[failure.page], failure)
		}
	}
	return failures
})

// reportFailedSeeds reports those that have the check's own code.
func reportFailedSeeds(c *pass) {
	failures := failedSeeds.of(c.site)
	for _, p := range slices.SortedFunc(maps.Keys(failures), compareRefs) {
		for _, failure := range failures[p] {
			if failure.code == c.check.Code {
				f := failure.fault
				f.fix = cmp.Or(f.fix, c.check.Fix)
				c.report(f, p, func() string { return failure.evidence })
			}
		}
	}
}

func compareRefs(a, b *audit.Page) int { return cmp.Compare(a.Ref, b.Ref) }

func (s *site) tryStart(seed *audit.Page) (_ seedFailure, failed bool) {
	hops, loops := seed.Redirects()
	last := hops[len(hops)-1]
	away := slices.IndexFunc(hops, func(hop *audit.Page) bool { return !hop.Origin.InScope })
	if away >= 0 {
		last = hops[away]
	}
	f := fault{severity: robots.Error, variant: "seed"}
	var code Code = "no-start-page"
	var what string
	switch status := last.Status(); {
	case away >= 0:
		what, f.summary = "is on another site", "A seed redirects to another site"
		f.fix = "If that is a sign-in page, give credentials with --header or --user. If the site has moved, crawl its new address."
	case loops, last.Verdict != audit.Allowed, last.State == store.Queued:
		return seedFailure{}, false // a loop, a block and an unreachable robots.txt are errors already
	case last.State == store.Blocked:
		what, f.fix = "was not fetched: "+s.WhyNotFetched(last), "If the site is yours, crawl with --obey "+s.Agent.Token+"."
	case last.State == store.Skipped:
		what, f.fix = "was left out: "+last.Note, "Start at the page itself, or widen the crawl so that it takes that page in."
	case last.Cause == audit.Challenged:
		code, what = "bot-challenge", "is behind a bot check ("+last.Response.Challenge+")"
	case status == http.StatusTooManyRequests:
		code, f.fix, what = "server-error", tooManyRequestsFix, answerOf(last)
	case last.State == store.Failed || status >= 500:
		code, what = "server-error", answerOf(last)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		code, f.summary, what = "broken-link", "A seed refuses the crawler", answerOf(last)
		f.fix = "Give credentials with --user or --header, or let crawlvet through the firewall. If the site is public, lift the restriction."
	case status >= 300:
		code, f.summary, what = "broken-link", "A seed leads to an error", answerOf(last)
		f.fix = "Check the address that you gave. If it is right, restore the page or redirect it to what replaced it."
	case last.Cause == audit.NoContent:
		what = answerOf(last)
	case last.Cause == audit.SoftError && last.IsBlank() && last.ErrorWording() == "":
		what, f.fix = last.DescribeSoftError(), "Look up the request in the application's log: an empty page is often a script that has failed."
	case isNotServedAsHTML(last):
		what, f.summary = "is served as "+cmp.Or(last.Response.MediaType(), "no type")+", not as HTML", "The start page is not HTML"
		f.fix = "If it is a web page, have the server send Content-Type: text/html. If it is not, start at one."
	default:
		return seedFailure{}, false
	}
	if last != seed {
		what = "redirects to " + audit.Clip(last.Address) + ", which " + what
	}
	if code == "no-start-page" {
		last = seed
	}
	return seedFailure{code, f, last, "the seed " + seed.Address + " " + what + ", so nothing was audited from it"}, true
}

// isNotServedAsHTML leaves out a seed that was given as the file that it is.
func isNotServedAsHTML(p *audit.Page) bool {
	return p.Status()/100 == 2 && !p.Response.HTML && p.IsNamedLikeAPage() && p.Response.MediaType() != "application/pdf"
}
