// Package table answers the queries of the pages' table (theme/assets/table.js):
// it searches, filters, sorts and pages rows. For rows that a page holds itself,
// theme/assets/query.js gives the same answers.
package table

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Kind says how a column's values are drawn, sorted and filtered.
type Kind string

// The kinds of column.
const (
	Text   Kind = "text"
	URL    Kind = "url"
	Number Kind = "number"
	Choice Kind = "choice" // one of a few words, drawn as a badge
)

// Option is one value of a Choice column. Its tone is a class of the theme.
type Option struct {
	Value string `json:"value"`
	Tone  string `json:"tone"`
}

// Column describes one column to the page.
type Column struct {
	Key     string   `json:"key"` // names it in the address
	Name    string   `json:"name"`
	Kind    Kind     `json:"kind"`
	Choices []Option `json:"choices,omitempty"` // in their order of sorting
	Hidden  bool     `json:"hidden,omitempty"`  // until the user chooses it
	Summed  bool     `json:"summed,omitempty"`  // its total stands under the table
	PartOf  string   `json:"partOf,omitempty"`  // the key of the column in whose cell it is drawn
}

// Field is a column of rows of type T.
type Field[T any] struct {
	Column
	// Value is empty where it is not known. A Number is written by [Figure].
	Value func(*T) string
}

// Figure writes the value of a Number column.
func Figure[N ~int | ~int32 | ~int64 | ~float64](n N) string {
	return strconv.FormatFloat(float64(n), 'f', -1, 64)
}

// Query is what a table asks for. Columns that do not exist are ignored, since an address may outlive them.
type Query struct {
	Search     string   `json:"search"` // words, each of which some column that is shown must hold
	Filters    []Filter `json:"filters"`
	Toggled    []string `json:"toggled"` // the keys of the columns that are shown or hidden against their default
	Sort       string   `json:"sort"`
	Descending bool     `json:"descending"`
	Offset     int      `json:"offset"`
	Limit      int      `json:"limit"` // 0 asks for all rows
}

// Page is the answer to a Query.
type Page struct {
	Columns  []Column           `json:"columns"`
	Rows     [][]string         `json:"rows"`
	Offset   int                `json:"offset"` // of the last page, if the query's was past it
	Matching int                `json:"matching"`
	Total    int                `json:"total"`
	Sums     map[string]float64 `json:"sums"` // over the matching rows, by key
}

// Answer answers q, and also returns the rows that the page shows. The zero
// Query gives all rows, for a page to hold.
func Answer[T any](rows []T, fields []Field[T], q Query) (Page, []*T) {
	matching := match(rows, fields, q)
	page := Page{Rows: [][]string{}, Matching: len(matching), Total: len(rows), Sums: map[string]float64{}}
	for _, f := range fields {
		page.Columns = append(page.Columns, f.Column)
		if !f.Summed {
			continue
		}
		sum := 0.0
		for _, row := range matching {
			sum += number(f.Value(row))
		}
		page.Sums[f.Key] = sum
	}
	if f := fieldOf(fields, q.Sort); f != nil {
		sortBy(matching, f, q.Descending)
	}
	if search := strings.TrimSpace(q.Search); search != "" {
		matching = exactFirst(matching, &fields[0], search)
	}
	if q.Limit > 0 {
		page.Offset = max(0, min(q.Offset, len(matching)-1)) / q.Limit * q.Limit
		matching = matching[page.Offset:]
		matching = matching[:min(q.Limit, len(matching))]
	}
	for _, row := range matching {
		values := make([]string, len(fields))
		for i, f := range fields {
			values[i] = f.Value(row)
		}
		page.Rows = append(page.Rows, values)
	}
	return page, matching
}

func fieldOf[T any](fields []Field[T], key string) *Field[T] {
	if i := slices.IndexFunc(fields, func(f Field[T]) bool { return f.Key == key }); i >= 0 {
		return &fields[i]
	}
	return nil
}

func number(value string) float64 {
	if value == "" {
		return 0
	}
	n, _ := strconv.ParseFloat(value, 64) // Figure wrote it
	return n
}

// sortBy keeps the order of equal rows, and puts last those whose value is not known.
func sortBy[T any](rows []*T, f *Field[T], descending bool) {
	type keyed struct {
		row    *T
		place  int
		number float64
		text   string
	}
	known, unknown := make([]keyed, 0, len(rows)), []*T{}
	for place, row := range rows {
		key := keyed{row: row, place: place}
		switch value := f.Value(row); {
		case value == "":
			unknown = append(unknown, row)
			continue
		case f.Kind == Number:
			key.number = number(value)
		case f.Kind == Choice:
			key.number = float64(slices.IndexFunc(f.Choices, func(o Option) bool { return o.Value == value }))
		default:
			key.text = value
		}
		known = append(known, key)
	}
	slices.SortFunc(known, func(a, b keyed) int {
		order := cmp.Or(cmp.Compare(a.number, b.number), strings.Compare(a.text, b.text))
		if descending {
			order = -order
		}
		return cmp.Or(order, a.place-b.place)
	})
	for i, key := range known {
		rows[i] = key.row
	}
	copy(rows[len(known):], unknown)
}
