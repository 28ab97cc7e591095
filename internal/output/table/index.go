package table

import (
	"slices"
	"strings"
	"sync"
)

// SetColumn stands in a [Filter] for no column: the filter's value names one of an [Index]'s sets.
const SetColumn = "set"

// Index gives the answers of [Answer] quickly, for many rows that never change.
// It reads a column once, when a query first needs it. It is safe for concurrent use.
type Index[T any] struct {
	rows    []T
	fields  []Field[T]
	sets    map[string][]int32
	columns []func() *codedColumn
}

// NewIndex makes an index. Each of sets holds the numbers of some rows, in rising order.
func NewIndex[T any](rows []T, fields []Field[T], sets map[string][]int32) *Index[T] {
	x := &Index[T]{rows: rows, fields: fields, sets: sets}
	for i := range fields {
		x.columns = append(x.columns, sync.OnceValue(func() *codedColumn { return encode(rows, &fields[i]) }))
	}
	return x
}

// Prepare reads the columns that are shown, so that no query has to wait for them.
func (x *Index[T]) Prepare(toggled []string) {
	var reading sync.WaitGroup
	for i := range x.fields {
		if x.fields[i].isShown(toggled) {
			reading.Go(func() { x.columns[i]() })
		}
	}
	reading.Wait()
}

// Answer answers q. A query for all rows is a download, and gets only the columns shown.
func (x *Index[T]) Answer(q Query) Page {
	matching := x.match(q)
	if i := placeOf(x.fields, q.Sort); i >= 0 {
		matching = x.columns[i]().sorted(matching, q.Descending)
	}
	if search := strings.TrimSpace(q.Search); search != "" {
		matching = exactFirst(matching, x.tester(0, Is, search))
	}
	fields := x.fields
	if q.Limit <= 0 {
		fields = slices.DeleteFunc(slices.Clone(fields), func(f Field[T]) bool { return !f.isShown(q.Toggled) })
	}
	page, _ := pageOf(matching, func(row int32) *T { return &x.rows[row] }, len(x.rows), fields, q)
	return page
}

func (x *Index[T]) match(q Query) []int32 {
	matching := make([]int32, len(x.rows))
	for i := range matching {
		matching[i] = int32(i)
	}
	for _, filter := range q.Filters {
		if filter.Column != SetColumn {
			continue
		}
		// A set that is gone has no rows: to show all under its name would mislead.
		isIn := make([]bool, len(x.rows))
		for _, row := range x.sets[filter.Value] {
			isIn[row] = true
		}
		matching = slices.DeleteFunc(matching, func(row int32) bool { return !isIn[row] })
	}
	return narrow(matching, x.fields, q, x.tester)
}

// tester tests each distinct value once, however many rows have it.
func (x *Index[T]) tester(field int, test Test, wanted string) func(row int32) bool {
	column, passes := x.columns[field](), x.fields[field].foldedTest(test, wanted)
	passing, start := make([]bool, len(column.ends)), 0
	for code, end := range column.ends {
		passing[code], start = passes(column.folded[start:end]), end
	}
	return func(row int32) bool { return passing[column.codes[row]] }
}

// codedColumn numbers a column's distinct values in their order of sorting. Code 0 is the empty value.
type codedColumn struct {
	codes []int32 // by row
	// folded has the values end to end, as they are compared, and ends says where each one ends.
	folded string
	ends   []int
}

func encode[T any](rows []T, f *Field[T]) *codedColumn {
	type distinct struct {
		sortKey
		value string
		first int32 // its code in order of appearance
	}
	c := &codedColumn{codes: make([]int32, len(rows)), ends: []int{0}}
	var values []distinct
	codeOf, size := map[string]int32{"": 0}, 0
	for i := range rows {
		value := f.Value(&rows[i])
		code, known := codeOf[value]
		if !known {
			if f.Kind == Text {
				value = strings.Clone(value) // it may be a small part of a large record
			}
			code, size = int32(len(codeOf)), size+len(value)
			codeOf[value], values = code, append(values, distinct{f.sortKeyOf(value), value, code})
		}
		c.codes[i] = code
	}
	slices.SortFunc(values, func(a, b distinct) int { return a.compare(b.sortKey) })
	var folded strings.Builder
	folded.Grow(size)
	sortedCode := make([]int32, len(values)+1)
	for i, v := range values {
		folded.WriteString(f.fold(v.value))
		sortedCode[v.first], c.ends = int32(i+1), append(c.ends, folded.Len())
	}
	for i, code := range c.codes {
		c.codes[i] = sortedCode[code]
	}
	c.folded = folded.String()
	return c
}

// sorted is a counting sort. It keeps the order of equal rows, and puts last those with no value.
func (c *codedColumn) sorted(rows []int32, descending bool) []int32 {
	last := int32(len(c.ends) - 1)
	rank := func(row int32) int32 {
		switch code := c.codes[row]; {
		case code == 0:
			return last
		case descending:
			return last - code
		default:
			return code - 1
		}
	}
	starts := make([]int32, last+2)
	for _, row := range rows {
		starts[rank(row)+1]++
	}
	for i := range last {
		starts[i+1] += starts[i]
	}
	sorted := make([]int32, len(rows))
	for _, row := range rows {
		next := &starts[rank(row)]
		sorted[*next] = row
		*next++
	}
	return sorted
}
