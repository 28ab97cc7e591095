package checks

import (
	"fmt"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
)

// isContent reports whether p is an indexable HTML page that stands on its own,
// and whose HTML is what a reader sees. Advice is given on these pages only.
func isContent(p *audit.Page) bool {
	return p.IsPage() && p.Indexable == audit.Yes && p.Response.HTML && !p.IsOnlyFramed() && !p.IsShell() && !p.IsBlank()
}

var _ = define(Check{
	Code: "missing-title", Topic: Indexing, Rank: 260, Severity: robots.Warning,
	Summary:   "Pages have no title",
	FoundWhen: "An indexable HTML page has none",
	Why:       "The title is the headline of a search result. Without one, the search engine makes one up.",
	Fix:       "Add a <title> that says what the page is about.",
	needs:     []need{wholePages, facts(page.Title)},
	visit: func(c *pass, p *audit.Page) {
		if isContent(p) && p.Fingerprint(page.Title) == 0 {
			c.report(c.usual(), p, func() string { return "no <title>, or an empty one; " + source(p) })
		}
	},
})

// isMeantForSearch reports whether p is a page of the site that answered 2xx, and is neither blocked nor noindex.
func (s *site) isMeantForSearch(p *audit.Page) bool {
	return s.outcomeOf(p) == ownContent && !p.IsAsset() && !p.Directives.Noindex
}

var _ = define(Check{
	Code: "soft-404", Topic: Responses, Rank: 180, Severity: robots.Warning,
	Summary:   "An error page answers 200",
	FoundWhen: "A 200 shows nothing, or its title or heading says that the page was not found",
	Why:       "Search engines leave the page out, yet keep crawling it, and the links to it do not show as broken.",
	Fix:       "Answer 404 or 410 if the page is gone. If it is not, give it content.",
	needs:     []need{wholePages, facts(page.Title, page.H1, page.Lead, page.TextBytes, page.Scripts)},
	visit: func(c *pass, p *audit.Page) {
		blank := p.Indexable == audit.Yes && p.IsBlank() && !p.IsOnlyFramed()
		if !blank && p.Cause != audit.SoftError || !c.isMeantForSearch(p) {
			return
		}
		f := c.usual()
		f.class = p.Origin.Name
		c.report(f, p, func() string {
			if blank {
				return fmt.Sprintf("answers %d but shows nothing; %s", p.Status(), source(p))
			}
			return fmt.Sprintf("answers %d but says %q; %s", p.Status(), p.ErrorWording(), source(p))
		})
	},
})

var _ = define(Check{
	Code: "needs-javascript", Topic: Doubts, Rank: 160, Severity: robots.Warning,
	Summary:   "Pages are empty without JavaScript",
	FoundWhen: `The HTML has scripts, but no links, and no text but "Loading" or a request for JavaScript`,
	Why:       "A bot that runs no scripts sees an empty page, and finds none of its links.",
	Fix:       "Render the text and links on the server. Google runs scripts, later; most other bots, and this audit, do not.",
	needs:     []need{wholePages, facts(page.Lead, page.TextBytes, page.Scripts)},
	visit: func(c *pass, p *audit.Page) {
		if !p.IsShell() || p.IsOnlyFramed() || p.Cause == audit.SoftError || !c.isMeantForSearch(p) {
			return
		}
		f := c.usual()
		f.cause, f.class = oneCause, p.Origin.Name
		c.report(f, p, func() string {
			return fmt.Sprintf("the HTML has %s, no link and %s of text, so what a browser shows there was not audited",
				plain.Count(page.Scripts.Of(p.Facts()), "script"), plain.Count(p.Response.TextBytes, "byte"))
		})
	},
})

var _ = define(Check{
	Code: "over-fetch-limit", Topic: Responses, Rank: 170, Severity: robots.Warning,
	Summary:   "A file is larger than the agent reads",
	FoundWhen: "A page, or with `--assets` a style or script, is over the 2 MB that Googlebot reads (PDF: 64 MB; Google's other agents: 15 MB)",
	Why:       "The agent treats the start of the file as all of it.",
	Fix:       "Split the file, or move inline data, styles and scripts out of it. What lies past the limit is not indexed, and its links are not followed.",
	needs:     needsNothing,
	visit: func(c *pass, p *audit.Page) {
		const leastLimit = 2e6
		if p.Response == nil || p.Response.Size <= leastLimit || c.outcomeOf(p) != ownContent || p.Directives.Noindex {
			return
		}
		limit, size := fetchLimit(c.Agent, p), p.Response.Size
		if limit == 0 || size <= limit*1e6 {
			return
		}
		c.report(c.usual(), p, func() string {
			text := plain.Count(size, "byte")
			if p.Response.Truncated {
				text = "at least " + text
			}
			text = fmt.Sprintf("%s after decompression, and %s reads the first %d MB", text, c.Agent.Token, limit)
			if size <= limit<<20 && !p.Response.Truncated {
				text += " (it fits if Google counts 1,048,576 bytes to the MB, which it does not say)"
			}
			return text
		})
	},
})

// fetchLimit returns the megabytes of a file that the agent reads, or 0 if that is not known.
func fetchLimit(agent robots.Agent, p *audit.Page) int64 {
	isPDF := strings.HasPrefix(strings.ToLower(p.Response.ContentType), "application/pdf")
	switch {
	case agent.Operator != "Google" || agent.Control || !isPDF && !p.Response.HTML && p.Uses&audit.NeededKinds == 0:
		return 0
	case agent.Token != "Googlebot" && agent.Token != "Google-InspectionTool":
		return 15
	case isPDF:
		return 64
	}
	return 2
}
