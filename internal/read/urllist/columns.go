package urllist

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// noWeight is the value of Options.Weight that turns weights off.
const noWeight = "none"

// maxColumns is as many as a spreadsheet holds.
const maxColumns = 16384

// layout says which columns of a table count. An absent one is -1.
type layout struct {
	header            record
	width             int
	url, host, weight int
	expected          int
	unit              string // what the traffic counts
	decimalMark       byte
	split             bool // cells were cut from a line, so a row of another width is suspect

	badWeights, firstBadWeight int
}

func (t *layout) String() string {
	s := "URLs from " + t.label(t.url)
	if t.expected >= 0 {
		s = "old " + s + ", expected ones from " + t.label(t.expected)
	}
	if t.weight >= 0 {
		s += ", traffic from " + t.label(t.weight)
	}
	return s
}

func (t *layout) label(column int) string {
	if name := t.header.cell(column); name != "" {
		return fmt.Sprintf("column %d (%.60q)", column+1, name)
	}
	return "column " + strconv.Itoa(column+1)
}

func (t *layout) labels(columns []int) string {
	var labels []string
	for _, column := range columns[:min(len(columns), 20)] {
		labels = append(labels, t.label(column))
	}
	return strings.Join(labels, ", ")
}

func (l *list) chooseColumns(header record, data []record, separator byte) (*layout, error) {
	t := &layout{header: header, width: max(len(header.cells), usualWidth(data)), weight: -1, expected: -1, split: separator != sheetCells}
	if t.width > maxColumns {
		return nil, fmt.Errorf("the table has over the limit of %d columns", maxColumns)
	}
	var err error
	if l.Pairs {
		err = l.choosePair(t, data)
	} else {
		t.url, err = l.chooseURLColumn(t, data)
	}
	if err != nil {
		return nil, err
	}
	t.host = slices.IndexFunc(header.cells, isHostHeading)
	if err := l.chooseTraffic(t, data); err != nil {
		return nil, err
	}
	if t.weight >= 0 {
		var doubtful string
		if t.decimalMark, doubtful = decimalMarkOf(t, data, separator == ';'); doubtful != "" {
			read, _ := parseNumber(doubtful, t.decimalMark)
			l.note("traffic such as %s is read as %v", doubtful, read)
		}
	}
	return t, nil
}

func (l *list) chooseURLColumn(t *layout, data []record) (int, error) {
	if l.Column != "" {
		column := columnNamed(t.header, l.Column)
		if column < 0 || column >= t.width {
			return 0, fmt.Errorf("%w: --column %q is not among %s", ErrNoURLs, l.Column, t.labels(upTo(t.width)))
		}
		return column, nil
	}
	if isSettingsHeader(t.header) {
		return 0, fmt.Errorf("%w: %s are the settings of an export, not its pages", ErrNoURLs, t.labels(upTo(2)))
	}
	var plausible, preferred, names []int
	for column := range t.width {
		heading := t.header.cell(column)
		urls, bare, filled := l.survey(data, column)
		switch named := isPreferredHeading(heading) || isBacklinkTarget(t.header, column); {
		case named && (urls+bare > 0 || filled == 0):
			preferred = append(preferred, column)
		case 2*urls > filled, urls > 0 && isURLHeading(heading), l.Hosts && 2*(urls+bare) > filled:
			plausible = append(plausible, column)
		case 2*(urls+bare) > filled:
			names = append(names, column)
		}
	}
	for _, choices := range [][]int{preferred, plausible, names} {
		if len(choices) == 1 {
			return choices[0], nil
		} else if len(choices) > 1 {
			return 0, fmt.Errorf("URLs could be in %s: choose one with --column", t.labels(choices))
		}
	}
	return 0, fmt.Errorf("%w in %s", ErrNoURLs, t.labels(upTo(t.width)))
}

// survey counts a column's cells that are URLs or paths, bare names, and anything.
func (l *list) survey(data []record, column int) (urls, bare, filled int) {
	for _, r := range data {
		if cell := r.cell(column); !isBlank(cell) {
			filled++
			if shape := shapeOf(cell, l.Hosts); shape == bareHost {
				bare++
			} else if shape != notURL {
				urls++
			}
		}
	}
	return urls, bare, filled
}

// columnNamed finds a column by its heading, or else by its number from 1.
func columnNamed(header record, name string) int {
	if i := slices.IndexFunc(header.cells, func(cell string) bool { return normal(cell) == normal(name) }); i >= 0 {
		return i
	}
	number, _ := strconv.Atoi(name)
	return number - 1
}

func upTo(n int) []int {
	columns := make([]int, n)
	for i := range columns {
		columns[i] = i
	}
	return columns
}
