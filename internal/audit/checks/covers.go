package checks

import (
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/robots"
)

// Is reports whether the finding has a code, or stands in for findings that would have it.
func (f *Finding) Is(code Code) bool { return f.Code == code || slices.Contains(f.covered, code) }

// withoutSymptoms makes one finding of one cause. It takes the URLs of each finding
// out of the findings that its check covers.
func withoutSymptoms(findings []Finding) []Finding {
	for i := range findings {
		cause := &findings[i]
		if covers := cause.Check.covers; len(covers) > 0 && cause.Severity == robots.Error {
			for j := range findings {
				if symptom := &findings[j]; i != j && slices.Contains(covers, symptom.Code) {
					cause.absorb(symptom)
				}
			}
		}
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.absorbed })
}

func (f *Finding) absorb(symptom *Finding) {
	if symptom.absorbed || f.absorbed {
		return
	}
	sameLine := f.Line > 0 && symptom.Line == f.Line && (symptom.fault.class == f.Affected[0].Origin.Name || symptom.URL == f.Affected[0].Origin.RobotsURL())
	left := slices.DeleteFunc(slices.Clone(symptom.Affected), func(p *audit.Page) bool {
		_, found := slices.BinarySearchFunc(f.Affected, p, compareRefs)
		return found
	})
	switch {
	case sameLine, len(left) == 0 && len(symptom.Affected) > 0:
		symptom.absorbed = true
	case len(left) < len(symptom.Affected):
		*symptom = symptom.of(left)
	default:
		return
	}
	f.covered = append(f.covered, symptom.Code)
}
