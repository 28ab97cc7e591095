package checks

import (
	"regexp"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "pagination", Topic: Links, Rank: 320, Severity: robots.Info,
	Summary:   "The later pages of a list are hidden from search engines",
	FoundWhen: "A later page of a list, such as `/page/2` or `?page=2`, names the first as its canonical; or `<link rel=next>` names a page that no link leads to",
	Why:       "What is listed only on the later pages is found late, or not at all. Google does not follow rel=next.",
	Fix:       "Make each page of the list its own canonical.",
	needs:     []need{wholePages, facts(page.NextPage, page.Base)},
	visit: func(c *pass, p *audit.Page) {
		if p.Cause == audit.Canonicalized && isLaterPageOf(p, p.Canonical) {
			c.report(c.advice("canonical"), p, func() string {
				return "is a later page of a list, but names the first, " + p.Canonical.Address + ", as its canonical"
			})
		}
		if !isContent(p) {
			return
		}
		ref := page.NextPage.Of(p.Facts())
		if ref == "" {
			return
		}
		u, next := c.resolverOf(p).resolve(ref)
		if u.IsZero() || u.Origin() != p.Origin.Name || next == p || next != nil && next.Inlinks > 0 || next == nil && c.mayBeRespelled(u) {
			return
		}
		f := c.advice("unlinked")
		f.fix = "Add a plain link to the next page, <a href=\"…\">, even where a button or scrolling loads more."
		c.report(f, p, func() string { return "names " + audit.Clip(u.String()) + " in <link rel=next>, but has no link to it" })
	},
})

// pageNumber leaves out ?p=, which as often holds the number of a post.
var pageNumber = regexp.MustCompile(`(?i)(?:/page[/-]?|[?&](?:page|paged|pg|page_?no|page_?num(?:ber)?)=)(\d+)(?:[/&]|\.html|$)`)

// isLaterPageOf reports whether two URLs differ only in the number of a page, and do not show the same.
func isLaterPageOf(p, first *audit.Page) bool {
	list, number := cutPageNumber(p.Address)
	if number == "" || number == "0" || number == "1" || first.Status()/100 != 2 || sameContent(p, first) {
		return false
	}
	firstList, firstNumber := cutPageNumber(first.Address)
	return firstList == list && (firstNumber == "" || firstNumber == "1")
}

func inOneList(a, b *audit.Page) bool {
	list, _ := cutPageNumber(a.Address)
	other, _ := cutPageNumber(b.Address)
	return list == other
}

// cutPageNumber returns an address without its page number, in a form that is only good to compare.
func cutPageNumber(address string) (list, number string) {
	if at := pageNumber.FindStringSubmatchIndex(address); at != nil {
		address, number = address[:at[0]]+"/"+address[at[1]:], address[at[2]:at[3]]
	}
	return strings.Join(strings.FieldsFunc(address, func(r rune) bool { return r == '/' || r == '?' || r == '&' }), "/"), number
}
