package watch

import (
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/store"
)

// chosenPages is how many key pages a crawl chooses, besides the start page.
const chosenPages = 5

// ranked puts the pages that matter most first, each once: by traffic, and then by link score.
func ranked(view *audit.View, pages []*audit.Page) []*audit.Page {
	slices.SortFunc(pages, view.CompareImportance)
	return slices.Compact(pages)
}

// addTrafficAtRisk gives an alert the share of the stored traffic that an amount is, if any is stored.
func addTrafficAtRisk(alert *store.Alert, view *audit.View, amount float64) {
	if view.Traffic != nil && view.Traffic.Total > 0 {
		alert.TrafficAtRisk = new(amount / view.Traffic.Total)
	}
}
