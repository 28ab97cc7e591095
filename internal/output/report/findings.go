package report

import (
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/output/table"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/robots"
)

// problem is the findings of one code and severity.
type problem struct {
	Title                string
	Lead                 *checks.Finding // the one with the most traffic, or else the most URLs
	Key                  string          // of Lead
	Where, Evidence, Fix string
	Traffic              string // of its URLs
	Findings, URLs       set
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
			Title: title, Lead: lead, Where: r.where(lead), Evidence: r.evidence(lead), Fix: fixOf(lead), Key: r.findingRows[start].urls.Key,
			Findings: r.findingSets.add(title, rows), URLs: r.urlSet(title, pages), Traffic: r.trafficOf(pages),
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
	evidence := evidenceWithoutCommands(f.Evidence)
	// Where the fault may lie in how an address is written, it stays as written.
	// On another host, a bare path would be taken for one of that host.
	if f.Count() == 0 || f.Check.Verbatim || !strings.HasPrefix(f.URL, r.home.Name+"/") {
		return plain.Text(evidence)
	}
	return r.sentence(evidence)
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

// findingRow is a finding with the set of its URLs, whose key also names the finding in the page's address.
type findingRow struct {
	*checks.Finding
	urls set
}

func (f *findingRow) summary() string { return titleOfFindings([]checks.Finding{*f.Finding}) }

func (r *Report) newFindingRows() []findingRow {
	rows := make([]findingRow, len(r.findings))
	for i := range rows {
		f := &r.findings[i]
		rows[i] = findingRow{f, r.urlSet(string(f.Code)+" at "+audit.Clip(strings.TrimPrefix(f.URL, r.home.Name)), f.Affected)}
	}
	return rows
}

func (r *Report) findingColumns() (fields []table.Field[findingRow]) {
	add := func(column table.Column, value func(*findingRow) string) {
		fields = append(fields, table.Field[findingRow]{Column: column, Value: value})
	}
	var severities []table.Option
	for _, s := range []robots.Severity{robots.Error, robots.Warning, robots.Info} {
		severities = append(severities, table.Option{Value: s.String(), Tone: s.String()})
	}
	add(table.Column{Key: "finding", Name: "Finding", Kind: table.Text}, func(f *findingRow) string { return f.urls.Key })
	add(table.Column{Key: "summary", Name: "Summary", Kind: table.Text, PartOf: "finding"}, (*findingRow).summary)
	add(table.Column{Key: "code", Name: "Code", Kind: table.Text, PartOf: "finding"}, func(f *findingRow) string { return string(f.Code) })
	add(table.Column{Key: "severity", Name: "Severity", Kind: table.Choice, Choices: severities}, func(f *findingRow) string { return f.Severity.String() })
	add(table.Column{Key: "url", Name: "URL", Kind: table.URL}, func(f *findingRow) string { return plain.Text(f.URL) })
	add(table.Column{Key: "evidence", Name: "Evidence", Kind: table.Text}, func(f *findingRow) string { return r.evidence(f.Finding) })
	add(table.Column{Key: "fix", Name: "Fix", Kind: table.Text, PartOf: "evidence"}, func(f *findingRow) string { return fixOf(f.Finding) })
	add(table.Column{Key: "urls", Name: "URLs", Kind: table.Number}, func(f *findingRow) string { return figureIfAny(f.Count()) })
	add(table.Column{Key: "line", Name: "Line of robots.txt", Kind: table.Number, Hidden: true}, func(f *findingRow) string { return figureIfAny(f.Line) })
	if r.view.Traffic != nil {
		add(table.Column{Key: "traffic", Name: "Traffic", Kind: table.Number}, func(f *findingRow) string {
			if !f.HasTraffic {
				return ""
			}
			return table.Figure(f.Traffic)
		})
	}
	return fields
}

func fixOf(f *checks.Finding) string { return withoutCommands(plain.Text(f.Fix)) }

// explanation is what `explain` says of a code.
type explanation struct {
	Code         checks.Code
	Meaning, Why string
}

func (r *Report) explanations() (all []explanation) {
	seen := map[checks.Code]bool{}
	for i := range r.findings {
		if f := &r.findings[i]; !seen[f.Code] {
			seen[f.Code] = true
			all = append(all, explanation{f.Code, fromMarkdown(f.Check.FoundWhen), fromMarkdown(f.Check.Why)})
		}
	}
	return all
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
		sets = append(sets, toned{r.findingSets.add(kind.label, rows), kind.severity.String()})
	}
	return sets
}
