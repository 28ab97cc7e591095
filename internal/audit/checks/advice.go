package checks

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/width"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
)

// advice returns the usual fault as one that is a single finding, however many pages
// have it. Each variant of it is a finding of its own.
func (c *pass) advice(variant string) fault {
	f := c.usual()
	f.cause, f.variant = oneCause, variant
	return f
}

// onContent makes a visit that passes over all but indexable pages.
func onContent(visit func(*pass, *audit.Page)) func(*pass, *audit.Page) {
	return func(c *pass, p *audit.Page) {
		if isContent(p) {
			visit(c, p)
		}
	}
}

var _ = define(Check{
	Code: "missing-description", Topic: Content, Rank: 400, Severity: robots.Info,
	Summary:   "Pages have no description",
	FoundWhen: "A page has no meta description, or an empty one",
	Why:       "The description is often the text under a search result. Without one, the search engine picks a passage.",
	Fix:       "Write a sentence or two on what the page offers, in its description field or as <meta name=\"description\" content=\"…\">.",
	needs:     []need{wholePages, facts(page.Description)},
	visit: onContent(func(c *pass, p *audit.Page) {
		if p.Fingerprint(page.Description) == 0 {
			c.report(c.advice(""), p, func() string { return "no meta description, or an empty one" })
		}
	}),
})

var _ = define(Check{
	Code: "duplicate-description", Topic: Content, Rank: 410, Severity: robots.Info,
	Summary:   "Different pages have the same description",
	FoundWhen: "Different pages have one description",
	Why:       "A description that fits many pages says little of any, so the search engine is unlikely to show it.",
	Fix:       "Give each page a description of its own. None at all is better than one for the whole site.",
	needs:     []need{wholePages, facts(page.Description, page.TextBytes)},
	run:       reportRepeats(page.Description, "description"),
})

var _ = define(Check{
	Code: "missing-h1", Topic: Content, Rank: 420, Severity: robots.Info,
	Summary:   "Pages have no main heading",
	FoundWhen: "A page has no `<h1>` with text, or with an image that has alt text",
	Why:       "The main heading tells readers, screen readers and search engines what the page is about.",
	Fix:       "Make the page's headline an <h1>.",
	needs:     []need{wholePages, facts(page.H1, page.HeadingImages)},
	visit: onContent(func(c *pass, p *audit.Page) {
		if page.H1.Of(p.Facts()) == "" && page.HeadingImages.Of(p.Facts()) == 0 {
			c.report(c.advice(""), p, func() string { return "no <h1>, or an empty one" })
		}
	}),
})

var _ = define(Check{
	Code: "duplicate-h1", Topic: Content, Rank: 470, Severity: robots.Info,
	Summary:   "Different pages have the same main heading",
	FoundWhen: "The first `<h1>` of different pages is the same, and they are not pages of one list",
	Why:       "A heading that many pages share, such as the site's name, does not say what any one of them is about.",
	Fix:       "Make each page's own headline its first <h1>.",
	needs:     []need{wholePages, facts(page.H1, page.TextBytes)},
	run:       reportRepeats(page.H1, "heading", inOneList),
})

var _ = define(Check{
	Code: "several-tags", Topic: Content, Rank: 460, Severity: robots.Info,
	Summary:   "Pages have several titles, descriptions or main headings",
	FoundWhen: "A page has more than one `<title>`, meta description or `<h1>`",
	Why:       "The search engine chooses among them, and may not show the one that is meant.",
	Fix:       "Keep one. Often the theme writes one, and a plugin another.",
	needs:     []need{facts(page.Titles, page.Descriptions, page.H1s)},
	visit: onContent(func(c *pass, p *audit.Page) {
		report := func(fact page.Fact[int], name, fix string) {
			if n := fact.Of(p.Facts()); n > 1 {
				f := c.advice(name)
				f.fix = fix
				c.report(f, p, func() string { return "has " + plain.Count(n, name) })
			}
		}
		report(page.Titles, "<title> tag", c.check.Fix)
		report(page.Descriptions, "meta description", c.check.Fix)
		report(page.H1s, "<h1> heading", "Keep <h1> for the page's headline, and make the others <h2>. This is for clarity: several do not harm its ranking.")
	}),
})

