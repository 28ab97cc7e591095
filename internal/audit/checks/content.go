package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
)

// isContent reports whether p is an indexable HTML page that stands on its own,
// and whose HTML is what a reader sees. Advice is given on these pages only.
func isContent(p *audit.Page) bool {
	return p.IsPage() && p.Indexable == audit.Yes && p.Response.HTML && !p.IsOnlyFramed() && !p.IsShell()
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
	FoundWhen: "A 200 shows nothing, or is a short page whose title, heading or only text says that nothing was found, or that the server or its database has failed",
	Why:       "Search engines leave the page out, yet keep crawling it, and the links to it do not show as broken.",
	Fix:       "Answer 404 or 410 if the page is gone for good. If it is not, as with a list that is empty for now, give it content.",
	needs:     []need{wholePages, facts(page.Title, page.H1, page.Lead, page.TextBytes, page.Scripts)},
	visit: func(c *pass, p *audit.Page) {
		if p.Cause != audit.SoftError || !c.isMeantForSearch(p) {
			return
		}
		f := c.usual()
		f.class = p.Origin.Name
		c.report(f, p, func() string { return p.DescribeSoftError() + "; " + source(p) })
	},
})

var _ = define(Check{
	Code: "needs-javascript", Topic: Doubts, Rank: 160, Severity: robots.Warning,
	Summary:   "Pages are empty without JavaScript",
	FoundWhen: `The HTML is an app's empty shell: it has scripts, and apart from menus and a footer no content but "Loading" or a request for JavaScript`,
	Why:       "A bot that runs no scripts sees an empty page, and finds none of its links.",
	Fix:       "Render the text and links on the server. Google runs scripts, later; most other bots do not. To audit what Google sees, crawl with --render.",
	needs:     []need{wholePages, facts(page.Lead, page.TextBytes, page.Scripts)},
	visit: func(c *pass, p *audit.Page) {
		if !p.IsShell() || p.IsOnlyFramed() || p.Cause == audit.SoftError || !c.isMeantForSearch(p) {
			return
		}
		f := c.usual()
		f.cause, f.class = oneCause, p.Origin.Name
		switch r := c.completeRender(p); {
		case r != nil && comesByScript(r), p.Cause == audit.NotRendered, c.starvedOf(p) != nil: // each has a finding of its own
			return
		case c.IsRendered(p):
			f.summary, f.fix = "Pages stay empty after their scripts have run", "See why with 'crawlvet render URL'. If the content comes late, raise --render-time."
			why := c.WhyEmpty(p)
			if why != "" {
				f.cause = why
			}
			c.report(f, p, func() string { return "it has no content of its own, even after its scripts have run" + why })
			return
		case c.RenderOf(p.URL) != nil:
			f.fix = "Render the text and links on the server. " + c.Agent.Token + " is not known to run scripts."
		}
		c.report(f, p, func() string {
			return fmt.Sprintf("the HTML has %s and no content of its own, so what a browser shows there was not audited",
				plain.Count(page.Scripts.Of(p.Facts()), "script"))
		})
	},
})

var _ = define(Check{
	Code: "over-fetch-limit", Topic: Responses, Rank: 170, Severity: robots.Warning,
	Summary:   "A file is larger than the agent reads",
	FoundWhen: "A page or document, or with `--assets` a style or script, is over the 2 MB that Googlebot reads (PDF: 64 MB; Google's other agents: 15 MB). Directives and links past the limit do not count for Googlebot",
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
			return text + unreadParts(c, p)
		})
	},
})

// unreadParts names what lies past the agent's limit, as a clause to append.
func unreadParts(c *pass, p *audit.Page) string {
	var parts []string
	if facts := p.Facts(); audit.HasGooglebotLimit(c.Agent) {
		directives := page.Directives.Of(facts)
		for _, late := range directives[max(0, len(directives)-page.LateDirectives.Of(facts)):] {
			parts = append(parts, late.String())
		}
	}
	links := 0
	for link := range p.Links {
		switch {
		case p.Reads(link):
		case link.Kind == page.Canonical && len(parts) < manyCauses:
			parts = append(parts, "the canonical "+c.Pages[link.To].Address)
		case link.Kind == page.Anchor:
			links++
		}
	}
	if links > 0 {
		parts = append(parts, plain.Count(links, "link"))
	}
	if len(parts) == 0 {
		return ""
	}
	return ", so it never sees " + strings.Join(parts, ", ")
}

// isDocument reports whether a type of file is one whose text Google indexes.
func isDocument(contentType string) bool {
	return slices.ContainsFunc([]string{"text/", "xml", "pdf", "msword", "ms-excel", "ms-powerpoint", "opendocument", "rtf", "postscript", "epub"},
		func(part string) bool { return strings.Contains(contentType, part) }) && !strings.HasPrefix(contentType, "image/")
}

// fetchLimit returns the megabytes of a file that the agent reads, or 0 if that is not known.
func fetchLimit(agent robots.Agent, p *audit.Page) int64 {
	contentType := strings.ToLower(p.Response.ContentType)
	switch {
	case agent.Operator != "Google" || agent.Control || !isDocument(contentType) && !p.Response.HTML && p.Uses&audit.NeededKinds == 0:
		return 0
	case !audit.HasGooglebotLimit(agent):
		return 15
	case strings.HasPrefix(contentType, "application/pdf"):
		return 64
	}
	return 2
}
