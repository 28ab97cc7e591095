package checks

import (
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
)

// source says how the crawl came to p, back through any redirects to a link.
func source(p *audit.Page) string {
	const mostHops = 5
	text := ""
	for hops := 0; hops < mostHops && p.FoundOn != nil && p.FoundOn.RedirectTo == p && p.Inlinks == 1 && !p.Given; hops++ {
		if p = p.FoundOn; hops == 0 {
			text = "reached by a redirect from " + p.Address + ", which is "
		} else {
			text += "reached from " + p.Address + ", which is "
		}
	}
	switch {
	case p.IsSeed:
		return text + "a seed of the crawl"
	case p.Inlinks > 0:
		verb := "linked from "
		if p.IsAsset() {
			verb = "loaded by "
		}
		return text + verb + andOthers(p.FoundOn, p.Inlinks)
	case p.Given:
		return text + "in the list given"
	case p.Sitemap != nil:
		return text + "listed in " + p.Sitemap.Address
	case p.FoundOn != nil:
		return text + "named by " + p.FoundOn.Address
	case p.Uses&^audit.HintKinds != 0:
		return text + "reached only through a script"
	}
	return text + "named in a sitemap's hreflang"
}

func andOthers(first *audit.Page, total int) string {
	if total <= 1 {
		return first.Address
	}
	return first.Address + " and " + plain.Count(total-1, "other page")
}

// answerOf says what came back for a URL that was asked for.
func answerOf(p *audit.Page) string {
	switch {
	case p.State == store.Failed:
		return "gave no usable answer (" + p.Note + ")"
	case p.Status()/100 == 3:
		return p.DescribeRedirect()
	}
	return "answers " + audit.StatusText(p.Status())
}

// whyNotIndexable is View.Reason as a clause that starts with "it".
func (s *site) whyNotIndexable(p *audit.Page) string {
	switch p.Cause {
	case audit.BlockedByRobots:
		return "it is " + s.blockedBy(p)
	case audit.Noindex:
		if p.Directives.Expired {
			return "it has expired: " + p.Directives.Source.String()
		}
		return "it has " + p.Directives.Source.String()
	case audit.SoftError:
		return "it " + p.DescribeSoftError()
	case audit.Canonicalized:
		return s.Reason(p)
	}
	return "it " + s.Reason(p)
}

// blockedBy names the agent, and the line that blocks p for it.
func (s *site) blockedBy(p *audit.Page) string {
	return "blocked for " + s.Agent.Token + " by " + s.CiteRule(p)
}
