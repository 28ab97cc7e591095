package table

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Test is how a Filter compares. Letter case never counts.
type Test string

// The tests. Min and Max are for numbers.
const (
	Is     Test = "is"
	Not    Test = "not"
	Has    Test = "has"
	Lacks  Test = "lacks"
	Starts Test = "starts"
	Min    Test = "min"
	Max    Test = "max"
)

// Filter keeps the rows whose value in a column passes a test.
type Filter struct {
	Column string `json:"column"`
	Test   Test   `json:"test"`
	Value  string `json:"value"`
}

func match[T any](rows []T, fields []Field[T], q Query) []*T {
	matching := make([]*T, len(rows))
	for i := range rows {
		matching[i] = &rows[i]
	}
	for _, filter := range q.Filters {
		if f := fieldOf(fields, filter.Column); f != nil {
			passes := f.tester(filter.Test, filter.Value)
			matching = slices.DeleteFunc(matching, func(row *T) bool { return !passes(row) })
		}
	}
	for word := range strings.FieldsSeq(q.Search) {
		var places []func(*T) bool
		for i := range fields {
			f := &fields[i]
			if test, mayHold := f.searchTest(word); mayHold && f.Hidden == slices.Contains(q.Toggled, f.Key) {
				places = append(places, f.tester(test, word))
			}
		}
		matching = slices.DeleteFunc(matching, func(row *T) bool {
			return !slices.ContainsFunc(places, func(holds func(*T) bool) bool { return holds(row) })
		})
	}
	return matching
}

// searchTest says how to seek a word in a column, and whether it can be there at all.
// A choice or a number must be given whole, or "lock" would find all that is blocked.
func (c *Column) searchTest(word string) (test Test, mayHold bool) {
	switch c.Kind {
	case Choice:
		return Is, slices.ContainsFunc(c.Choices, func(o Option) bool { return strings.EqualFold(o.Value, word) })
	case Number:
		_, err := strconv.ParseFloat(word, 64)
		return Is, err == nil
	default:
		return Has, true
	}
}

// exactFirst moves to the front the rows whose first field is just what was sought.
func exactFirst[T any](rows []*T, first *Field[T], search string) []*T {
	var exact, others []*T
	isExact := first.tester(Is, search)
	for _, row := range rows {
		if isExact(row) {
			exact = append(exact, row)
		} else {
			others = append(others, row)
		}
	}
	return append(exact, others...)
}

func (f *Field[T]) tester(test Test, wanted string) func(*T) bool {
	if test == Min || test == Max {
		bound, err := strconv.ParseFloat(wanted, 64)
		return func(row *T) bool {
			value := f.Value(row)
			return err == nil && value != "" && (test == Min && number(value) >= bound || test == Max && number(value) <= bound)
		}
	}
	wanted = f.fold(wanted)
	return func(row *T) bool {
		text := f.fold(f.Value(row))
		if test == Has || test == Lacks {
			return strings.Contains(text, wanted) == (test == Has)
		}
		spellings := f.spellings(text)
		if test == Starts {
			return slices.ContainsFunc(spellings[:], func(s string) bool { return strings.HasPrefix(s, wanted) })
		}
		return slices.Contains(spellings[:], wanted) == (test == Is)
	}
}

// fold brings text to the form in which it is compared. A URL loses its fragment and its percent-encoding.
func (c *Column) fold(text string) string {
	if c.Kind == URL {
		if at := strings.IndexByte(text, '#'); at > 0 {
			text = text[:at]
		}
		if decoded, err := url.PathUnescape(text); err == nil && utf8.ValidString(decoded) {
			text = decoded
		}
	}
	return strings.ToLower(text)
}

// spellings are the three names of a URL: whole, without its scheme, and as a path.
func (c *Column) spellings(text string) [3]string {
	scheme, rest, _ := strings.Cut(text, "://")
	if c.Kind != URL || scheme != "http" && scheme != "https" {
		return [3]string{text, text, text}
	}
	host, _, _ := strings.Cut(rest, "/")
	return [3]string{text, rest, rest[len(host):]}
}