var _ = define(Check{
	Code: "title-length", Topic: Content, Rank: 430, Severity: robots.Info,
	Summary:   "Titles are too long or too short",
	FoundWhen: "A title has more than 60 characters, or fewer than 10. Here and below, a Chinese, Japanese or Korean character counts as two",
	Why:       "A long title is cut off in search results, and one that says too little is rewritten.",
	Fix:       "Say what the page is about in 10 to 60 characters, with the most telling words first.",
	needs:     []need{wholePages, facts(page.Title)},
	visit:     checkLength(page.Title, "title", 10, 60),
})

var _ = define(Check{
	Code: "description-length", Topic: Content, Rank: 440, Severity: robots.Info,
	Summary:   "Descriptions are too long or too short",
	FoundWhen: "A description has more than 160 characters, or fewer than 40",
	Why:       "A long description is cut off in search results, and a short one is seldom shown.",
	Fix:       "Say what the page offers in 40 to 160 characters.",
	needs:     []need{wholePages, facts(page.Description)},
	visit:     checkLength(page.Description, "description", 40, 160),
})

var _ = define(Check{
	Code: "h1-length", Topic: Content, Rank: 480, Severity: robots.Info,
	Summary:   "Main headings are too long",
	FoundWhen: "The first `<h1>` has more than 120 characters",
	Why:       "A paragraph that is marked as a heading does not say at a glance what the page is about.",
	Fix:       "Shorten the heading to a line, and check that its </h1> is not missing.",
	needs:     []need{wholePages, facts(page.H1)},
	visit:     checkLength(page.H1, "heading", 0, 120),
})

func checkLength(fact page.Fact[string], name string, least, most int) func(*pass, *audit.Page) {
	return onContent(func(c *pass, p *audit.Page) {
		text := fact.Of(p.Facts())
		length := widthOf(text)
		if text == "" || least <= length && length <= most {
			return
		}
		variant, limit := "over", most
		if length < least {
			variant, limit = "under", least
		}
		c.report(c.advice(variant), p, func() string {
			const shown = 200
			return fmt.Sprintf("its %s is %s long, which is %s %d: %.*q", name, plain.Count(length, "character"), variant, limit, shown, strings.ReplaceAll(text, "\u00a0", " "))
		})
	})
}

// widthOf counts characters by the room that they take.
func widthOf(text string) (n int) {
	const firstWide = 0x1100
	for _, r := range text {
		switch {
		case r >= 0x300 && unicode.Is(unicode.Mn, r): // an accent or a vowel sign, set on the letter before
		case r >= firstWide && (width.LookupRune(r).Kind() == width.EastAsianWide || width.LookupRune(r).Kind() == width.EastAsianFullwidth):
			n += 2
		default:
			n++
		}
	}
	return n
}

var _ = define(Check{
	Code: "missing-language", Topic: Content, Rank: 490, Severity: robots.Info,
	Summary:   "Pages do not say what language they are in",
	FoundWhen: "A page has neither `<html lang>` nor a `Content-Language` header, or its value is no language code",
	Why:       "Screen readers, translators and Bing go by it. Google tells the language from the text.",
	Fix:       "Name the language in the template's first tag, as in <html lang=\"en\"> or <html lang=\"pt-BR\">.",
	needs:     []need{wholePages, facts(page.Language)},
	visit: onContent(func(c *pass, p *audit.Page) {
		declared := page.Language.Of(p.Facts())
		if declared == "" {
			c.report(c.advice(""), p, func() string { return "no lang on <html>, and no Content-Language header" })
		} else if !isLanguage(declared) {
			c.report(c.advice("invalid"), p, func() string { return fmt.Sprintf("its language %q is no language code", declared) })
		}
	}),
})

// isLanguage judges the first part of a code only, since the rest may be private or new.
func isLanguage(declared string) bool {
	first, _, _ := strings.Cut(declared, ",") // a header may list several
	base, _, _ := strings.Cut(strings.TrimSpace(first), "-")
	_, err := language.ParseBase(base)
	return err == nil || len(base) == 1
}

var _ = define(Check{
	Code: "missing-viewport", Topic: Content, Rank: 450, Severity: robots.Info,
	Summary:   "Pages are not set up for phones",
	FoundWhen: "A page has no meta viewport",
	Why:       "A phone shows the page as a desktop would, shrunk to fit. Google indexes what a phone sees.",
	Fix:       "Add <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"> to the template, and look at the page on a phone.",
	needs:     []need{wholePages, facts(page.Viewports)},
	visit: onContent(func(c *pass, p *audit.Page) {
		if page.Viewports.Of(p.Facts()) == 0 {
			c.report(c.advice(""), p, func() string { return "no meta viewport" })
		}
	}),
})
