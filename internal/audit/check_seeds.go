package audit

import (
	"net/http"
	"slices"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

// checkSeeds makes an error of every seed that yields no page, since a site of
// which nothing was seen must not pass for a sound one.
func (a *auditor) checkSeeds() {
	for p := range a.All {
		if p.IsSeed {
			a.checkSeed(p)
		}
	}
}

func (a *auditor) checkSeed(seed *Page) {
	hops, loops := seed.Redirects()
	last := hops[len(hops)-1]
	away := slices.IndexFunc(hops, func(hop *Page) bool { return !hop.Origin.InScope })
	if away >= 0 {
		last = hops[away]
	}
	s := symptom{code: CodeNoStartPage, severity: robots.Error, variant: "seed"}
	var what string
	switch status := last.Status(); {
	case away >= 0:
		what, s.summary = "is on another site", "A seed redirects to another site"
		s.fix = "If that is a sign-in page, give credentials with --header or --user. If the site has moved, crawl its new address."
	case loops, last.Verdict != Allowed, last.State == store.Queued:
		return // a loop, a block and an unreachable robots.txt are errors already
	case last.State == store.Blocked:
		what, s.fix = "was not fetched: "+a.whyNotFetched(last), "If the site is yours, crawl with --obey "+a.Agent.Token+"."
	case last.State == store.Skipped:
		what, s.fix = "was left out: "+last.Note, "Start at the page itself, or widen the crawl so that it takes that page in."
	case last.Cause == Challenged:
		s.code, s.fix, what = CodeBotChallenge, challengeFix, "is behind a bot check ("+page.Challenge.Of(last.Response.Facts)+")"
	case status == http.StatusTooManyRequests:
		s.code, s.fix, what = CodeServerError, tooManyFix, answerOf(last)
	case last.State == store.Failed || status >= 500:
		s.code, s.fix, what = CodeServerError, serverErrorFix, answerOf(last)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		s.code, s.summary, what = CodeBrokenLink, "A seed refuses the crawler", answerOf(last)
		s.fix = "Give credentials with --user or --header, or let crawlvet through the firewall. If the site is public, lift the restriction."
	case status >= 300:
		s.code, s.summary, what = CodeBrokenLink, "A seed leads to an error", answerOf(last)
		s.fix = "Check the address that you gave. If it is right, restore the page or redirect it to what replaced it."
	case last.Cause == NoContent:
		what, s.fix = answerOf(last), "Start at a URL that answers with a page."
	default:
		return
	}
	if last != seed {
		what = "redirects to " + clip(last.Address) + ", which " + what
	}
	if s.code == CodeNoStartPage {
		last = seed
	}
	a.failedSeeds[last] = true
	a.note(s, last, func() string { return "the seed " + seed.Address + " " + what + ", so nothing was audited from it" })
}
