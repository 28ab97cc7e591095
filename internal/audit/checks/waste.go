package checks

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "crawl-waste", Topic: Links, Rank: 295, Severity: robots.Info,
	Summary:   "Much of the crawl goes to URLs that give no indexable page",
	FoundWhen: "URLs of one pattern are a tenth of the crawl, and at least ten, and none is indexable. The fix offers a robots.txt rule if one blocks no indexable page and cuts none off, and says if it would hide a noindex",
	Why:       "Crawlers spend their visits there, and come to the real pages less often. It matters most on large sites.",
	Fix:       "Link to these URLs less, or mark the links nofollow.",
	needs:     []need{facts(page.Directives)},
	run:       checkWaste,
})

// A pattern is waste from this many URLs, and this share of the crawl.
const (
	leastWasted     = 10
	leastWasteShare = 0.1
	// maxWastePatterns bounds the patterns that are tried.
	maxWastePatterns = 50
)

// isWasted reports whether the agent would ask for p, and be none the better. A
// redirect to an indexable page is not: it passes on the links to the old URL.
// Nor is a page with traffic, which is to be restored.
func isWasted(p *audit.Page) bool {
	if p.Traffic > 0 {
		return false
	}
	switch p.Cause {
	case audit.Noindex, audit.Canonicalized, audit.ClientError, audit.SoftError, audit.NoContent:
		return !p.Given && p.Sitemap == nil
	case audit.Redirected:
		hops, _ := p.Redirects()
		last := hops[len(hops)-1]
		return !p.Given && p.Sitemap == nil && (last.Indexable == audit.No || last.Verdict == audit.Blocked)
	}
	return false
}

func checkWaste(c *pass) {
	crawled, wasted := 0, map[*audit.Origin][]*audit.Page{}
	for p := range c.All {
		if p.IsPage() && p.State == store.Fetched && p.Verdict == audit.Allowed {
			if crawled++; isWasted(p) {
				wasted[p.Origin] = append(wasted[p.Origin], p)
			}
		}
	}
	least := max(leastWasted, int(math.Ceil(leastWasteShare*float64(crawled))))
	for _, origin := range c.Origins {
		pages := wasted[origin]
		patterns := commonPatterns(pages, least)
		if len(patterns) == 0 {
			continue
		}
		rules, _ := scope.HarmlessRules(patterns, targetsOf(pages), c.neededTargets(origin))
		blocked := make([]bool, len(c.Pages))
		for _, rule := range rules {
			pattern, _ := robots.NewPattern(rule) // it has matched already
			matches := func(p *audit.Page) bool { return pattern.Match(p.Target()) }
			matched := slices.DeleteFunc(slices.Clone(pages), func(p *audit.Page) bool { return !matches(p) })
			if pages = slices.DeleteFunc(pages, matches); len(matched) >= least {
				reportWaste(c, rule, matched, crawled, c.blockUnlessCutOff(blocked, origin, matches))
			}
		}
	}
}

func targetsOf(pages []*audit.Page) []string {
	targets := make([]string, len(pages))
	for i, p := range pages {
		targets[i] = p.Target()
	}
	return targets
}

// neededTargets are the URLs of an origin that no rule may block: all that are, or may be, of use.
func (s *site) neededTargets(origin *audit.Origin) (targets []string) {
	for i := range s.Pages {
		p := &s.Pages[i]
		known := p.State == store.Fetched || p.State == store.Failed
		if p.Origin == origin && p.Verdict != audit.Blocked && (known && !isWasted(p) || p.Sitemap != nil || p.Uses&audit.AssetKinds != 0) {
			targets = append(targets, p.Target())
		}
	}
	return targets
}

// commonPatterns returns robots.txt patterns that each match many of the pages, the narrowest first.
func commonPatterns(pages []*audit.Page, least int) []string {
	if len(pages) < least {
		return nil
	}
	counts := map[string]int{}
	for _, p := range pages {
		for _, pattern := range patternsOf(p) {
			counts[pattern]++
		}
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n < least })
	patterns := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(strings.Count(a, "*"), strings.Count(b, "*")), cmp.Compare(len(b), len(a)), cmp.Compare(a, b))
	})
	return patterns[:min(len(patterns), maxWastePatterns)]
}

