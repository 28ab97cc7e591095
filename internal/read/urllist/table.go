package urllist

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/weburl"
)

// Reasons for skipping a row.
const (
	withNoURL    = "with no URL"
	inOtherTable = "in tables without URLs"
)

// The first rows of a table decide its columns.
const (
	sampledRows  = 1000
	sampledBytes = 16 << 20
)

// titleRows is how far down a header may stand below a title that has a URL.
const titleRows = 10

// tables splits a file into its tables: a GA4 export may hold several.
type tables struct {
	source    records
	nextStart *record // the first row of the next table
	lastWidth int
}

// next returns the current table's next row that is not empty or a comment.
func (t *tables) next() (record, bool) {
	afterEmpty, afterComment := false, false
	for t.nextStart == nil {
		r, ok := t.source()
		switch {
		case !ok:
			return record{}, false
		case r.width() == 0:
			afterEmpty = true
		case r.isComment():
			afterComment = true
		case (afterEmpty || afterComment) && t.lastWidth > 0 && r.mayBeHeader() &&
			(afterComment || len(r.cells) != t.lastWidth || slices.ContainsFunc(r.cells, isPreferredHeading)):
			start := r.clone()
			t.nextStart = &start
		default:
			t.lastWidth = len(r.cells)
			return r, true
		}
	}
	return record{}, false
}

// start moves on to the next table and returns its first rows, if there is one.
func (t *tables) start() []record {
	var sample []record
	if t.nextStart != nil {
		sample, t.lastWidth, t.nextStart = []record{*t.nextStart}, len(t.nextStart.cells), nil
	}
	for size := 0; len(sample) < sampledRows && size < sampledBytes; {
		r, ok := t.next()
		if !ok {
			break
		}
		sample = append(sample, r.clone())
		for _, cell := range r.cells {
			size += 16 + len(cell) // with the string's header
		}
	}
	return sample
}

// sheetCells stands for the separator of a sheet, whose cells come ready split.
const sheetCells = 0

func (l *list) readTables(source records, separator byte) error {
	all := &tables{source: source}
	var missing error
	for sample := all.start(); len(sample) > 0; sample = all.start() {
		header, data := l.splitHeader(sample)
		layout, err := l.chooseColumns(header, data, separator)
		if err == nil {
			err = l.readTable(layout, data, all)
		} else if errors.Is(err, ErrNoURLs) {
			missing, err = err, nil
			if l.probing && len(sample) == sampledRows {
				break
			}
			skipped := len(sample) - 1
			for _, ok := all.next(); ok; _, ok = all.next() {
				skipped++
			}
			if skipped > 0 {
				l.stats.skip(inOtherTable, skipped)
			}
		}
		if err != nil {
			return err
		}
	}
	if l.stats.Valid+l.stats.Invalid == 0 {
		return missing
	}
	return nil
}

// splitHeader drops the titles above the header, if there is a header.
func (l *list) splitHeader(sample []record) (header record, data []record) {
	// A title may hold the site's address, so the data start below a header.
	headed := max(slices.IndexFunc(sample[:min(titleRows, len(sample))], func(r record) bool {
		return slices.ContainsFunc(r.cells, isPreferredHeading) && r.mayBeHeader()
	}), 0)
	if count(sample[:headed], record.hasURL) > 1 {
		headed = 0
	}
	first := len(sample)
	if i := slices.IndexFunc(sample[headed:], record.hasURL); i >= 0 {
		first = headed + i
	}
	best, bestScore := -1, 0
	for i, r := range sample[:first] {
		var score int
		switch {
		case l.Column != "" && !isDigits(l.Column) && columnNamed(r, l.Column) >= 0:
			score = 3000
		case r.hasURL():
			continue
		case slices.ContainsFunc(r.cells, isPreferredHeading):
			score = 2000
		case r.mayBeHeader():
			score = 1000
		default:
			continue
		}
		// A header is wider than a title, and stands above any bad row.
		if score += min(count(r.cells, func(cell string) bool { return cell != "" }), 999); score > bestScore {
			best, bestScore = i, score
		}
	}
	if best < 0 {
		return record{}, sample
	}
	return sample[best], sample[best+1:]
}

func (l *list) readTable(layout *layout, sample []record, rest *tables) error {
	l.note("%s", layout)
	l.stats.countsIn(layout.unit)
	switch urls, bare, _ := l.survey(sample, layout.url); {
	case isURLHeading(layout.header.cell(layout.url)):
		l.content = titledURLs
	case bare > urls && !l.Hosts:
		l.content = bareNames
	}
	for _, r := range sample {
		if err := l.addRecord(layout, r); err != nil {
			return err
		}
	}
	for r, ok := rest.next(); ok; r, ok = rest.next() {
		if err := l.addRecord(layout, r); err != nil {
			return err
		}
	}
	if layout.badWeights > 0 && !l.NeedsTraffic {
		l.note("traffic is not known in %s where it is not a number, first in row %d",
			plain.Count(layout.badWeights, "row"), layout.firstBadWeight)
	}
	return nil
}

func (l *list) addRecord(layout *layout, r record) error {
	text := r.cell(layout.url)
	switch {
	case layout.url >= len(r.cells) && layout.split && !isPlaceholder(r.cell(0)):
		return l.addInvalid(r.number, strings.Join(r.cells, " "), fmt.Errorf("the row ends before column %d", layout.url+1))
	case isBlank(text):
		l.stats.skip(withNoURL, 1)
		return nil
	case text == layout.header.cell(layout.url):
		return nil // files were joined, each with its header
	case layout.split && r.width() > layout.width:
		return l.addInvalid(r.number, text, fmt.Errorf("the row has %d cells and the table %d, so a separator may have split the URL: put it in quotes", r.width(), layout.width))
	}
	if host := r.cell(layout.host); host != "" && text[0] == '/' && l.Base.IsZero() {
		if site, err := weburl.ParseInput(host); err == nil {
			text = site.Origin() + text
		}
	}
	if l.Pairs {
		return l.addPair(r.number, text, r.cell(layout.expected))
	}
	traffic := layout.trafficOf(r)
	if traffic < 0 && layout.weight >= 0 && l.NeedsTraffic {
		return l.addInvalid(r.number, text, fmt.Errorf("its traffic, %.40q, is not a number", r.cell(layout.weight)))
	}
	return l.add(r.number, text, traffic)
}
