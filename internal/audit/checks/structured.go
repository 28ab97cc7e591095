package checks

import (
	"fmt"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "structured-data", Topic: Content, Rank: 265,
	Severity: robots.Warning, Exceptions: "info for a merchant listing, or a line break in a string",
	Summary:   "Structured data is broken or incomplete",
	FoundWhen: "JSON-LD is not valid or has no `@context`, or an item in JSON-LD or microdata lacks a property that [Google requires](#structured-data)",
	Why:       "The page gets no rich result, such as a price, stars or a breadcrumb trail.",
	Fix:       "Correct the JSON in the template or plugin that writes it, and try the page in Google's Rich Results Test.",
	needs:     []need{wholePages, facts(page.StructuredData)},
	visit: onContent(func(c *pass, p *audit.Page) {
		data := page.StructuredData.Of(p.Facts())
		for _, e := range data.Errors {
			f := c.advice("syntax")
			if e.Forgiven {
				f.severity, f.variant = robots.Info, "line break"
			}
			c.report(f, p, func() string { return "a block of JSON-LD " + e.Problem + ", at: " + e.Near })
		}
		for _, gap := range data.Gaps() {
			f := c.advice(gap.Type + " " + gap.Property)
			f.fix = fmt.Sprintf("Add %s to the %s, in the template or plugin that writes it, and try the page in Google's Rich Results Test.", gap.Property, gap.Type)
			if gap.Extra {
				f.severity = robots.Info
			}
			c.report(f, p, func() string {
				return fmt.Sprintf("its %s has no %s, which Google requires for %s", gap.Type, gap.Property, gap.Result)
			})
		}
	}),
})