// patternsOf returns what p may share with others: its script, a folder, a last segment or a parameter.
func patternsOf(p *audit.Page) (patterns []string) {
	const mostFolders, mostParams, shortName = 3, 8, len("sid")
	path, query, hasQuery := strings.Cut(p.Target(), "?")
	if hasQuery {
		patterns = append(patterns, path+"?")
	}
	for i, folders := 1, 0; i < len(path) && folders < mostFolders; i++ {
		if path[i] == '/' {
			patterns, folders = append(patterns, path[:i+1]), folders+1
		}
	}
	if i := strings.LastIndexByte(strings.TrimSuffix(path, "/"), '/'); i > 0 && !hasQuery {
		patterns = append(patterns, "/*"+path[i:]+"$")
	}
	params := strings.SplitN(query, "&", mostParams+1)
	for i, param := range params[:min(len(params), mostParams)] {
		switch name, _, hasValue := strings.Cut(param, "="); {
		case !hasValue:
		case len(name) > shortName: // a short name is the end of too many others
			patterns = append(patterns, "/*?*"+name+"=")
		case i == 0:
			patterns = append(patterns, "/*?"+name+"=")
		default:
			patterns = append(patterns, "/*&"+name+"=")
		}
	}
	return patterns
}

// blockUnlessCutOff adds the matching URLs of an origin to those that are blocked. If links
// would then lead to fewer indexable pages, it adds none, and returns those pages.
func (s *site) blockUnlessCutOff(blocked []bool, origin *audit.Origin, matches func(*audit.Page) bool) (cutOff []*audit.Page) {
	more := slices.Clone(blocked)
	for p := range s.All {
		more[p.Ref] = more[p.Ref] || p.Origin == origin && matches(p)
	}
	before, after := reachedByLinks.of(s), s.DiscoverableWithout(more)
	for p := range s.All {
		if p.Indexable == audit.Yes && p.IsPage() && before[p.Ref] && !after[p.Ref] {
			cutOff = append(cutOff, p)
		}
	}
	if len(cutOff) == 0 {
		copy(blocked, more)
	}
	return cutOff
}

func reportWaste(c *pass, rule string, pages []*audit.Page, crawled int, cutOff []*audit.Page) {
	causes, allowed := map[audit.Cause]int{}, ""
	for _, p := range pages {
		causes[p.Cause]++
		if _, pattern, _ := strings.Cut(p.Rule, ":"); len(strings.TrimSpace(pattern)) >= len(rule) {
			allowed = c.CiteRule(p)
		}
	}
	var counts []string
	for _, cause := range slices.Sorted(maps.Keys(causes)) {
		counts = append(counts, fmt.Sprintf("%s: %s", cause, plain.Number(causes[cause])))
	}
	evidence := fmt.Sprintf("URLs that match %s are %s of the %s crawled, and none is indexable (%s)",
		rule, plain.Percent(len(pages), crawled), plain.Count(crawled, "URL"), strings.Join(counts, ", "))
	f := c.advice(rule)
	f.class, f.countOnly = pages[0].Origin.Name, true
	if len(cutOff) > 0 {
		f.fix = "Do not block them in robots.txt yet: the only links to " + audit.Examples(cutOff, pages[0].Origin) + " lie behind them. Link to those pages from elsewhere first."
	} else {
		f.fix = blockingAdvice(rule, causes, allowed, knowsAllLinks.of(c.site))
	}
	shared := func() string { return evidence }
	for _, p := range pages {
		c.report(f, p, shared)
	}
}

func blockingAdvice(rule string, causes map[audit.Cause]int, allowedBy string, wholeSite bool) string {
	fix := "In robots.txt, this blocks no indexable page of the crawl, and cuts none off: Disallow: " + rule
	if !wholeSite {
		fix += " (the crawl did not see the whole site, so think of what else it matches)"
	}
	if allowedBy != "" {
		fix += " (take out " + allowedBy + ", which would win over it)"
	}
	if n := causes[audit.Noindex]; n > 0 {
		fix += " — but the block would hide the noindex of " + plain.Count(n, "URL") + ", so add it only once none of them shows in search results."
	} else if causes[audit.Canonicalized] > 0 {
		fix += " — but the block would hide their canonicals, so leave them open if other sites link to them."
	}
	return fix
}
