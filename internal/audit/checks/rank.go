package checks

import (
	"cmp"
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/robots"
)

// rank puts the gravest findings first. Those of one severity and code stay together,
// and the code that has the finding with the most traffic leads. Among them, the one
// with the most traffic leads, or else the one whose pages have the most link score.
func rank(v *audit.View, findings []Finding) {
	type kind struct {
		code     Code
		severity robots.Severity
	}
	counts, mostTraffic := map[kind]int{}, map[kind]float64{}
	for i := range findings {
		k := kind{findings[i].Code, findings[i].Severity}
		counts[k], mostTraffic[k] = counts[k]+1, max(mostTraffic[k], findings[i].Traffic)
	}
	for i := range findings {
		f := &findings[i]
		// Scores take time on a large site, and a finding with no rival needs none.
		if f.view = v; counts[kind{f.Code, f.Severity}] > 1 {
			f.linkShare = float32(v.LinkShare(f.Affected...))
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(mostTraffic[kind{b.Code, b.Severity}], mostTraffic[kind{a.Code, a.Severity}]),
			compareChecks(a.Check, b.Check), cmp.Compare(b.Traffic, a.Traffic), compareFindings(a, b))
	})
}
