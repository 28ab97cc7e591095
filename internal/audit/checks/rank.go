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
	counts := map[findingKind]int{}
	for i := range findings {
		counts[findings[i].kind()]++
	}
	for i := range findings {
		// Scores take time on a large site, and a finding with no rival needs none.
		if f := &findings[i]; counts[f.kind()] > 1 {
			f.linkShare = float32(v.LinkShare(f.Affected...))
		}
	}
	sortFindings(v, findings)
}

type findingKind struct {
	code     Code
	severity robots.Severity
}

func (f *Finding) kind() findingKind { return findingKind{f.Code, f.Severity} }

// sortFindings is rank with the scores that the findings already have.
func sortFindings(v *audit.View, findings []Finding) {
	mostTraffic := map[findingKind]float64{}
	for i := range findings {
		f := &findings[i]
		f.view, mostTraffic[f.kind()] = v, max(mostTraffic[f.kind()], f.Traffic)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(mostTraffic[b.kind()], mostTraffic[a.kind()]),
			compareChecks(a.Check, b.Check), cmp.Compare(b.Traffic, a.Traffic), compareFindings(a, b))
	})
}
