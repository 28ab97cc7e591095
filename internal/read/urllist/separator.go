package urllist

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/textfile"
)

// evidence is how sure it is that a character separates columns.
type evidence uint8

const (
	noEvidence  evidence = iota
	onEveryLine          // but URLs may hold it
	beforeNumbers
	betweenValues // that cannot be one URL
	inHeader
	inKnownHeader
)

// chooseSeparator returns 0 for a plain list.
func (l *list) chooseSeparator(sample []textfile.Line) (byte, error) {
	if l.Column == wholeLines {
		return 0, nil
	}
	var best byte
	var bestEvidence evidence
	bestWidth := 0
	for _, separator := range []byte("\t,;|") {
		if !slices.ContainsFunc(sample, func(l textfile.Line) bool { return strings.IndexByte(l.Text, separator) >= 0 }) {
			continue
		}
		found, width := weighSeparator(sample, separator)
		if found > bestEvidence || found == bestEvidence && width > bestWidth {
			best, bestEvidence, bestWidth = separator, found, width
		}
	}
	switch {
	case bestEvidence >= betweenValues, bestEvidence > noEvidence && (l.Column != "" || l.Pairs && holdsPair(sample, best)):
		return best, nil
	case bestEvidence == beforeNumbers:
		return 0, fmt.Errorf("every line has %q before a number, and there is no header: add --column 1 if it ends the URL, or --column %s if it is part of it", best, wholeLines)
	case bestEvidence == onEveryLine:
		l.note("every line has %q, taken as part of the URL; add --column 1 if it ends the URL", best)
	}
	return 0, nil
}

func weighSeparator(sample []textfile.Line, separator byte) (evidence, int) {
	all := slices.DeleteFunc(splitSample(sample, separator), func(r record) bool { return r.width() == 0 || r.isComment() })
	first := slices.IndexFunc(all, record.hasURL)
	if first < 0 {
		return noEvidence, 0
	}
	if next := all[first+1 : min(first+titleRows, len(all))]; len(next) > 0 {
		// The first URL may be the site's address in a title.
		if i := slices.IndexFunc(next, record.hasURL); i > 0 && slices.ContainsFunc(next[:i], record.namesURLColumn) {
			first += 1 + i
		}
	}
	data := slices.DeleteFunc(slices.Clone(all[first:]), func(r record) bool { return !r.hasURL() })
	width := usualWidth(data)
	most := func(holds func(record) bool) bool { return 2*count(data, holds) > len(data) }
	switch above := all[:first]; {
	case width < 2:
		return noEvidence, 0
	case slices.ContainsFunc(above, func(r record) bool { return len(r.cells) > 1 && r.namesURLColumn() }):
		return inKnownHeader, width
	case slices.ContainsFunc(above, func(r record) bool { return len(r.cells) == width && r.mayBeHeader() }):
		return inHeader, width
	case slices.ContainsFunc(above, record.namesURLColumn) && separator != '\t' && most(startsWithURL):
		return noEvidence, 0 // one heading, so one column
	case separator == '\t', most(hasSeparateValues), isQuoted(sample, data[0].number):
		return betweenValues, width
	case count(data, func(r record) bool { return len(r.cells) == width }) < len(data):
		return noEvidence, 0
	case len(data) > 1 && count(data, endsInNumber) == len(data):
		return beforeNumbers, width
	}
	return onEveryLine, width
}

func startsWithURL(r record) bool { return isURLCell(r.cells[0]) }

// hasSeparateValues is true of a row that makes no sense as one URL.
func hasSeparateValues(r record) bool {
	if len(r.cells) < 2 {
		return false
	}
	if shapeOf(r.cells[0], false) == notURL || !strings.Contains(r.cells[0], "/") {
		return true
	}
	return r.width() == 1 || slices.ContainsFunc(r.cells[1:], func(cell string) bool {
		return strings.Contains(cell, " ") || shapeOf(cell, false) >= path && !strings.Contains(r.cells[0], "?")
	})
}

func endsInNumber(r record) bool {
	_, isNumber := parseNumber(strings.TrimSuffix(r.cells[len(r.cells)-1], "%"), '.')
	return isNumber && !strings.Contains(r.cells[0], "?")
}

func isQuoted(sample []textfile.Line, number int) bool {
	return slices.ContainsFunc(sample, func(l textfile.Line) bool { return l.Number == number && strings.HasPrefix(l.Text, `"`) })
}

// usualWidth is the commonest number of cells; of equals, the least.
func usualWidth(rows []record) int {
	seen := map[int]int{}
	usual := 0
	for _, r := range rows {
		n := len(r.cells)
		if seen[n]++; seen[n] > seen[usual] || seen[n] == seen[usual] && n < usual {
			usual = n
		}
	}
	return usual
}

func count[T any](all []T, holds func(T) bool) int {
	n := 0
	for _, one := range all {
		if holds(one) {
			n++
		}
	}
	return n
}
