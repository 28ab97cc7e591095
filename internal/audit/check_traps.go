package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

// checkTraps follows each URL that the crawler refused back to the page where
// the repetition starts, and marks the pages between.
func (a *auditor) checkTraps() {
	starts := map[*Page]*Page{}
	byShape := map[string]*Page{} // one template makes one trap, wherever it is used
	type copyKey struct {
		path string
		hash uint64
	}
	copies := map[copyKey]bool{}
	var refused []*Page
	inSeries := map[*Page]bool{}
	for p := range a.All {
		if p.Want == store.WantTrap && p.FoundOn != nil {
			refused = append(refused, p)
			inSeries[p.FoundOn] = inSeries[p.FoundOn] || a.continuesSeries(p)
		}
	}
	for _, p := range refused {
		if !inSeries[p.FoundOn] {
			a.noteLoneRefusal(p)
			continue
		}
		start := a.trapStart(p, starts)
		if from := p.FoundOn; from.Path() == p.Path() {
			copies[copyKey{from.Origin.Name + from.Path(), page.Hash.Of(from.Response.Facts)}] = true
		}
		if p.Verdict == Blocked || p.FoundOn.Verdict == Blocked {
			continue // the agent is kept out already
		}
		shape := start.Origin.Name + shapeOf(start.Target())
		if byShape[shape] == nil {
			byShape[shape] = start
		}
		a.noteShared(symptom{code: CodeTrap, severity: robots.Warning, at: byShape[shape].Address, brief: true,
			fix: "Correct the link on that page (often a relative one that lacks its first / or its https://), end the series, or disallow the pattern."}, "", p, func() string {
			return fmt.Sprintf("links that start at %s lead on without end; the crawl stopped at %s because %s", start.Address, clip(p.Address), p.Note)
		})
	}
	if len(copies) == 0 {
		return
	}
	for p := range a.All {
		if p.Response != nil && p.Path() != p.Target() && copies[copyKey{p.Origin.Name + p.Path(), page.Hash.Of(p.Response.Facts)}] {
			a.inTrap[p.Ref] = true
		}
	}
}

// continuesSeries reports whether the crawl saw steps like the one that leads to a refused URL.
func (a *auditor) continuesSeries(refused *Page) bool {
	from := refused.FoundOn
	u, _ := weburl.Parse(refused.Address) // a stored URL always parses
	step, relative := strings.CutPrefix(refused.Address, directoryOf(from))
	switch parent := from.FoundOn; {
	case scope.Trap(u) == "": // so it was refused for the way that led to it
		return true
	case from.Path() == refused.Path():
		return from.Path() != from.Target()
	case relative && parent != nil && (sameContent(parent, from) || a.takesStep(parent, from, step)):
		return true
	}
	// Or the linking page repeats a segment already, and the link only adds more of the same.
	segments := strings.Split(shapeOf(strings.Trim(from.Path(), "/")), "/")
	distinct := slices.Compact(slices.Sorted(slices.Values(segments)))
	return len(distinct) < len(segments) && !slices.ContainsFunc(strings.Split(shapeOf(strings.Trim(refused.Path(), "/")), "/"),
		func(segment string) bool { return !slices.Contains(distinct, segment) })
}

func (a *auditor) noteLoneRefusal(p *Page) {
	if p.Verdict == Blocked || p.FoundOn.Verdict == Blocked {
		return
	}
	a.note(symptom{code: CodeTrap, variant: "lone", summary: "URLs were skipped for looking like a trap",
		fix: "Correct the link if it is a mistake. If the page is real, give it as a seed to have it audited."}, p, func() string {
		return fmt.Sprintf("not fetched, because %s, though no series of such URLs was seen; %s", p.Note, source(p))
	})
}

// trapStart climbs from a refused URL for as long as each page repeats the one
// before. starts remembers the answer for every page on the way.
func (a *auditor) trapStart(refused *Page, starts map[*Page]*Page) *Page {
	p := refused.FoundOn
	step, relative := strings.CutPrefix(refused.Address, directoryOf(p))
	var climbed []*Page
	for starts[p] == nil {
		starts[p], climbed = p, append(climbed, p) // which also ends a cycle
		parent := p.FoundOn
		alike := parent != nil && (repeats(parent, p) || relative && a.takesStep(parent, p, step))
		if !alike {
			break
		}
		a.inTrap[p.Ref], p = true, parent
	}
	start := starts[p]
	for _, passed := range climbed {
		starts[passed] = start
	}
	return start
}

// repeats reports whether child is its parent again, but for a number or the query.
func repeats(parent, child *Page) bool {
	return parent.Origin == child.Origin && (parent.Path() == child.Path() || shapeOf(parent.Target()) == shapeOf(child.Target())) ||
		sameContent(parent, child)
}

func sameContent(a, b *Page) bool {
	return a.Response.HTML && !a.isCut() && !b.isCut() && page.Hash.Of(a.Response.Facts) == page.Hash.Of(b.Response.Facts)
}

// takesStep reports whether parent, with child beneath it, has the relative link that ran away.
func (a *auditor) takesStep(parent, child *Page, step string) bool {
	directory := directoryOf(parent)
	next := a.find(directory+step, false)
	return next != nil && strings.HasPrefix(child.Address, directory) && slices.ContainsFunc(parent.Links, func(link Link) bool { return link.To == next.Ref })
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
