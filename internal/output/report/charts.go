package report

import (
	"cmp"
	"fmt"
	"html/template"
	"iter"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/output/theme"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
)

// toned is a set with a colour.
type toned struct {
	set
	Tone string
}

func groupBy[K comparable](pages []*audit.Page, key func(*audit.Page) K) map[K][]*audit.Page {
	// The groups are counted first: to grow them would take five times their memory.
	var keys []K
	var sizes []int
	numbers, groupOf := map[K]int32{}, make([]int32, len(pages))
	for i, p := range pages {
		k := key(p)
		number, known := numbers[k]
		if !known {
			number = int32(len(keys))
			numbers[k], keys, sizes = number, append(keys, k), append(sizes, 0)
		}
		groupOf[i] = number
		sizes[number]++
	}
	if len(keys) == 1 {
		return map[K][]*audit.Page{keys[0]: slices.Clip(pages)}
	}
	members, groups := make([][]*audit.Page, len(keys)), make(map[K][]*audit.Page, len(keys))
	for number, size := range sizes {
		members[number] = make([]*audit.Page, 0, size)
	}
	for i, p := range pages {
		members[groupOf[i]] = append(members[groupOf[i]], p)
	}
	for number, k := range keys {
		groups[k] = members[number]
	}
	return groups
}

// stage is one step of the funnel, with what it loses of the step before.
type stage struct {
	set
	Share, Meaning string
	Bar            template.HTML
	Lost           []toned
}

// loss is why a page does not reach a stage. The zero loss is none.
type loss struct{ label, tone string }

func (r *Report) funnel() (stages []stage) {
	agent := r.view.Agent.Token
	pages := r.pages
	for _, step := range []struct {
		name, meaning string
		lose          func(*audit.Page) loss
	}{
		{"Found", "Pages met in links and sitemaps", func(*audit.Page) loss { return loss{} }},
		{"Crawlable", "robots.txt lets " + agent + " in", lossToRules},
		{"Fetched", "The crawl got an answer", lossToFetching},
		{"Indexable", "Nothing keeps them out of search", lossToIndexing},
	} {
		groups := groupBy(pages, step.lose)
		pages = groups[loss{}]
		delete(groups, loss{})
		s := stage{set: r.urlSet(step.name, pages), Meaning: step.meaning, Share: plain.Percent(len(pages), len(r.pages))}
		for l, lost := range sortedBySize(groups, func(l loss) string { return l.label }) {
			s.Lost = append(s.Lost, toned{r.urlSet(l.label, lost), l.tone})
		}
		segments := []theme.Segment{{Tone: "info", Label: step.name, Count: len(pages)}}
		if step.name == "Indexable" {
			segments[0].Tone = "good"
		}
		s.Bar = theme.Bar(len(r.pages), segments...)
		stages = append(stages, s)
	}
	return stages
}

// sortedBySize visits the largest group first, and equal ones by name.
func sortedBySize[K comparable](groups map[K][]*audit.Page, name func(K) string) iter.Seq2[K, []*audit.Page] {
	keys := slices.SortedFunc(maps.Keys(groups), func(a, b K) int {
		return cmp.Or(cmp.Compare(len(groups[b]), len(groups[a])), cmp.Compare(name(a), name(b)))
	})
	return func(yield func(K, []*audit.Page) bool) {
		for _, k := range keys {
			if !yield(k, groups[k]) {
				return
			}
		}
	}
}

func lossToRules(p *audit.Page) loss {
	switch p.Verdict {
	case audit.Blocked:
		return loss{string(audit.BlockedByRobots), "bad"}
	case audit.Unknown:
		return loss{string(audit.RulesNotKnown), "none"}
	}
	return loss{}
}

func lossToFetching(p *audit.Page) loss {
	switch p.State {
	case store.Queued:
		return loss{"still in the queue", "none"}
	case store.Blocked:
		return loss{"blocked for our crawler", "none"}
	case store.Skipped:
		return loss{"left out of the crawl", "none"}
	case store.Failed:
		return loss{"no usable answer", "warn"}
	}
	return loss{}
}

