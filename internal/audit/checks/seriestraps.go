package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
)

// endedSeries is one cause among the series that ran out of things to show.
type endedSeries struct {
	end     scope.SeriesEnd
	refused []*audit.Page
	pages   []*audit.Page // the empty ones that were fetched
}

// likeness is what the empty pages of a series share. A page with an entry has more words.
type likeness struct {
	origin, pattern string
	words           int
}

func likenessOf(p *audit.Page, end scope.SeriesEnd) likeness {
	pattern := scope.Pattern(p.Target())
	if end == scope.SessionPaths {
		head, _, tail := scope.CutToken(p.Target())
		pattern = head + "*" + tail
	}
	return likeness{p.Origin.Name, pattern, page.MainWords.Of(p.Facts()).Count}
}

// findEndedSeries marks as made up the URLs that were refused at the end of a series, and the pages like those that link to them.
func (s *site) findEndedSeries(madeUp []bool) (found []*endedSeries) {
	ends := []scope.SeriesEnd{scope.EmptyDates, scope.EmptySteps, scope.PastEnd, scope.SessionPaths}
	byCause, byLikeness := map[string]*endedSeries{}, map[likeness]*endedSeries{}
	for p := range s.All {
		end := scope.SeriesEnd(p.Note)
		if p.Want != store.WantTrap || !slices.Contains(ends, end) || p.FoundOn == nil || p.FoundOn.Response == nil || madeUp[p.Ref] || madeUp[p.FoundOn.Ref] {
			continue
		}
		like := likenessOf(p.FoundOn, end)
		cause := like.origin + p.Note
		if end == scope.EmptyDates || end == scope.EmptySteps { // a site's lists, and its sessions, have one template
			cause += scope.Pattern(p.FoundOn.Path())
		}
		if byCause[cause] == nil {
			byCause[cause] = &endedSeries{end: end}
			found = append(found, byCause[cause])
		}
		series := byCause[cause]
		series.refused, byLikeness[like], madeUp[p.Ref] = append(series.refused, p), series, true
	}
	if len(found) == 0 {
		return nil
	}
	hasOriginal := map[likeness]bool{}
	for p := range s.All {
		if p.Response == nil || p.Given || p.Sitemap != nil || madeUp[p.Ref] {
			continue
		}
		like := likenessOf(p, scope.EmptySteps)
		if byLikeness[like] == nil {
			like = likenessOf(p, scope.SessionPaths)
		}
		switch series := byLikeness[like]; {
		case series == nil:
		case series.end == scope.SessionPaths && !hasOriginal[like]:
			hasOriginal[like] = true // the site may have no other URL for the page
		default:
			series.pages, madeUp[p.Ref] = append(series.pages, p), true
		}
	}
	return found
}

func (c *pass) reportSeries(series *endedSeries) {
	open := slices.DeleteFunc(slices.Clone(series.refused), func(p *audit.Page) bool {
		return p.Verdict == audit.Blocked || p.FoundOn.Verdict == audit.Blocked
	})
	if len(open) == 0 {
		return // the agent is kept out already
	}
	start, madeUp := open[0].FoundOn, traps.of(c.site).madeUp
	for range series.pages { // which also ends a cycle
		if madeUp[start.Ref] && start.FoundOn != nil {
			start = start.FoundOn
		}
	}
	f := c.usual()
	f.cause, f.at, f.countOnly, f.variant = oneCause, start.Address, true, string(series.end)+scope.Pattern(open[0].Path())
	f.fix = c.seriesAdvice(series, open)
	for _, p := range open {
		c.report(f, p, func() string {
			return fmt.Sprintf("links that start at %s lead on without end; the crawl stopped at %s because %s, and --keep-param '*' goes on",
				start.Address, audit.Clip(p.Address), p.Note)
		})
	}
}

func (s *site) seriesAdvice(series *endedSeries, open []*audit.Page) string {
	switch series.end {
	case scope.PastEnd:
		return "Give the last page of a list no link to a next one, and answer 404 past it. A rule in robots.txt would block the list's real pages too, as it grows."
	case scope.SessionPaths:
		return "Keep the session in a cookie, and link to each page without it. A rule in robots.txt would block the real pages too."
	}
	madeUp := targetsOf(slices.Concat(open, series.pages))
	var patterns []string
	for _, target := range madeUp {
		if i := strings.IndexAny(target, "0123456789"); i > 0 {
			patterns = append(patterns, strings.TrimSuffix(target[:i], "-"))
		}
	}
	slices.Sort(patterns)
	return "Link to the next date or range only if there is something to show there. " +
		ruleAdvice(scope.HarmlessRules(slices.Compact(patterns), madeUp, s.realTargets(open[0].Origin.Name)))
}
