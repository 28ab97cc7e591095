// Package rows writes typed rows as a text table, JSON Lines, CSV or xlsx.
// Whatever a cell holds, it stays text in a terminal and in a spreadsheet.
package rows

import (
	"io"
	"math"
	"strconv"
)

// Format names a way to write rows.
type Format string

// The formats that a Writer knows.
const (
	Text  Format = "text"
	JSONL Format = "jsonl"
	CSV   Format = "csv"
	XLSX  Format = "xlsx"
)

// Cell is one value. The zero Cell is null: not known, and shown as empty.
type Cell struct {
	text   string
	number float64
	kind   kind
}

type kind uint8

const (
	nullKind kind = iota
	stringKind
	numberKind
	boolKind
	objectKind // its text is JSON
)

// Null is the cell for a value that is not known.
func Null() Cell { return Cell{} }

// String is a text cell.
func String[S ~string](s S) Cell { return Cell{text: string(s), kind: stringKind} }

// Number is a numeric cell. Whole numbers are exact up to 2^53.
func Number[N ~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~float64](n N) Cell {
	if float64(n)-float64(n) != 0 {
		return Null() // no format can hold NaN or infinity
	}
	return Cell{number: float64(n), kind: numberKind}
}

// Bool is a true or false cell.
func Bool(b bool) Cell { return Cell{text: strconv.FormatBool(b), kind: boolKind} }

// Lists is a cell for a Nested column: an object that maps each name to its list.
func Lists(names []string, lists [][]string) Cell {
	buf := []byte{'{'}
	for i, name := range names {
		if i > 0 {
			buf = append(buf, ',')
		}
		buf = append(appendJSONString(buf, name), ":["...)
		for j, value := range lists[i] {
			if j > 0 {
				buf = append(buf, ',')
			}
			buf = appendJSONString(buf, value)
		}
		buf = append(buf, ']')
	}
	return Cell{text: string(append(buf, '}')), kind: objectKind}
}

// appendBare appends the cell with no quoting or escaping.
func (c Cell) appendBare(dst []byte) []byte {
	switch {
	case c.kind != numberKind:
		return append(dst, c.text...)
	case math.Abs(c.number) < 1<<53 && float64(int64(c.number)) == c.number:
		return strconv.AppendInt(dst, int64(c.number), 10)
	}
	return strconv.AppendFloat(dst, c.number, 'f', -1, 64)
}

// Column is one field of rows of type T.
type Column[T any] struct {
	Name  string
	Value func(*T) Cell
	// Detail leaves the column out of the text table, which must fit a screen.
	Detail bool
	// Right aligns the column of a text table to the right, as figures are.
	Right bool
	// Wrap is for prose: in a workbook the column is this many characters wide, and its text wraps.
	Wrap  int
	Shape Shape
}

// Shape keeps a column to some formats. The zero Shape is for all.
type Shape uint8

// A value with parts is one Nested column in JSON Lines, and a Flat one for each part in the other formats.
const (
	Nested Shape = iota + 1
	Flat
)

// encoder is one format. It may keep rows back until close.
type encoder interface {
	write(cells []Cell) error
	close() error
}

// Writer streams rows, with memory that does not grow with their number.
type Writer[T any] struct {
	values  []func(*T) Cell
	cells   []Cell
	encoder encoder
}

// heading is what an encoder knows of a column.
type heading struct {
	name  string
	right bool
	wrap  int
}

// NewWriter returns a Writer that does its own buffering. Call Close at the end.
func NewWriter[T any](out io.Writer, format Format, columns []Column[T]) *Writer[T] {
	w, headings := newWriter(format, columns)
	var names []string
	var right []bool
	for _, h := range headings {
		names, right = append(names, h.name), append(right, h.right)
	}
	switch format {
	case Text:
		w.encoder = newTable(out, names, right)
	case JSONL:
		w.encoder = newJSONL(out, names)
	case CSV:
		w.encoder = newCSV(out, names)
	case XLSX:
		w.encoder = &onlySheet{sheet{book: NewWorkbook(out), headings: headings}}
	default:
		panic("rows: unknown format " + format)
	}
	return w
}

// newWriter chooses the columns that a format shows, and leaves the encoder to be set.
func newWriter[T any](format Format, columns []Column[T]) (w *Writer[T], headings []heading) {
	w = &Writer[T]{}
	for _, c := range columns {
		if c.Detail && format == Text || c.Shape == Nested && format != JSONL || c.Shape == Flat && format == JSONL {
			continue
		}
		w.values, headings = append(w.values, c.Value), append(headings, heading{c.Name, c.Right, c.Wrap})
	}
	w.cells = make([]Cell, len(headings))
	return w, headings
}

// Write adds a row, which the caller may reuse afterwards.
func (w *Writer[T]) Write(row *T) error {
	for i, value := range w.values {
		w.cells[i] = value(row)
	}
	return w.encoder.write(w.cells)
}

// Close finishes the output. It does not close the underlying writer.
func (w *Writer[T]) Close() error { return w.encoder.close() }

// lineBuffer is a bufio.Writer that the encoders can append to directly.
type lineBuffer struct {
	out io.Writer
	buf []byte
}

func (b *lineBuffer) endLine(buf []byte) error {
	if b.buf = append(buf, '\n'); len(b.buf) < 64<<10 {
		return nil
	}
	return b.flush()
}

func (b *lineBuffer) flush() error {
	if len(b.buf) == 0 {
		return nil
	}
	_, err := b.out.Write(b.buf)
	b.buf = b.buf[:0]
	return err
}

func (b *lineBuffer) close() error { return b.flush() }

// isSimple reports whether s is printable ASCII with no double quote and
// neither of the bytes a and b. Nearly every cell is, so it tests eight bytes
// at a time.
func isSimple(s string, a, b byte) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	var found uint64
	for ; len(s) >= 8; s = s[8:] {
		w := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		// Each term sets the high bit of a byte that is, in turn: above ASCII,
		// DEL, a control, and equal to one of the three.
		found |= w | (w + ones) | (w - ' '*ones) | (w ^ '"'*ones - ones) |
			(w ^ uint64(a)*ones - ones) | (w ^ uint64(b)*ones - ones)
	}
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == a || c == b {
			return false
		}
	}
	return found&highs == 0
}
