package checks

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "duplicate-content", Topic: Indexing, Rank: 250,
	Severity: robots.Warning, Exceptions: "info for `index.html`",
	Summary:   "Indexable pages have the same content",
	FoundWhen: "Indexable pages have the same title, text, images and videos, and are not hreflang alternates. The copies are reported, not the likely original",
	Why:       "The search engine shows one of them, of its own choice, and the links to the others count for less.",
	Fix:       "Open both in a browser. If they show the same, name the original as the copy's canonical, or redirect to it.",
	needs:     []need{wholePages, facts(page.TextBytes)},
	visit: func(c *pass, p *audit.Page) {
		original := contents.of(c.site).originals[p]
		if original == nil || c.alternates(p, original) { // one text for two regions is what hreflang is for
			return
		}
		f := c.usual()
		f.cause = original.Address
		switch {
		case p.Target() == original.Target():
			f.fix = "Redirect every URL of this scheme and host to the one that the site uses."
		case p.Path() == original.Path():
			f.fix = "If the parameters change nothing in a browser either, give the page a canonical without them."
		case strings.TrimSuffix(p.Address, "index.html") == strings.TrimSuffix(original.Address, "index.html"):
			// Every static site has these, and search engines merge them unasked.
			f.severity, f.fix = robots.Info, "Link to one of the two forms only, or name it as the canonical."
		}
		c.report(f, p, func() string {
			return "has the same title, text and media as " + original.Address + ", and neither names the other as its canonical"
		})
	},
})

var _ = define(Check{
	Code: "duplicate-title", Topic: Indexing, Rank: 270, Severity: robots.Info,
	Summary:   "Different pages have the same title",
	FoundWhen: "Different indexable pages have one title",
	Why:       "People cannot tell the pages apart in search results, and the search engine may rewrite their titles.",
	Fix:       "Give each page a title that tells it from the others.",
	needs:     []need{wholePages, facts(page.Title, page.TextBytes)},
	run:       reportRepeats(page.Title, "title"),
})

// reportRepeats returns a check of the distinct pages of one origin that have the same text for a fact.
// It passes over alternates, and the pairs that any of mayShare accepts.
func reportRepeats(fact page.Fact[string], name string, mayShare ...func(a, b *audit.Page) bool) func(*pass) {
	return func(c *pass) {
		distinct := contents.of(c.site).distinct
		firsts := make(map[uint64]audit.Ref, len(distinct))
		for _, p := range distinct {
			text := p.Fingerprint(fact)
			if text == 0 {
				continue
			}
			key := text + uint64(p.Origin.Index)
			ref, seen := firsts[key]
			first := &c.Pages[ref]
			if !seen {
				firsts[key] = p.Ref
			} else if !c.alternates(p, first) && !isLaterPage(p) && !slices.ContainsFunc(mayShare, func(may func(a, b *audit.Page) bool) bool { return may(p, first) }) {
				f := c.usual()
				f.cause = strconv.FormatUint(text, 16)
				c.report(f, p, func() string {
					return "has the " + name + " " + strconv.Quote(fact.Of(p.Facts())) + ", as " + first.Address + " does"
				})
			}
		}
	}
}

// Originals returns, for each copy that duplicate-content reports, its likely original.
func Originals(v *audit.View) map[*audit.Page]*audit.Page {
	if !Lookup("duplicate-content").canRun(v) {
		return nil
	}
	s := newSite(v)
	originals := contents.of(s).originals
	maps.DeleteFunc(originals, s.alternates)
	return originals
}

// contentPages tells the pages with content of their own from their copies.
type contentPages struct {
	distinct  []*audit.Page               // the likeliest originals first
	originals map[*audit.Page]*audit.Page // by copy
}

var contents = newAnalysis(func(s *site) *contentPages {
	pages := make([]*audit.Page, 0, len(s.Pages))
	for p := range s.pages {
		if isContent(p) {
			pages = append(pages, p)
		}
	}
	slices.SortFunc(pages, compareAsOriginals)
	found := &contentPages{distinct: pages[:0], originals: map[*audit.Page]*audit.Page{}}
	byHash := make(map[uint64]audit.Ref, len(pages))
	for _, p := range pages {
		if original, seen := byHash[p.Response.Hash]; seen && p.Response.TextBytes > 0 && p.Response.Hash != 0 {
			found.originals[p] = &s.Pages[original]
		} else {
			byHash[p.Response.Hash], found.distinct = p.Ref, append(found.distinct, p)
		}
	}
	return found
})

// compareAsOriginals puts first the page that the site most likely means to be found.
func compareAsOriginals(a, b *audit.Page) int {
	return cmp.Or(compareTrueFirst(a.Sitemap != nil, b.Sitemap != nil), compareTrueFirst(a.Canonical != nil, b.Canonical != nil),
		compareDepths(a, b), cmp.Compare(len(a.Address), len(b.Address)), compareRefs(a, b))
}

func compareTrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
