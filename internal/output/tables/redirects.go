package tables

import (
	"github.com/crawlvet/crawlvet/internal/audit/migration"
	"github.com/crawlvet/crawlvet/internal/output/rows"
)

// Redirects are the columns of a redirect map's results.
func Redirects() []rows.Column[migration.Row] {
	type row = migration.Row
	ofFinal := func(of func(*row) rows.Cell) func(*row) rows.Cell {
		return func(r *row) rows.Cell {
			if r.Final == nil {
				return rows.Null()
			}
			return of(r)
		}
	}
	return []rows.Column[row]{
		{Name: "url", Value: func(r *row) rows.Cell { return rows.String(r.URL) }},
		{Name: "expected", Detail: true, Value: func(r *row) rows.Cell { return rows.String(r.Expected) }},
		{Name: "final_url", Value: ofFinal(func(r *row) rows.Cell { return rows.String(r.Final.Address) })},
		{Name: "status", Right: true, Value: ofFinal(func(r *row) rows.Cell { return statusOf(r.Final.URL) })},
		{Name: "hops", Right: true, Value: ofFinal(func(r *row) rows.Cell { return rows.Number(r.Hops) })},
		{Name: "result", Value: func(r *row) rows.Cell { return rows.String(r.Result) }},
		{Name: "reason", Value: func(r *row) rows.Cell { return rows.String(r.Reason) }},
	}
}
