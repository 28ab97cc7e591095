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

// narrow keeps the rows that pass q's filters and search. An R stands for a row, and
// tester returns the test of one field.
func narrow[R, T any](matching []R, fields []Field[T], q Query, tester func(field int, test Test, wanted string) func(R) bool) []R {
	for _, filter := range q.Filters {
		if i := placeOf(fields, filter.Column); i >= 0 {
			passes := tester(i, filter.Test, filter.Value)
			matching = slices.DeleteFunc(matching, func(row R) bool { return !passes(row) })
		}
	}
	for word := range strings.FieldsSeq(q.Search) {
		var places []func(R) bool
		for i := range fields {
			if test, mayHold := fields[i].searchTest(word); mayHold && fields[i].isShown(q.Toggled) {
				places = append(places, tester(i, test, word))
			}
		}
		matching = slices.DeleteFunc(matching, func(row R) bool {
			return !slices.ContainsFunc(places, func(holds func(R) bool) bool { return holds(row) })
		})
	}
	return matching
}

func (c *Column) isShown(toggled []string) bool { return c.Hidden == slices.Contains(toggled, c.Key) }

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

// exactFirst moves to the front the rows that are just what was sought.
func exactFirst[R any](rows []R, isExact func(R) bool) []R {
	var exact []R
	for _, row := range rows {
		if isExact(row) {
			exact = append(exact, row)
		}
	}
	if exact == nil {
		return rows
	}
	return append(exact, slices.DeleteFunc(rows, isExact)...)
}

// foldedTest returns the test of a value that went through fold.
func (c *Column) foldedTest(test Test, wanted string) func(text string) bool {
	if test == Min || test == Max {
		bound, err := strconv.ParseFloat(wanted, 64)
		return func(text string) bool {
			return err == nil && text != "" && (test == Min && number(text) >= bound || test == Max && number(text) <= bound)
		}
	}
	wanted = c.fold(wanted)
	switch test {
	case Has, Lacks:
		return func(text string) bool { return strings.Contains(text, wanted) == (test == Has) }
	case Starts:
		return func(text string) bool {
			spellings := c.spellings(text)
			return slices.ContainsFunc(spellings[:], func(s string) bool { return strings.HasPrefix(s, wanted) })
		}
	default:
		return func(text string) bool {
			if !strings.HasSuffix(text, wanted) { // as every spelling of it would
				return test != Is
			}
			spellings := c.spellings(text)
			return slices.Contains(spellings[:], wanted) == (test == Is)
		}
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
