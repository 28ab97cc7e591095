package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

// paramTrap is one cause among the traps that the crawl learnt, with the URLs that it made up.
type paramTrap struct {
	key   paramTrapKey
	traps []*scope.Learnt
	pages []*audit.Page
}

// paramTrapKey joins what one change would mend: a parameter on all its paths, or all views of one script.
type paramTrapKey struct {
	kind            store.TrapKind
	origin, subject string
}

func paramTrapKeyOf(trap *scope.Learnt) paramTrapKey {
	key := paramTrapKey{trap.Kind, trap.Origin, trap.Path}
	if trap.Kind == store.Copies {
		key.subject = strings.Join(trap.Params, "&")
	}
	return key
}

// findParamTraps marks the URLs of the learnt traps as made up.
func (s *site) findParamTraps(madeUp []bool) (found []*paramTrap) {
	if len(s.Learnt.Traps) == 0 {
		return nil
	}
	learnt := scope.NewTraps(s.Learnt.Traps)
	listed := s.listsWithPlainPage(learnt)
	byKey := map[paramTrapKey]*paramTrap{}
	for p := range s.All {
		traps := learnt[p.Origin.Name]
		if len(traps) == 0 || !p.IsPage() || p.Given || p.Sitemap != nil || p.FoundOn != nil && p.FoundOn.RedirectTo == p && !madeUp[p.FoundOn.Ref] {
			continue
		}
		i := slices.IndexFunc(traps, func(trap scope.Learnt) bool { return trap.Holds(p.Target()) })
		if i < 0 {
			continue
		}
		trap := &traps[i]
		if list, _ := trap.Filters(p.Target()); trap.Kind.Combines() && p.State == store.Fetched && !listed[p.Origin.Name+list] {
			listed[p.Origin.Name+list] = true
			continue // the site has no plainer URL for this list
		}
		madeUp[p.Ref] = true
		key := paramTrapKeyOf(trap)
		if byKey[key] == nil {
			byKey[key] = &paramTrap{key: key}
			found = append(found, byKey[key])
		}
		cause := byKey[key]
		if cause.pages = append(cause.pages, p); !slices.Contains(cause.traps, trap) {
			cause.traps = append(cause.traps, trap)
		}
	}
	return found
}

// listsWithPlainPage returns the lists that were fetched with one filter or none.
func (s *site) listsWithPlainPage(learnt scope.Traps) map[string]bool {
	listed := map[string]bool{}
	for p := range s.All {
		for _, trap := range learnt[p.Origin.Name] {
			if trap.Kind.Combines() && p.State == store.Fetched {
				if list, filters := trap.Filters(p.Target()); len(filters) < 2 {
					listed[p.Origin.Name+list] = true
				}
			}
		}
	}
	return listed
}

func (c *pass) reportParamTrap(cause *paramTrap) {
	open := slices.DeleteFunc(slices.Clone(cause.pages), func(p *audit.Page) bool { return p.Verdict == audit.Blocked })
	if len(open) == 0 {
		return // the agent is kept out already
	}
	fetched, forSearch := 0, false
	for _, p := range cause.pages {
		if p.State == store.Fetched {
			fetched, forSearch = fetched+1, forSearch || p.Cause != audit.Noindex
		}
	}
	names, origin := c.paramsOf(cause), open[0].Origin.Name
	f := fault{
		severity: robots.Warning, summary: "Parameters multiply the site's URLs", variant: string(cause.key.kind) + " " + cause.key.subject,
		cause: oneCause, at: origin + "/", countOnly: true,
	}
	if !forSearch {
		f.severity = robots.Info
	}
	var what string
	switch cause.key.kind {
	case store.Copies:
		what = "the same page gets ever more URLs through " + scope.Names(names)
		f.fix = "Take " + scope.Names(names) + " out of the site's links, or at least link to each page without it too. "
	case store.Views:
		what, f.at = "combinations of "+scope.Names(names)+" make pages that are noindex and lead nowhere new", origin+cause.key.subject
	default:
		what = "filters combine into ever more URLs that lead nowhere new: " + scope.Names(names)
		f.fix = "Link to single filters only, and let a form or a script combine them. "
	}
	f.fix += c.closingAdvice(cause, open)
	for _, p := range open {
		c.report(f, p, func() string {
			return fmt.Sprintf("%s, as in %s; the crawl fetched a sample of %s, and --keep-param %s fetches all",
				what, audit.Clip(p.Address), plain.Number(fetched), scope.KeepArgument(names))
		})
	}
}

// paramsOf names a cause's parameters, and those that always come with them, as CFID and CFTOKEN do.
func (s *site) paramsOf(cause *paramTrap) (names []string) {
	for _, trap := range cause.traps {
		names = append(names, trap.Params...)
	}
	for _, other := range scope.NewTraps(s.Learnt.Traps)[cause.key.origin] {
		if other.Kind == store.Copies && !slices.ContainsFunc(cause.pages, func(p *audit.Page) bool { return !other.Holds(p.Target()) }) {
			names = append(names, other.Params...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *site) closingAdvice(cause *paramTrap, open []*audit.Page) string {
	return ruleAdvice(scope.ClosingRules(cause.traps, targetsOf(open), s.realTargets(cause.key.origin)))
}

// realTargets are what a rule that closes a trap must not block.
func (s *site) realTargets(origin string) (real []string) {
	for p := range s.pages {
		// Styles and images count too, though they are only fetched with --assets.
		if p.Origin.Name == origin && (p.State == store.Fetched || p.IsAsset()) {
			real = append(real, p.Target())
		}
	}
	return real
}

func ruleAdvice(rules []string, closed bool) string {
	extent := "closes the trap"
	switch {
	case len(rules) == 0:
		return "No rule for robots.txt was found that would not block real pages too."
	case !closed:
		extent = "closes part of the trap"
	}
	return "In robots.txt, this " + extent + " and blocks no other crawled page: Disallow: " + strings.Join(rules, " and Disallow: ")
}