func lossToIndexing(p *audit.Page) loss {
	switch p.Indexable {
	case audit.No:
		return loss{string(p.Cause), "warn"}
	case audit.NotKnown:
		return loss{string(p.Cause), "none"}
	}
	return loss{}
}

// chart is a list of bars to one scale.
type chart struct {
	Bars []bar
	Note string
}

type bar struct {
	set
	Name string
	Bar  template.HTML
}

func largest[K comparable](groups map[K][]*audit.Page) (n int) {
	for _, pages := range groups {
		n = max(n, len(pages))
	}
	return n
}

func (r *Report) statuses() (c chart) {
	const noAnswer, notFetched = 1000, 1001 // after every status
	groups := groupBy(r.pages, func(p *audit.Page) int {
		if p.State == store.Failed {
			return cmp.Or(p.Status(), noAnswer)
		}
		return cmp.Or(p.Status(), notFetched)
	})
	for _, status := range slices.Sorted(maps.Keys(groups)) {
		name, tone := strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status))), "bad"
		switch {
		case status == notFetched:
			name, tone = "Not fetched", "none"
		case status == noAnswer:
			name = "No answer"
		case status < 300:
			tone = "good"
		case status < 400:
			tone = "info"
		}
		segment := theme.Segment{Tone: tone, Label: name, Count: len(groups[status])}
		c.Bars = append(c.Bars, bar{r.urlSet(name, groups[status]), name, theme.Bar(largest(groups), segment)})
	}
	c.Note = r.answersOutsideFunnel()
	return c
}

// answersOutsideFunnel explains why more pages have a status than the funnel counts as fetched.
func (r *Report) answersOutsideFunnel() string {
	var closed, unusable int
	for _, p := range r.pages {
		switch {
		case p.Status() == 0:
		case lossToRules(p) != loss{}:
			closed++
		case lossToFetching(p) != loss{}:
			unusable++
		}
	}
	var parts []string
	if closed > 0 {
		parts = append(parts, plain.Count(closed, "page")+" open to our crawler but not crawlable for "+r.view.Agent.Token)
	}
	if unusable > 0 {
		parts = append(parts, plain.Count(unusable, "page")+" with a status but no usable answer")
	}
	if parts == nil {
		return ""
	}
	return "Counted here, but not under Fetched above: " + strings.Join(parts, ", and ") + "."
}

// The groups of depth past the single clicks.
const deep, unreached = 8, 9

func depthGroup(p *audit.Page) int {
	if p.Depth == audit.Unreached {
		return unreached
	}
	return min(p.Depth, deep)
}

func depthName(group int) string {
	switch group {
	case 0:
		return "Start"
	case deep:
		return strconv.Itoa(deep) + " or more"
	case unreached:
		return "No path found"
	}
	return plain.Count(group, "click")
}

func (r *Report) depths() (c chart) {
	groups := groupBy(r.pages, depthGroup)
	for _, depth := range slices.Sorted(maps.Keys(groups)) {
		name := depthName(depth)
		c.Bars = append(c.Bars, bar{r.urlSet("Depth: "+name, groups[depth]), name, tallyOf(groups[depth]).bar(largest(groups))})
	}
	if gap := r.view.LinkGap(); gap != "" {
		c.Note = withoutCommands("Shorter paths may exist, and no orphan or deep page is claimed, because " + gap + ".")
	}
	return c
}

// tally counts pages by how far the agent gets with them.
type tally struct{ Indexable, NotIndexable, Blocked, NotKnown int }

func tallyOf(pages []*audit.Page) (t tally) {
	for _, p := range pages {
		switch standingOf(p) {
		case blocked:
			t.Blocked++
		case indexable:
			t.Indexable++
		case notIndexable:
			t.NotIndexable++
		default:
			t.NotKnown++
		}
	}
	return t
}

func (t tally) bar(total int) template.HTML {
	return theme.Bar(total,
		theme.Segment{Tone: "good", Label: "Indexable", Count: t.Indexable},
		theme.Segment{Tone: "warn", Label: "Not indexable", Count: t.NotIndexable},
		theme.Segment{Tone: "bad", Label: "Blocked", Count: t.Blocked},
		theme.Segment{Tone: "none", Label: "Not known", Count: t.NotKnown})
}
