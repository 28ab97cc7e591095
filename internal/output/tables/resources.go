package tables

import (
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/output/rows"
)

// Resources are the columns of the requests that rendered pages made.
func Resources() []rows.Column[audit.File] {
	type file = audit.File
	return []rows.Column[file]{
		{Name: "page", Value: func(f *file) rows.Cell { return rows.String(f.Page.Address) }},
		{Name: "url", Value: func(f *file) rows.Cell { return rows.String(f.URL) }},
		{Name: "type", Value: func(f *file) rows.Cell { return rows.String(f.Type) }},
		{Name: "verdict", Value: func(f *file) rows.Cell { return rows.String(f.Decision.Verdict) }},
		{Name: "line", Value: func(f *file) rows.Cell { return rows.Number(f.Decision.Line) }},
		{Name: "status", Value: func(f *file) rows.Cell {
			if f.Status == 0 {
				return rows.Null()
			}
			return rows.Number(f.Status)
		}},
		{Name: "method", Detail: true, Value: func(f *file) rows.Cell { return rows.String(f.Method) }},
		{Name: "outcome", Value: func(f *file) rows.Cell { return rows.String(f.Outcome) }},
		{Name: "reason", Detail: true, Value: func(f *file) rows.Cell { return rows.String(f.Reason) }},
	}
}
