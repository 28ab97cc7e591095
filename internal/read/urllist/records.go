package urllist

import (
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/textfile"
)

// record is one row of a table, with its cells trimmed.
type record struct {
	number int
	cells  []string
}

// records yields rows, whose cells last until the next call.
type records func() (record, bool)

// splitter reads separated values. encoding/csv either stops at a stray quote
// or lets it swallow the rows below; here it is an ordinary character.
type splitter struct {
	lines     *textfile.Lines
	separator byte
	cells     []string
	// Of the last row that had a URL. A width of 0 means that there was none.
	width, urlColumn int
}

func (s *splitter) next() (record, bool) {
	first, ok := s.lines.Next()
	s.cells = s.cells[:0]
	for rest, more := first.Text, ok; more; {
		var cell string
		cell, rest, more = s.cut(rest)
		s.cells = append(s.cells, textfile.Trim(cell))
	}
	if len(s.cells) < s.width && s.separator == '\t' && strings.Count(first.Text, "\t")+1 == s.width {
		s.cells = s.appendUnquoted(s.cells[:0], first.Text) // two stray quotes had joined cells
	}
	if len(s.cells) != s.width {
		s.learnShape(s.cells)
	}
	return record{first.Number, s.cells}, ok
}

func (s *splitter) appendUnquoted(cells []string, text string) []string {
	for cell := range strings.SplitSeq(text, string(s.separator)) {
		cells = append(cells, unquote(cell))
	}
	return cells
}

func (s *splitter) learnShape(cells []string) {
	if column := slices.IndexFunc(cells, isURLCell); column >= 0 {
		s.width, s.urlColumn = len(cells), column
	}
}

// swallowsRow reports whether the next line of a quoted cell is a row of its own, so that
// the quote was a stray one, as in a title that was cut short. opening is the cell's first line.
func (s *splitter) swallowsRow(opening, next string) bool {
	first, r := record{cells: s.appendUnquoted(slices.Clone(s.cells), opening)}, record{cells: s.appendUnquoted(nil, next)}
	if s.width == 0 {
		s.learnShape(first.cells)
	}
	inside, closes := next, closingQuote(next) >= 0
	if closes {
		inside = next[:closingQuote(next)]
	}
	switch url := first.cell(s.urlColumn); {
	case len(r.cells) < 2:
		return false
	case s.separator == '\t' && strings.Contains(opening+inside, "\t") && (r.hasURL() || len(r.cells) == s.width):
		return true // text holds commas, but seldom tabs
	case s.width == 0:
		return !closes && r.hasURL()
	case closes && !isURLCell(url) && (!isBlank(url) || len(first.cells) != s.width):
		return false // the two lines are one row between them
	}
	return 2*len(r.cells) > s.width && isURLCell(r.cell(s.urlColumn))
}

func (s *splitter) cut(text string) (cell, rest string, more bool) {
	if inner, quoted := strings.CutPrefix(strings.TrimLeft(text, " "), `"`); quoted {
		if cell, rest, ok := s.cutQuoted(inner); ok {
			return cell, rest[min(1, len(rest)):], rest != ""
		}
	}
	if i := strings.IndexByte(text, s.separator); i >= 0 {
		return text[:i], text[i+1:], true
	}
	return text, "", false
}

// judgedLines is how many lines of a quoted cell are tried as rows, which keeps the time linear.
const judgedLines = 20

// cutQuoted reads on to the closing quote, over as many lines as it takes.
func (s *splitter) cutQuoted(text string) (cell, rest string, ok bool) {
	var taken []textfile.Line
	var parts []string
	opening := text
	for size := 0; size < textfile.MaxLine; size += len(text) + 64 {
		if end := closingQuote(text); end >= 0 {
			if rest = strings.TrimLeft(text[end+1:], " "); rest != "" && rest[0] != s.separator {
				break
			}
			if cell = text[:end]; parts != nil {
				cell = strings.Join(append(parts, cell), "\n")
			}
			return strings.ReplaceAll(cell, `""`, `"`), rest, true
		}
		next, more := s.lines.Next()
		if !more {
			break
		}
		taken, parts, text = append(taken, next), append(parts, text), next.Text
		if strings.IndexByte(text, s.separator) >= 0 && len(taken) <= judgedLines && s.swallowsRow(opening, text) {
			break
		}
	}
	s.lines.Unread(taken)
	return "", "", false
}

func closingQuote(text string) int {
	for at := 0; ; at += 2 {
		i := strings.IndexByte(text[at:], '"')
		if i < 0 {
			return -1
		}
		if at += i; !strings.HasPrefix(text[at:], `""`) {
			return at
		}
	}
}

func splitSample(sample []textfile.Line, separator byte) []record {
	s := splitter{lines: textfile.NewLines(nil), separator: separator}
	s.lines.Unread(sample)
	var all []record
	for r, ok := s.next(); ok; r, ok = s.next() {
		all = append(all, r.clone())
	}
	return all
}

func (r record) clone() record { return record{r.number, slices.Clone(r.cells)} }

func (r record) cell(i int) string {
	if i < 0 || i >= len(r.cells) {
		return ""
	}
	return r.cells[i]
}

// width leaves out empty cells at the end.
func (r record) width() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

func (r record) hasURL() bool { return slices.ContainsFunc(r.cells, isURLCell) }

func isURLCell(cell string) bool { return shapeOf(cell, false) != notURL }

func (r record) namesURLColumn() bool { return slices.ContainsFunc(r.cells, isURLHeading) }

// startsComment also takes the fence of a list that was copied from Markdown.
func startsComment(text string) bool {
	return strings.HasPrefix(text, "#") || strings.HasPrefix(text, "```")
}

// isComment allows for a first column named "#" and for a keyword like "#tag".
func (r record) isComment() bool {
	if !startsComment(r.cell(0)) {
		return false
	}
	rest := record{cells: r.cells[1:]}
	return rest.width() == 0 || r.cells[0] != "#" && !rest.hasURL() && !slices.ContainsFunc(rest.cells, isPreferredHeading)
}

// mayBeHeader is true of a row of words, with no URL and no number.
func (r record) mayBeHeader() bool {
	words := 0
	for _, cell := range r.cells {
		if _, isNumber := parseNumber(cell, '.'); isNumber {
			return r.namesURLColumn() && !r.hasURL()
		}
		if cell != "" {
			words++
		}
	}
	return (words >= 2 || r.namesURLColumn()) && !r.hasURL()
}
