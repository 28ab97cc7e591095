package tables

import (
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/crawl/extract"
	"github.com/crawlvet/crawlvet/internal/output/rows"
)

// extractedWhole is the field as one object, for JSON Lines.
func extractedWhole(view *audit.View, f audit.Field) rows.Column[audit.Page] {
	names := extract.Names(view.Settings.Extract)
	return rows.Column[audit.Page]{Name: f.Name, Shape: rows.Nested, Value: func(p *audit.Page) rows.Cell {
		if lists := f.Of(view, p).Lists(); len(lists) > 0 && len(lists) == len(names) {
			return rows.Lists(names, lists)
		}
		return rows.Null()
	}}
}

// extractedByName is the field as a column for each rule, for the other formats.
func extractedByName(view *audit.View, f audit.Field) (columns []rows.Column[audit.Page]) {
	names := extract.Names(view.Settings.Extract)
	taken := slices.Clone(names)
	for i, name := range names {
		if slices.ContainsFunc(audit.Fields(), func(other audit.Field) bool { return other.Name == name }) {
			for slices.Contains(taken, name) {
				name = f.Name + "_" + name
			}
			taken = append(taken, name)
		}
		columns = append(columns, rows.Column[audit.Page]{Name: name, Shape: rows.Flat, Value: func(p *audit.Page) rows.Cell {
			if lists := f.Of(view, p).Lists(); i < len(lists) {
				return rows.String(strings.Join(lists[i], " | "))
			}
			return rows.Null()
		}})
	}
	return columns
}
