package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// fileRows is the most rows of one table that a file holds, so that it opens quickly.
const fileRows = 150_000

// table is rows that can be searched, sorted and narrowed to a set. The script
// draws it, from the data in the file or from Report.Rows.
type table struct {
	Layout
	name  string
	size  int
	cells []func(row int) string // by column
	sets  [][]int32
	// notable marks the rows that a file keeps first, when it cannot hold all.
	notable func(row int) bool
}

// Layout tells the script how to draw a table.
type Layout struct {
	Columns []Column `json:"columns"`
	Base    string   `json:"base"` // the origin of the URLs that are only paths
}

// Column is one field of a table.
type Column struct {
	Name string `json:"name"`
	Kind kind   `json:"kind"`
	// Under shows the field as a second line in the cell before.
	Under bool `json:"under"`
	// Tones are the values of a badge, in their order of sorting.
	Tones []Tone `json:"tones,omitempty"`
}

// Tone is the colour of one value of a badge.
type Tone struct {
	Value string `json:"value"`
	Class string `json:"class"`
}

type kind string

const (
	textKind   kind = "text"
	wordKind   kind = "word" // never wrapped
	urlKind    kind = "url"
	numberKind kind = "number"
	badgeKind  kind = "badge"
	// countKind is "COUNT SET": a number that leads to that set of the URL table.
	countKind kind = "count"
)

func (t *table) add(column Column, cell func(row int) string) {
	t.Columns, t.cells = append(t.Columns, column), append(t.cells, cell)
}

// set is some rows of a table, under a label that says what they share.
type set struct {
	Table, Label string
	ID, Count    int
}

func (t *table) newSet(label string, rows []int32) set {
	slices.Sort(rows)
	t.sets = append(t.sets, rows)
	return set{t.name, label, len(t.sets) - 1, len(rows)}
}

func (t *table) row(i int) []string {
	cells := make([]string, len(t.cells))
	for c, cell := range t.cells {
		cells[c] = cell(i)
	}
	return cells
}

// embeddedSet holds the gaps between a set's rows, which are shorter than their numbers.
type embeddedSet struct {
	Size int     `json:"size"` // with the rows that the file leaves out
	Gaps []int32 `json:"gaps"`
}

// embed writes at most limit rows as JSON for the script.
func (t *table) embed(out *bufio.Writer, limit int) error {
	encoder := json.NewEncoder(out) // it escapes "<", so no text can end the element
	fmt.Fprintf(out, `<script type="application/json" id="%s-data">{"size":%d,"layout":`, t.name, t.size)
	err := encoder.Encode(t.Layout)
	_, _ = out.WriteString(`,"rows":[`)
	places := t.keep(limit)
	for row, place := range places {
		if place > 0 {
			_ = out.WriteByte(',')
		}
		if place >= 0 {
			err = cmp.Or(err, encoder.Encode(t.row(row)))
		}
	}
	sets := make([]embeddedSet, len(t.sets))
	for i, rows := range t.sets {
		gaps, last := make([]int32, 0, len(rows)), int32(0)
		for _, row := range rows {
			if place := places[row]; place >= 0 {
				gaps, last = append(gaps, place-last), place
			}
		}
		sets[i] = embeddedSet{len(rows), gaps}
	}
	_, _ = out.WriteString(`],"sets":`)
	err = cmp.Or(err, encoder.Encode(sets))
	_, _ = out.WriteString("}</script>\n")
	return err
}

// keep returns each row's place among the limit that are kept, or -1.
func (t *table) keep(limit int) []int32 {
	notable := 0
	for row := range t.size {
		if t.notable(row) {
			notable++
		}
	}
	places, plainRoom, next := make([]int32, t.size), limit-notable, int32(0)
	for row := range places {
		places[row] = -1
		if !t.notable(row) {
			if plainRoom--; plainRoom < 0 {
				continue
			}
		}
		if int(next) < limit {
			places[row], next = next, next+1
		}
	}
	return places
}

// Query asks for one page of a table.
type Query struct {
	Table      string `json:"table"`
	Set        int    `json:"set"`  // -1 for all rows
	Sort       int    `json:"sort"` // a column, or -1
	Descending bool   `json:"descending"`
	Search     string `json:"search"` // words that a row must all hold
	Offset     int    `json:"offset"`
	Limit      int    `json:"limit"`
}

// Page answers a Query.
type Page struct {
	Layout   Layout     `json:"layout"`
	Rows     [][]string `json:"rows"`
	Matching int        `json:"matching"`
}

// Rows answers as the script does from a file's own data, but from all rows.
func (r *Report) Rows(q Query) (Page, error) {
	const mostRows = 1000
	t := r.urlTable
	if q.Table == r.findingTable.name {
		t = r.findingTable
	}
	if q.Table != t.name || q.Set >= len(t.sets) || q.Sort >= len(t.Columns) || q.Offset < 0 || q.Limit < 0 {
		return Page{}, fmt.Errorf("the table %q has no such rows", q.Table)
	}
	rows := t.search(q.Set, strings.Fields(strings.ToLower(q.Search)))
	if q.Sort >= 0 {
		t.sort(rows, q.Sort, q.Descending)
	}
	page := Page{Layout: t.Layout, Rows: [][]string{}, Matching: len(rows)}
	rows = rows[min(q.Offset, len(rows)):]
	for _, row := range rows[:min(q.Limit, mostRows, len(rows))] {
		page.Rows = append(page.Rows, t.row(int(row)))
	}
	return page, nil
}

func (t *table) search(set int, words []string) (rows []int32) {
	if set >= 0 {
		rows = slices.Clone(t.sets[set])
	} else {
		rows = make([]int32, t.size)
		for i := range rows {
			rows[i] = int32(i)
		}
	}
	for i, word := range words {
		if path, ok := strings.CutPrefix(word, t.Base+"/"); ok {
			words[i] = "/" + path
		}
	}
	if len(words) == 0 {
		return rows
	}
	return slices.DeleteFunc(rows, func(row int32) bool {
		var cells []string
		for c, cell := range t.cells {
			if t.Columns[c].Kind != countKind {
				cells = append(cells, cell(int(row)))
			}
		}
		text := strings.ToLower(strings.Join(cells, " "))
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
}

// sort puts empty cells last in either direction, and keeps the order of equal ones.
func (t *table) sort(rows []int32, c int, descending bool) {
	type key struct {
		text   string
		number int
		row    int32
		empty  bool
	}
	keys := make([]key, len(rows))
	for i, row := range rows {
		text := t.cells[c](int(row))
		k := key{row: row, empty: text == ""}
		switch column := &t.Columns[c]; column.Kind {
		case numberKind, countKind:
			text, _, _ = strings.Cut(text, " ")
			k.number, _ = strconv.Atoi(text)
		case badgeKind:
			k.number = slices.IndexFunc(column.Tones, func(tone Tone) bool { return tone.Value == text })
		default:
			k.text = text
		}
		keys[i] = k
	}
	slices.SortFunc(keys, func(a, b key) int {
		order := cmp.Or(cmp.Compare(a.number, b.number), strings.Compare(a.text, b.text))
		switch {
		case a.empty && !b.empty:
			return 1
		case b.empty && !a.empty:
			return -1
		case descending:
			order = -order
		}
		return cmp.Or(order, cmp.Compare(a.row, b.row))
	})
	for i, k := range keys {
		rows[i] = k.row
	}
}
