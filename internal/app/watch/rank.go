package watch

import (
	"cmp"
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
)

// chosenPages is how many key pages a crawl chooses, besides the start page.
const chosenPages = 5

// ranked puts the pages that matter most first, each once.
func ranked(view *audit.View, pages []*audit.Page) []*audit.Page {
	slices.SortFunc(pages, func(a, b *audit.Page) int {
		return cmp.Or(cmp.Compare(view.LinkShare(b), view.LinkShare(a)), cmp.Compare(a.Address, b.Address))
	})
	return slices.Compact(pages)
}

// trafficShare returns the share of the stored traffic that goes to some pages of a view, if any is stored.
func trafficShare(*audit.View, []*audit.Page) (share float64, known bool) { return 0, false }

func addTrafficAtRisk(alert *store.Alert, view *audit.View, pages []*audit.Page) {
	if share, known := trafficShare(view, pages); known && pages != nil {
		alert.TrafficAtRisk = &share
		alert.Details = slices.Insert(alert.Details, 0, plain.Percent(share, 1)+" of the traffic is at risk.")
	}
}
