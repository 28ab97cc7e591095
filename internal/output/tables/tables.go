// Package tables gives the columns in which an audit is exported.
package tables

import (
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/output/rows"
)

// Pages has a column for each of [audit.Fields].
func Pages(view *audit.View, timing bool) (columns []rows.Column[audit.Page]) {
	var last []rows.Column[audit.Page] // so that no other column moves
	for _, f := range audit.Fields() {
		if f.Type == audit.ListsField {
			columns = append(columns, extractedWhole(view, f))
			last = extractedByName(view, f)
		} else if timing || !f.Timing {
			columns = append(columns, rows.Column[audit.Page]{
				Name: f.Name, Detail: !f.Main && !f.Timing, Value: func(p *audit.Page) rows.Cell { return cell(f.Of(view, p)) },
			})
		}
	}
	return append(columns, last...)
}

func cell(value audit.Value) rows.Cell {
	switch value.Type {
	case audit.TextField, audit.URLField:
		return rows.String(value.Text)
	case audit.NumberField:
		return rows.Number(value.Number)
	case audit.BoolField:
		return rows.Bool(value.Bool)
	}
	return rows.Null()
}

// Changes are the columns of a comparison.
func Changes() []rows.Column[audit.Change] {
	type change = audit.Change
	return []rows.Column[change]{
		{Name: "url", Value: func(c *change) rows.Cell { return rows.String(c.URL) }},
		{Name: "field", Value: func(c *change) rows.Cell { return rows.String(c.Field) }},
		{Name: "before", Value: func(c *change) rows.Cell { return cell(c.Before) }},
		{Name: "after", Value: func(c *change) rows.Cell { return cell(c.After) }},
		{Name: "cause", Detail: true, Value: func(c *change) rows.Cell { return rows.String(c.Cause) }},
		{Name: "traffic", Detail: true, Value: func(c *change) rows.Cell { return cell(c.Traffic) }},
	}
}

// Links are the columns of the links' export.
func Links() []rows.Column[audit.LinkRow] {
	type link = audit.LinkRow
	return []rows.Column[link]{
		{Name: "from", Value: func(l *link) rows.Cell { return rows.String(l.From.Address) }},
		{Name: "to", Value: func(l *link) rows.Cell { return rows.String(l.To.Address) }},
		{Name: "kind", Value: func(l *link) rows.Cell { return rows.String(l.Kind.String()) }},
		{Name: "text", Value: func(l *link) rows.Cell { return rows.String(l.Text) }},
		{Name: "rel", Value: func(l *link) rows.Cell { return rows.String(l.Rel) }},
		{Name: "status", Value: func(l *link) rows.Cell { return statusOf(l.To) }},
		{Name: "by_script", Detail: true, Value: func(l *link) rows.Cell { return rows.Bool(l.ByScript) }},
	}
}

func statusOf(u *audit.URL) rows.Cell {
	if u.Status() == 0 {
		return rows.Null()
	}
	return rows.Number(u.Status())
}

// Findings are the columns of the findings' export.
func Findings() []rows.Column[checks.Finding] {
	type finding = checks.Finding
	return []rows.Column[finding]{
		{Name: "code", Value: func(f *finding) rows.Cell { return rows.String(f.Code) }},
		{Name: "severity", Value: func(f *finding) rows.Cell { return rows.String(f.Severity.String()) }},
		{Name: "url", Value: func(f *finding) rows.Cell { return rows.String(f.URL) }},
		{Name: "evidence", Value: func(f *finding) rows.Cell { return rows.String(f.Evidence) }},
		{Name: "fix", Value: func(f *finding) rows.Cell { return rows.String(f.Fix) }},
		{Name: "count", Value: func(f *finding) rows.Cell { return rows.Number(max(1, f.Count())) }},
		{Name: "traffic", Value: findingTraffic},
	}
}
