package report

import (
	"cmp"
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/robots"
)

// rank orders the URLs for a file that cannot hold all. The highest are kept first.
type rank uint8

const (
	plainRank rank = iota
	notableRank
	warningRank
	errorRank
	rankCount
)

func (r *Report) rankRows() []rank {
	// Past these, a finding's URLs would crowd out those of the other findings.
	const leadingURLs = 2000
	ranks := make([]rank, len(r.urls))
	for row, p := range r.pages {
		if p.Indexable == audit.No {
			ranks[row] = notableRank
		}
	}
	for _, f := range r.findingRows {
		for i, row := range r.urlSets.rows[f.urls.Key] {
			own := notableRank
			if i < leadingURLs && f.Severity == robots.Error {
				own = errorRank
			} else if i < leadingURLs && f.Severity == robots.Warning {
				own = warningRank
			}
			ranks[row] = max(ranks[row], own)
		}
	}
	return ranks
}

// keep returns each row's place among the limit that are kept, or -1.
func keep(ranks []rank, limit int) []int32 {
	var room [rankCount]int
	for _, own := range ranks {
		room[own]++
	}
	for own, wanted := range slices.Backward(room[:]) {
		room[own] = min(wanted, limit)
		limit -= room[own]
	}
	places, next := make([]int32, len(ranks)), int32(0)
	for row, own := range ranks {
		if places[row] = -1; room[own] > 0 {
			places[row] = next
			room[own]--
			next++
		}
	}
	return places
}

// linkTargets marks, by Ref, the URLs whose inlinks a file holds. It holds all of a URL's or none.
// First come the URLs with a finding that are not indexable, such as the end of a broken link,
// since the fix lies on the pages that link there. Last come those in every page's menu.
func (r *Report) linkTargets(ranks []rank, limits fileLimits) []bool {
	need := func(p *audit.Page) rank {
		row := r.rowOf[p.Ref]
		switch {
		case row < 0:
			return plainRank
		case ranks[row] > plainRank && p.Indexable != audit.Yes:
			return ranks[row] + rankCount
		}
		return ranks[row]
	}
	pages, total := make([]*audit.Page, len(r.view.Pages)), 0
	for i := range pages {
		pages[i], total = &r.view.Pages[i], total+r.view.Pages[i].Inlinks
	}
	// Of a large crawl, a few links to each page would tell little and take long to read.
	if total > limits.links && len(r.urls) > limits.panels {
		pages = slices.DeleteFunc(pages, func(p *audit.Page) bool { return need(p) < warningRank })
	}
	slices.SortFunc(pages, func(a, b *audit.Page) int {
		return cmp.Or(cmp.Compare(need(b), need(a)), cmp.Compare(a.Inlinks, b.Inlinks), cmp.Compare(a.Ref, b.Ref))
	})
	targets, room := make([]bool, len(r.view.Pages)), limits.links
	for _, p := range pages {
		if p.Inlinks <= room {
			targets[p.Ref], room = true, room-p.Inlinks
		}
	}
	return targets
}
