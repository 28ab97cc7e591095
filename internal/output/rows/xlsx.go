package rows

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/crawlvet/crawlvet/internal/plain"
)

// Excel's limits.
const (
	sheetRows = 1 << 20
	cellChars = 1<<15 - 1
	rowPoints = 409
)

const linePoints = 15

// sheet goes on to another when it is full. Text is stored as text, so no cell is a formula.
type sheet struct {
	lineBuffer
	book     *Workbook
	name     string
	headings []heading
	row      int // the last that was written; 0 before the start
}

func (s *sheet) write(cells []Cell) error {
	if s.row == 0 || s.row == sheetRows {
		if err := s.start(cells); err != nil {
			return err
		}
	}
	s.row++
	buf := strconv.AppendInt(append(s.buf, `<row r="`...), int64(s.row), 10)
	style := ""
	if lines := s.lines(cells); lines > 1 { // not every program fits a row to its text
		style = wrappedStyle
		buf = strconv.AppendInt(append(buf, `" ht="`...), int64(min(lines*linePoints, rowPoints)), 10)
	}
	buf = append(buf, `">`...)
	for i := range cells {
		switch cell := &cells[i]; {
		case cell.kind == numberKind:
			buf = append(cell.appendBare(append(append(append(buf, `<c`...), style...), `><v>`...)), `</v></c>`...)
		case cell.kind == boolKind && cell.text == "true":
			buf = append(buf, `<c t="b"><v>1</v></c>`...)
		case cell.kind == boolKind:
			buf = append(buf, `<c t="b"><v>0</v></c>`...)
		case cell.text == "":
			buf = append(buf, `<c/>`...)
		default:
			buf = appendTextCell(buf, cell.text, style)
		}
	}
	return s.endLine(append(buf, `</row>`...))
}

// lines estimates how many a row's wrapped text takes. A tenth of a line is lost where it breaks.
func (s *sheet) lines(cells []Cell) (most int) {
	for i := range s.headings {
		if width := s.headings[i].wrap; width > 0 {
			most = max(most, 1+utf8.RuneCountInString(cells[i].text)*10/(width*9))
		}
	}
	return most
}

var (
	xmlEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\ufffe", "\ufffd", "\uffff", "\ufffd")
	// excelEscape is text that Excel would read as the code of a character.
	excelEscape = regexp.MustCompile(`_(x[0-9A-Fa-f]{4})`)
)

func appendTextCell(buf []byte, text, style string) []byte {
	buf = append(append(append(buf, `<c t="inlineStr"`...), style...), `><is><t`...)
	if !isSimple(text, '&', '<') || len(text) > cellChars || strings.IndexByte(text, '>') >= 0 {
		text = xmlEscapes.Replace(fitted(plain.Lines(text)))
	}
	if strings.Contains(text, "_x") {
		text = excelEscape.ReplaceAllString(text, "_x005F_$1")
	}
	if text[0] <= ' ' || text[len(text)-1] <= ' ' {
		buf = append(buf, ` xml:space="preserve"`...)
	}
	return append(append(append(buf, '>'), text...), `</t></is></c>`...)
}

// fitted cuts and marks a text that is too long for a cell.
func fitted(text string) string {
	if len(text) <= cellChars {
		return text
	}
	units := utf16.Encode([]rune(text)) // which is how Excel counts
	if len(units) <= cellChars {
		return text
	}
	mark := " [cut from " + plain.Count(utf8.RuneCountInString(text), "character") + "]"
	return string(utf16.Decode(units[:cellChars-len(mark)])) + mark
}

// start writes a bold, frozen header, in columns sized for the first row.
func (s *sheet) start(first []Cell) (err error) {
	if s.row > 0 {
		if err := s.close(); err != nil {
			return err
		}
	}
	if s.out, err = s.book.addSheet(s.name); err != nil {
		return err
	}
	buf := append(s.buf, xmlHeader+`<worksheet xmlns="`+spreadsheetML+`"><sheetViews><sheetView workbookViewId="0">`+
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>`...)
	for i, h := range s.headings {
		width := cmp.Or(h.wrap, min(max(len(h.name)+4, 2*len(first[i].text)), widestColumn))
		buf = fmt.Appendf(buf, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width)
	}
	buf = append(buf, `</cols><sheetData><row r="1">`...)
	for _, h := range s.headings {
		buf = appendTextCell(buf, h.name, headingStyle)
	}
	s.row = 1
	return s.endLine(append(buf, `</row>`...))
}

func (s *sheet) close() error {
	if s.row == 0 {
		if err := s.start(make([]Cell, len(s.headings))); err != nil {
			return err
		}
	}
	s.buf = append(s.buf, `</sheetData></worksheet>`...)
	return s.flush()
}

// onlySheet is a sheet that is its workbook's only table.
type onlySheet struct{ sheet }

func (s *onlySheet) close() error { return cmp.Or(s.sheet.close(), s.book.Close()) }
