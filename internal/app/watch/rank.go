package watch

import (
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
)

// chosenPages is how many key pages a crawl chooses, besides the start page.
const chosenPages = 5

// ranked puts the pages that matter most first, each once: by traffic, and then by link score.
func ranked(view *audit.View, pages []*audit.Page) []*audit.Page {
	slices.SortFunc(pages, view.CompareImportance)
	return slices.Compact(pages)
}

func addTrafficAtRisk(alert *store.Alert, view *audit.View, pages []*audit.Page) {
	if view.Traffic != nil && view.Traffic.Total > 0 && pages != nil {
		share := audit.TrafficOf(pages) / view.Traffic.Total
		alert.TrafficAtRisk = &share
		alert.Details = slices.Insert(alert.Details, 0, plain.Percent(share, 1)+" of the traffic is at risk.")
	}
}
