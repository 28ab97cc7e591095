package report

import (
	"fmt"
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/robots"
)

// problem is the findings of one code and severity.
type problem struct {
	Title           string
	Lead            *checks.Finding // the one with the most traffic, or else the most URLs
	Where, Evidence string
	Traffic         string // of its URLs
	Findings, URLs  set
}

// problems keeps the findings' order, the gravest first.
func (r *Report) problems() (problems []problem) {
	for start, end := 0, 0; start < len(r.findings); start = end {
		lead := &r.findings[start]
		var rows []int32
		var pages []*audit.Page
		for ; end < len(r.findings) && r.findings[end].Code == lead.Code && r.findings[end].Severity == lead.Severity; end++ {
			rows, pages = append(rows, int32(end)), append(pages, r.findings[end].Affected...)
		}
		pages = distinct(pages)
		title := titleOfFindings(r.findings[start:end])
		problems = append(problems, problem{
			Title: title, Lead: lead, Where: r.where(lead), Evidence: r.evidence(lead),
			Findings: r.findingTable.newSet(title, rows), URLs: r.urlSet(title, pages), Traffic: r.trafficOf(pages),
		})
	}
	return problems
}

// where is what goes before the evidence, unless that names the place itself.
func (r *Report) where(f *checks.Finding) string {
	switch f.URL {
	case r.home.RobotsURL():
		return ""
	case r.home.Name + "/":
		return f.URL
	}
	return r.short(f.URL)
}

func (r *Report) evidence(f *checks.Finding) string {
	// Where the fault may lie in how an address is written, it stays as written.
	if f.Count() == 0 || f.Check.Verbatim {
		return plain.Text(f.Evidence)
	}
	return r.sentence(f.Evidence)
}

func titleOfFindings(findings []checks.Finding) string {
	if findings[0].Check.Topic == checks.RobotsTxt {
		return "robots.txt: " + checks.Summarize(findings)
	}
	return checks.Summarize(findings)
}

// firstToFix picks the few gravest problems, one for each code.
func firstToFix(problems []problem) (first []problem) {
	const few = 5
	for _, p := range problems {
		repeats := slices.ContainsFunc(first, func(other problem) bool { return other.Lead.Code == p.Lead.Code })
		if p.Lead.Severity > robots.Info && !repeats && len(first) < few {
			first = append(first, p)
		}
	}
	return first
}

func (r *Report) newFindingTable() *table {
	t := &table{Layout: Layout{Base: r.home.Name}, name: "findings", size: len(r.findings)}
	t.notable = func(row int) bool { return r.findings[row].Severity > robots.Info }
	add := func(column Column, cell func(*checks.Finding) string) {
		t.add(column, func(row int) string { return cell(&r.findings[row]) })
	}
	var severities []Tone
	for _, s := range []robots.Severity{robots.Error, robots.Warning, robots.Info} {
		severities = append(severities, Tone{s.String(), s.String()})
	}
	add(Column{Name: "Severity", Kind: badgeKind, Tones: severities}, func(f *checks.Finding) string { return f.Severity.String() })
	add(Column{Name: "Code", Kind: wordKind}, func(f *checks.Finding) string { return string(f.Code) })
	add(Column{Name: "URL", Kind: urlKind}, func(f *checks.Finding) string { return r.short(f.URL) })
	add(Column{Name: "Evidence and fix", Kind: textKind}, r.evidence)
	add(Column{Name: "Fix", Kind: textKind, Under: true}, func(f *checks.Finding) string { return "Fix: " + plain.Text(f.Fix) })

	if r.view.Traffic != nil {
		add(Column{Name: "Traffic", Kind: numberKind}, func(f *checks.Finding) string {
			if f.Traffic == 0 {
				return ""
			}
			return fmt.Sprintf("%.0f", f.Traffic)
		})
	}

	affected := make([]string, len(r.findings))
	for i, f := range r.findings {
		if len(f.Affected) > 0 {
			s := r.urlSet("", f.Affected)
			affected[i] = fmt.Sprint(s.Count, s.ID)
		}
	}
	t.add(Column{Name: "URLs", Kind: countKind}, func(row int) string { return affected[row] })
	return t
}

// severitySets returns the errors, the warnings and the rest.
func (r *Report) severitySets() (sets []toned) {
	for _, kind := range []struct {
		severity robots.Severity
		label    string
	}{{robots.Error, "Errors"}, {robots.Warning, "Warnings"}, {robots.Info, "Info"}} {
		var rows []int32
		for i := range r.findings {
			if r.findings[i].Severity == kind.severity {
				rows = append(rows, int32(i))
			}
		}
		sets = append(sets, toned{r.findingTable.newSet(kind.label, rows), kind.severity.String()})
	}
	return sets
}
