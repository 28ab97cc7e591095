package rows

import (
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/crawlvet/crawlvet/internal/plain"
)

type csvFile struct{ lineBuffer }

func newCSV(out io.Writer, names []string) *csvFile {
	return &csvFile{lineBuffer{out: out, buf: []byte(strings.Join(names, ",") + "\n")}}
}

func (e *csvFile) write(cells []Cell) error {
	buf := e.buf
	for i := range cells {
		if i > 0 {
			buf = append(buf, ',')
		}
		if cell := &cells[i]; cell.kind == stringKind {
			buf = appendCSVString(buf, cell.text)
		} else {
			buf = cell.appendBare(buf)
		}
	}
	return e.endLine(buf)
}

// appendCSVString quotes for semicolons too, at which many spreadsheets split.
func appendCSVString(dst []byte, s string) []byte {
	if isFormula(s) {
		s = "'" + s
	}
	if isSimple(s, ',', ';') {
		return append(dst, s...)
	}
	dst = append(dst, '"')
	dst = append(dst, strings.ReplaceAll(plain.Lines(s), `"`, `""`)...)
	return append(dst, '"')
}

// isFormula reports whether a spreadsheet might run s.
func isFormula(s string) bool {
	if s == "" || '@' < s[0] && s[0] < utf8.RuneSelf {
		return false
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(s, unicode.IsSpace))
	return strings.ContainsRune("=+-@＝＋－＠", first)
}
