package scope

import (
	"slices"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/weburl"
)

// How many pages in a row may show nothing new before their series ends.
const (
	maxCopiesInARow = 500
	maxEmptyDates   = 750 // a year of days in each direction
)

// Endless says why a page's links are not to be followed, or returns "". It ends
// the series whose parameter does matter, but has run out of things to show: the
// pages past the end of a list, and the days of a calendar with nothing on them.
func (l *Learner) Endless(u weburl.URL, doc *page.Document) string {
	dated := len(doc.Text) > 0 && isDated(u.Target())
	if !dated && !hasParams(u) {
		return ""
	}
	path, params := splitParams(u.Target())
	if l.keeps("*") || slices.ContainsFunc(params, func(p param) bool { return l.keeps(p.name) }) {
		return ""
	}
	if dated && l.copiesInARow(l.hash("calendar", withoutDigits(u.String())), gist(doc, isOfDate)) > maxEmptyDates {
		return "it is linked from one of over 750 empty pages in a row of a calendar"
	}
	if len(params) > 0 && l.copiesInARow(l.hash("series", u.Origin(), path), page.Hash.Of(doc.Facts)) > maxCopiesInARow {
		return "it is linked from one of over 500 URLs in a row that differ only in the query and show nothing new"
	}
	return ""
}

// copiesInARow counts the pages of a series since the last whose content was new.
func (l *Learner) copiesInARow(series, content uint64) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.countKey(series^(content+1)) == 0 {
		delete(l.counts, series)
		return 0
	}
	return l.countKey(series) + 1
}
