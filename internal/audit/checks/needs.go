package checks

import (
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/page"
)

// need is something that a crawl must know for a check to be made. Where it is
// lacking, the check is "not sought": to have no finding then proves nothing.
type need struct {
	// what completes the sentence "It needs …".
	what string
	// lacking says why the view does not meet the need, or returns "".
	lacking func(*audit.View) string
	// partial is set if what the check finds is true even so. Otherwise it is not run.
	partial bool
	// imported marks a need for what is stored beside the crawl, and not by it.
	imported bool
	// facts are those that a page must have been read for, to be checked.
	facts page.FactSet
}

var needsNothing = []need{}

var allLinks = need{what: "all of the site's links", lacking: (*audit.View).LinkGap}

const noSitemapRead = "no sitemap was read"

var someSitemap = need{what: "the sitemaps", partial: true, lacking: func(v *audit.View) string {
	if why := allSitemaps.lacking(v); why == noSitemapRead {
		return why
	}
	return ""
}}

var allSitemaps = need{what: "every sitemap", lacking: func(v *audit.View) string {
	if v.SitemapsKnown() {
		return ""
	}
	for range v.Sitemaps {
		return "not every sitemap was read"
	}
	return noSitemapRead
}}

var wholePages = need{what: "pages that were read to their end", partial: true, lacking: func(v *audit.View) string {
	if c := v.Coverage; c.Cut > 0 && c.Read == 0 {
		return "the crawl read only the start of " + plain.Count(c.Cut, "page") + ", and none whole"
	}
	return ""
}}

// facts is the need for some page facts. A page whose record lacks one, as it does
// in a crawl that is older than the fact, is passed over.
func facts(wanted ...interface{ Set() page.FactSet }) need {
	var set page.FactSet
	for _, fact := range wanted {
		set |= fact.Set()
	}
	return need{what: "each page's " + set.String(), partial: true, facts: set, lacking: func(v *audit.View) string {
		if missing, pages := v.Uncollected(set); pages > 0 {
			return "the crawl did not collect the " + missing.String() + " of " + plain.Count(pages, "page")
		}
		return ""
	}}
}

// orPart lets a check report what it can from less than the need.
func (n need) orPart() need {
	n.partial = true
	return n
}

// Needs words what the crawl must know for the check to be made.
func (c *Check) Needs() (needs []string) {
	for _, n := range c.needs {
		needs = append(needs, n.what)
	}
	return needs
}

// NotSought says why the absence of a code's findings proves nothing, or returns "".
func NotSought(v *audit.View, code Code) string {
	for _, n := range Lookup(code).needs {
		if why := n.lacking(v); why != "" {
			return why
		}
	}
	return ""
}

// Notices names, in a clause, the checks for which the crawl did not collect the facts.
// Nothing else would tell a reader so, as such a crawl can be complete.
func Notices(v *audit.View) []string {
	var codes []string
	for _, c := range list {
		if _, pages := v.Uncollected(c.neededFacts()); pages > 0 {
			codes = append(codes, string(c.Code))
		}
	}
	if codes == nil {
		return nil
	}
	return []string{"not sought, because the crawl did not collect their facts for every page: " + strings.Join(codes, ", ") + "; a new crawl does"}
}

func (c *Check) canRun(v *audit.View) bool {
	for _, n := range c.needs {
		if !n.partial && n.lacking(v) != "" {
			return false
		}
	}
	return true
}

func (c *Check) neededFacts() (set page.FactSet) {
	for _, n := range c.needs {
		set |= n.facts
	}
	return set
}
