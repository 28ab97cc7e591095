package rows

import (
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/crawlvet/crawlvet/internal/plain"
)

const (
	// measuredRows set the widths. text/tabwriter would hold every row.
	measuredRows = 1000
	// widestColumn keeps one long value from padding every row. It is never cut.
	widestColumn = 72
	columnGap    = 2
)

// table prints nothing, not even its header, when there are no rows.
type table struct {
	lineBuffer
	widths  []int
	right   []bool
	held    [][]string // the header and the first rows; nil once printed
	scratch []string
}

func newTable(out io.Writer, names []string, right []bool) *table {
	t := &table{lineBuffer: lineBuffer{out: out}, right: right, widths: make([]int, len(names))}
	for _, name := range names {
		t.scratch = append(t.scratch, strings.ToUpper(name))
	}
	t.hold()
	return t
}

func (t *table) write(cells []Cell) error {
	for i, cell := range cells {
		switch {
		case cell.kind == numberKind:
			t.scratch[i] = string(cell.appendBare(nil))
		case isSimple(cell.text, 0, 0):
			t.scratch[i] = cell.text
		default:
			t.scratch[i] = plain.Text(cell.text)
		}
	}
	if t.held == nil {
		return t.print(t.scratch)
	}
	if t.hold(); len(t.held) > measuredRows {
		return t.flush()
	}
	return nil
}

func (t *table) hold() {
	for i, text := range t.scratch {
		t.widths[i] = max(t.widths[i], min(displayWidth(text), widestColumn))
	}
	t.held = append(t.held, t.scratch)
	t.scratch = make([]string, len(t.widths))
}

func (t *table) print(texts []string) error {
	buf, padding := t.buf, 0
	for i, text := range texts {
		spare := max(t.widths[i]-displayWidth(text), 0)
		if t.right[i] {
			padding, spare = padding+spare, 0
		}
		if text != "" {
			for ; padding > 0; padding-- {
				buf = append(buf, ' ')
			}
			buf = append(buf, text...)
		}
		padding += spare + columnGap
	}
	return t.endLine(buf)
}

func (t *table) flush() error {
	if len(t.held) > 1 {
		for _, texts := range t.held {
			if err := t.print(texts); err != nil {
				return err
			}
		}
		t.held = nil
	}
	return t.lineBuffer.flush()
}

func (t *table) close() error { return t.flush() }

func displayWidth(s string) int {
	if isSimple(s, 0, 0) {
		return len(s)
	}
	return runewidth.StringWidth(s)
}
