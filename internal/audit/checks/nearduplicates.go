package checks

import (
	"fmt"
	"math"
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/read/sketch"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "near-duplicate", Topic: Content, Rank: 305, Severity: robots.Info,
	Summary:   "Pages have nearly the same text",
	FoundWhen: "The [main text](#near-duplicates) of two pages is at least 80% the same, and they are not hreflang alternates. The copies are reported, not the likely original",
	Why:       "The search engine is likely to show one of them only.",
	Fix:       "If the pages are about different things, give each a text of its own. Only if they are about the same, name one as the canonical of the others.",
	needs:     []need{wholePages, facts(page.MainWords, page.TextBytes)},
	visit: func(c *pass, p *audit.Page) {
		ref, isCopy := nearCopies.of(c.site)[p.Ref]
		original := &c.Pages[ref]
		if !isCopy || c.alternates(p, original) {
			return
		}
		f := c.usual()
		f.cause = original.Address
		c.report(f, p, func() string {
			percent := 100 * sketch.Similarity(sketchOf(p), sketchOf(original))
			return fmt.Sprintf("about %.0f%% of its main text is the same as that of %s", math.Floor(percent), original.Address)
		})
	},
})

func sketchOf(p *audit.Page) sketch.Sketch { return page.MainWords.Of(p.Facts()).Sketch }

// nearCopies holds the original of each near-duplicate. Exact copies are duplicate-content's.
var nearCopies = newAnalysis(func(s *site) map[audit.Ref]audit.Ref {
	const leastBytes = 2 * sketch.MinWords
	pages := slices.DeleteFunc(slices.Clone(contents.of(s).distinct), func(p *audit.Page) bool { return p.Response.TextBytes < leastBytes })
	originals := map[audit.Ref]audit.Ref{}
	reader := audit.FactReader{Wanted: page.MainWords.Set()}
	for i, original := range sketch.Cluster(len(pages), func(i int) sketch.Sketch { return page.MainWords.Of(reader.Of(pages[i].URL)).Sketch }) {
		if original != sketch.Original {
			originals[pages[i].Ref] = pages[original].Ref
		}
	}
	return originals
})
