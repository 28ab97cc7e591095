package checks

import (
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/robots"
)

// rank puts the gravest findings first. Among those of one severity and code,
// the one whose pages have the most link score leads.
func rank(v *audit.View, findings []Finding) {
	type kind struct {
		code     Code
		severity robots.Severity
	}
	counts := map[kind]int{}
	for i := range findings {
		counts[kind{findings[i].Code, findings[i].Severity}]++
	}
	for i := range findings {
		f := &findings[i]
		// Scores take time on a large site, and a finding with no rival needs none.
		if f.view = v; counts[kind{f.Code, f.Severity}] > 1 {
			f.linkShare = float32(v.LinkShare(f.Affected...))
		}
	}
	slices.SortStableFunc(findings, compareFindings)
}
