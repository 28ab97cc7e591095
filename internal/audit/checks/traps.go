package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

var _ = define(Check{
	Code: "trap", Topic: Indexing, Rank: 150,
	Severity: robots.Warning, Exceptions: "info if no series was seen, or if the pages made up are noindex",
	Summary:   "Links lead on without end",
	FoundWhen: "Links lead on without end. The finding names the page where they start, or the [parameters](crawl.md#traps) that multiply pages and a rule that closes the trap. The pages made up get no findings of their own. A lone URL that was skipped for its shape is info",
	Why:       "Crawlers spend their visits on pages that do not exist, and come to the real ones less often.",
	Fix:       "Correct the link on that page (often a relative one that lacks its first / or its https://), end the series, or disallow the pattern.",
	needs:     needsNothing,
	run:       checkTraps,
})

func checkTraps(c *pass) {
	for _, cause := range traps.of(c.site).params {
		c.reportParamTrap(cause)
	}
	for _, series := range traps.of(c.site).series {
		c.reportSeries(series)
	}
	byShape := map[string]*audit.Page{} // one template makes one trap, wherever it is used
	for _, r := range traps.of(c.site).refusals {
		p, start := r.page, r.start
		if p.Verdict == audit.Blocked || p.FoundOn.Verdict == audit.Blocked {
			continue // the agent is kept out already
		}
		if start == nil {
			f := fault{severity: robots.Info, variant: "lone", summary: "URLs were skipped for looking like a trap",
				fix: "Correct the link if it is a mistake. If the page is real, give it as a seed to have it audited."}
			c.report(f, p, func() string {
				return fmt.Sprintf("not fetched, because %s, though no series of such URLs was seen; %s", p.Note, source(p))
			})
			continue
		}
		shape := start.Origin.Name + shapeOf(start.Target())
		if byShape[shape] == nil {
			byShape[shape] = start
		}
		f := c.usual()
		f.cause, f.at, f.countOnly = oneCause, byShape[shape].Address, true
		c.report(f, p, func() string {
			return fmt.Sprintf("links that start at %s lead on without end; the crawl stopped at %s because %s", start.Address, audit.Clip(p.Address), p.Note)
		})
	}
}

// foundTraps are the URLs that the crawler refused as traps, and the pages on the way to them.
type foundTraps struct {
	params   []*paramTrap
	series   []*endedSeries
	refusals []refusal
	madeUp   []bool // by Ref
}

type refusal struct {
	page  *audit.Page
	start *audit.Page // where the repetition starts; nil if no series was seen
}

var traps = newAnalysis(findTraps)

// findTraps follows each URL that the crawler refused back to the page where
// the repetition starts, and marks the pages between.
func findTraps(s *site) *foundTraps {
	found := &foundTraps{madeUp: make([]bool, len(s.Pages))}
	found.params = s.findParamTraps(found.madeUp)
	found.series = s.findEndedSeries(found.madeUp)
	inSeries := map[*audit.Page]bool{}
	for p := range s.All {
		if p.Want == store.WantTrap && p.FoundOn != nil && !found.madeUp[p.Ref] && !found.madeUp[p.FoundOn.Ref] {
			found.refusals = append(found.refusals, refusal{page: p})
			inSeries[p.FoundOn] = inSeries[p.FoundOn] || s.continuesSeries(p)
		}
	}
	type copyKey struct {
		path string
		hash uint64
	}
	keyOf := func(p *audit.Page) copyKey { return copyKey{p.Origin.Name + p.Path(), p.Response.Hash} }
	copies, starts := map[copyKey]bool{}, map[*audit.Page]*audit.Page{}
	for i, r := range found.refusals {
		from := r.page.FoundOn
		if !inSeries[from] {
			continue
		}
		found.refusals[i].start = s.trapStart(r.page, starts, found.madeUp)
		if from.Path() == r.page.Path() {
			copies[keyOf(from)] = true
		}
	}
	if len(copies) == 0 {
		return found
	}
	for p := range s.All {
		if p.Response != nil && p.Path() != p.Target() && copies[keyOf(p)] {
			found.madeUp[p.Ref] = true
		}
	}
	return found
}

// continuesSeries reports whether the crawl saw steps like the one that leads to a refused URL.
func (s *site) continuesSeries(refused *audit.Page) bool {
	from := refused.FoundOn
	u, _ := weburl.Parse(refused.Address) // a stored URL always parses
	step, relative := strings.CutPrefix(refused.Address, directoryOf(from))
	switch parent := from.FoundOn; {
	case scope.Trap(u) == "": // so it was refused for the way that led to it
		return true
	case from.Path() == refused.Path():
		return from.Path() != from.Target()
	case relative && parent != nil && (sameContent(parent, from) || s.takesStep(parent, from, step)):
		return true
	}
	// Or the linking page repeats a segment already, and the link only adds more of the same.
	segments := strings.Split(shapeOf(strings.Trim(from.Path(), "/")), "/")
	distinct := slices.Compact(slices.Sorted(slices.Values(segments)))
	return len(distinct) < len(segments) && !slices.ContainsFunc(strings.Split(shapeOf(strings.Trim(refused.Path(), "/")), "/"),
		func(segment string) bool { return !slices.Contains(distinct, segment) })
}

// trapStart climbs from a refused URL for as long as each page repeats the one
// before. starts remembers the answer for every page on the way.
func (s *site) trapStart(refused *audit.Page, starts map[*audit.Page]*audit.Page, madeUp []bool) *audit.Page {
	p := refused.FoundOn
	step, relative := strings.CutPrefix(refused.Address, directoryOf(p))
	var climbed []*audit.Page
	for starts[p] == nil {
		starts[p], climbed = p, append(climbed, p) // which also ends a cycle
		parent := p.FoundOn
		alike := parent != nil && (repeats(parent, p) || relative && s.takesStep(parent, p, step))
		if !alike {
			break
		}
		madeUp[p.Ref], p = true, parent
	}
	start := starts[p]
	for _, passed := range climbed {
		starts[passed] = start
	}
	return start
}

// repeats reports whether child is its parent again, but for a number or the query.
func repeats(parent, child *audit.Page) bool {
	return parent.Origin == child.Origin && (parent.Path() == child.Path() || shapeOf(parent.Target()) == shapeOf(child.Target())) ||
		sameContent(parent, child)
}

func sameContent(a, b *audit.Page) bool {
	return a.Response.HTML && !a.IsCut() && !b.IsCut() && a.Response.Hash == b.Response.Hash
}

// takesStep reports whether parent, with child beneath it, has the relative link that ran away.
func (s *site) takesStep(parent, child *audit.Page, step string) bool {
	directory := directoryOf(parent)
	next := s.FindPage(directory + step)
	return next != nil && strings.HasPrefix(child.Address, directory) && parent.LeadsTo(next.Ref)
}

// shapeOf drops the digits.
func shapeOf(target string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, target)
}
