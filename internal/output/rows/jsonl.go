package rows

import (
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

// jsonl does not use encoding/json, whose reflection costs several times what
// a verdict does.
type jsonl struct {
	lineBuffer
	keys []string // each with the punctuation around it
	// simple is each column's last text that needed no escapes. Most repeat it.
	simple []string
}

func newJSONL(out io.Writer, names []string) *jsonl {
	e := &jsonl{lineBuffer: lineBuffer{out: out}, simple: make([]string, len(names))}
	before := "{"
	for _, name := range names {
		e.keys = append(e.keys, string(appendJSONString([]byte(before), name))+":")
		before = ","
	}
	return e
}

func (e *jsonl) write(cells []Cell) error {
	buf := e.buf
	for i := range cells {
		buf = append(buf, e.keys[i]...)
		switch cell := &cells[i]; cell.kind {
		case stringKind:
			if cell.text != e.simple[i] {
				if !isSimple(cell.text, '\\', '\\') {
					buf = appendJSONString(buf, cell.text)
					continue
				}
				e.simple[i] = cell.text
			}
			buf = append(append(append(buf, '"'), cell.text...), '"')
		case nullKind:
			buf = append(buf, "null"...)
		default:
			buf = cell.appendBare(buf)
		}
	}
	return e.endLine(append(buf, '}'))
}

func appendJSONString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case ' ' <= r && r <= '~':
			dst = append(dst, byte(r))
		case unicode.IsControl(r), r < 0x3000 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}
