package rows

import (
	"errors"
	"io"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/crawlvet/crawlvet/internal/plain"
)

// workbook goes on to another sheet when one is full. Text is stored as text,
// so no cell is a formula.
type workbook struct {
	out    io.Writer
	names  []string
	file   *excelize.File
	sheet  *excelize.StreamWriter
	sheets int
	row    int
	values []any
}

func (w *workbook) write(cells []Cell) error {
	if w.sheet == nil || w.row == excelize.TotalRows {
		if err := w.startSheet(cells); err != nil {
			return err
		}
	}
	for i, cell := range cells {
		switch {
		case cell.kind == numberKind:
			w.values[i] = cell.number
		case cell.kind == boolKind:
			w.values[i] = cell.text == "true"
		case cell.text == "":
			w.values[i] = nil
		default:
			w.values[i] = fitted(cell.text)
		}
	}
	w.row++
	return w.sheet.SetRow("A"+strconv.Itoa(w.row), w.values)
}

// fitted escapes the characters that XML cannot hold, and marks a text that is too long for a cell.
func fitted(text string) string {
	if !isSimple(text, '"', '"') {
		text = plain.Lines(text)
	}
	if len(text) <= excelize.TotalCellChars {
		return text
	}
	units := utf16.Encode([]rune(text)) // which is how Excel counts
	if len(units) <= excelize.TotalCellChars {
		return text
	}
	mark := " [cut from " + plain.Count(utf8.RuneCountInString(text), "character") + "]"
	return string(utf16.Decode(units[:excelize.TotalCellChars-len(mark)])) + mark
}

// startSheet writes a bold, frozen header, in columns sized for the first row.
func (w *workbook) startSheet(first []Cell) error {
	if w.file == nil {
		w.file, w.values = excelize.NewFile(), make([]any, len(w.names))
	} else if err := w.sheet.Flush(); err != nil {
		return err
	}
	w.sheets++
	name := "Sheet" + strconv.Itoa(w.sheets)
	if _, err := w.file.NewSheet(name); err != nil {
		return err
	}
	bold, err := w.file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return err
	}
	if w.sheet, err = w.file.NewStreamWriter(name); err != nil {
		return err
	}
	for i, name := range w.names {
		w.values[i] = excelize.Cell{StyleID: bold, Value: name}
		width := min(max(len(name)+4, 2*len(first[i].text)), widestColumn)
		err = errors.Join(err, w.sheet.SetColWidth(i+1, i+1, float64(width)))
	}
	w.row = 1
	return errors.Join(err,
		w.sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}),
		w.sheet.SetRow("A1", w.values))
}

func (w *workbook) close() error {
	if w.sheet == nil {
		if err := w.startSheet(make([]Cell, len(w.names))); err != nil {
			return err
		}
	}
	return errors.Join(w.sheet.Flush(), w.file.Write(w.out), w.file.Close())
}
