package urllist

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// chooseTraffic sets the column that counts visits to the row's URL, if there is one.
func (l *list) chooseTraffic(t *layout, data []record) error {
	switch {
	case l.Weight == noWeight:
		return nil
	case l.Weight != "":
		if t.weight = columnNamed(t.header, l.Weight); t.weight < 0 || t.weight >= t.width {
			return fmt.Errorf("--weight %q is not among %s", l.Weight, t.labels(upTo(t.width)))
		}
		t.unit = trafficUnit(t.header.cell(t.weight))
		if t.weight == 1 && isPerformanceTable(t, data) {
			t.unit = "clicks"
		}
		return nil
	case isCrawlHeading(t.header.cell(t.url)) || isBacklinkTarget(t.header, t.url):
		return nil // the numbers of these exports are not about visits to the URL
	}
	column := trafficColumn(t.header)
	isFilled := len(data) >= sampledRows/2 || slices.ContainsFunc(data, func(r record) bool { return r.cell(column) != "" })
	switch numeric := numericColumns(t, data); {
	case column >= 0 && isFilled:
		t.weight, t.unit = column, trafficUnit(t.header.cell(column))
	case isPerformanceTable(t, data):
		t.weight, t.unit = 1, "clicks"
	case len(numeric) > 0 && l.NeedsTraffic:
		return fmt.Errorf("traffic could be in %s: choose one with --weight, or count URLs with --weight %s", t.labels(numeric), noWeight)
	case len(numeric) > 0:
		l.note("no traffic is read; if it is in %s, say so with --weight", t.labels(numeric))
	}
	return nil
}

// numericColumns are those in which most of what is written is numbers.
func numericColumns(t *layout, data []record) []int {
	return slices.DeleteFunc(upTo(t.width), func(column int) bool {
		filled := count(data, func(r record) bool { return !isBlank(r.cell(column)) })
		return 2*count(data, func(r record) bool { _, isNumber := parseNumber(r.cell(column), 0); return isNumber }) <= filled
	})
}

// isPerformanceTable knows Search Console's table of pages in any language. After
// the URL come clicks, impressions, click-through rate and position. A comparison
// has each of them twice, or three times with the difference.
func isPerformanceTable(t *layout, data []record) bool {
	return t.url == 0 && slices.ContainsFunc([]int{1, 2, 3}, func(periods int) bool { return t.width > 3*periods && hasPerformance(t, data, periods) })
}

func hasPerformance(t *layout, data []record, periods int) bool {
	namesRate := strings.Contains(t.header.cell(1+2*periods), "CTR")
	return 2*count(data, func(r record) bool {
		clicks, hasClicks := parseNumber(r.cell(1), 0)
		impressions, hasImpressions := parseNumber(r.cell(1+periods), 0)
		// A workbook holds the rate as a fraction, and CSV as a percentage.
		rate, isFraction := parseNumber(r.cell(1+2*periods), '.')
		isRate := namesRate || strings.ContainsAny(r.cell(1+2*periods), "%٪") || isFraction && math.Abs(rate*impressions-clicks) <= 0.001*impressions
		return hasClicks && hasImpressions && clicks <= impressions && isRate
	}) > len(data)
}

// trafficOf returns a row's traffic, or -1 if the table has none or the cell is no number.
func (t *layout) trafficOf(r record) float64 {
	if t.weight < 0 {
		return -1
	}
	cell := r.cell(t.weight)
	traffic, isNumber := parseNumber(cell, t.decimalMark)
	if isNumber || isBlank(cell) {
		return traffic
	}
	if t.badWeights++; t.badWeights == 1 {
		t.firstBadWeight = r.number
	}
	return -1
}
