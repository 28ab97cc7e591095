package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

// ParseCode reads the code of a finding, the audit's or lint's.
func ParseCode(text string) (Code, error) {
	code := Code(strings.ToLower(strings.TrimSpace(text)))
	if code.Summary() != "" {
		return code, nil
	}
	var names []string
	for _, known := range Codes() {
		names = append(names, string(known))
	}
	return "", fmt.Errorf("%q is not the code of a finding; the codes are those of lint and: %s", text, strings.Join(names, ", "))
}

// Ignore silences a code, everywhere or for the URLs that match a pattern.
type Ignore struct {
	code    Code
	pattern robots.Pattern
}

// ParseIgnore reads CODE or CODE=PATTERN, where the pattern is as in robots.txt.
func ParseIgnore(text string) (Ignore, error) {
	name, pattern, narrowed := strings.Cut(text, "=")
	code, err := ParseCode(name)
	if err != nil {
		return Ignore{}, err
	}
	if !narrowed {
		pattern = "*"
	}
	compiled, ok := robots.NewPattern(pattern)
	if !ok {
		return Ignore{}, fmt.Errorf("%q would match nothing: a pattern is a path that starts with / or *", pattern)
	}
	return Ignore{code, compiled}, nil
}

// WithoutIgnored drops the URLs that are ignored, and the findings that are left with none.
func WithoutIgnored(findings []Finding, ignores []Ignore) []Finding {
	if len(ignores) == 0 {
		return findings
	}
	return narrowAll(findings, func(f *Finding, address string) bool {
		u, _ := weburl.Parse(address) // a stored URL always parses
		return !slices.ContainsFunc(ignores, func(i Ignore) bool { return i.code == f.Code && i.pattern.Match(u.Target()) })
	})
}

func narrowAll(findings []Finding, keep func(f *Finding, address string) bool) []Finding {
	var kept []Finding
	for i := range findings {
		f := &findings[i]
		if f.symptom.at != "" && !keep(f, f.symptom.at) {
			continue
		}
		if narrowed, left := f.narrow(func(address string) bool { return keep(f, address) }); left {
			kept = append(kept, narrowed)
		}
	}
	slices.SortStableFunc(kept, compareFindings)
	return kept
}

// Baseline is the findings of an earlier crawl, URL by URL.
type Baseline struct {
	known map[baselineKey]robots.Severity
}

// baselineKey leaves out the site's own origin, so that a crawl of production
// can be the baseline for one of staging.
type baselineKey struct {
	code            Code
	variant, target string
}

func keyOf(f *Finding, address string, home *Origin) baselineKey {
	if target, found := strings.CutPrefix(address, home.Name+"/"); found {
		address = "/" + target
	}
	return baselineKey{f.Code, f.symptom.variant, address}
}

// NewBaseline remembers the findings of a view, and nothing else of it.
func NewBaseline(v *View) *Baseline {
	b := &Baseline{known: map[baselineKey]robots.Severity{}}
	for _, f := range v.Findings() {
		remember := func(address string) {
			key := keyOf(&f, address, v.Home())
			b.known[key] = max(b.known[key], f.Severity)
		}
		if len(f.Affected) == 0 || f.symptom.at != "" {
			remember(f.URL)
			continue
		}
		for _, p := range f.Affected {
			remember(p.Address)
		}
	}
	return b
}

// New narrows a view's findings to the URLs that had no such finding before, or only a milder one.
func (b *Baseline) New(v *View, findings []Finding) []Finding {
	return narrowAll(findings, func(f *Finding, address string) bool {
		before, known := b.known[keyOf(f, address, v.Home())]
		return !known || before < f.Severity
	})
}
