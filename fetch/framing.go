package fetch

import (
	"strings"

	"github.com/crawlvet/crawlvet/internal/wire"
)

// framing follows a body to its end, jumping over the data. It gives the lines
// between chunks the CR that net/http requires and Chromium does not, and drops
// what follows the end, which net/http would log or take for the next answer.
// The zero value is for a body that ends with its connection, and changes nothing.
type framing struct {
	data uint64   // bytes of the body or chunk still to come
	next bodyPart // what follows those

	// Of the current line so far:
	size                  uint64
	pastSize, hasText, cr bool
	inPadding             bool // white space after the size
}

type bodyPart uint8

const (
	unframed bodyPart = iota
	sizeLine
	endOfDataLine
	trailerLine
	pastTheEnd
)

// repair returns the next bytes of the body as they should be. With no defect, that is b,
// whose lines it may change in place.
func (f *framing) repair(b []byte) (repaired []byte, found wire.Defects) {
	copied := 0
	for i := 0; f.next != unframed; i++ {
		skipped := min(f.data, uint64(len(b)-i))
		if f.data, i = f.data-skipped, i+int(skipped); i == len(b) {
			break
		}
		if f.next == pastTheEnd {
			return append(repaired, b[copied:i]...), found | wire.BytesPastTheEnd
		}
		if b[i] != '\n' {
			b[i] = f.add(b[i])
			continue
		}
		if !f.cr {
			repaired, copied, found = append(append(repaired, b[copied:i]...), '\r'), i, wire.BadChunkLine
		}
		*f = f.afterLine()
	}
	if found == 0 {
		return b, 0
	}
	return append(repaired, b[copied:]...), found
}

// add takes in a byte of a line, and returns the one that net/http is to see. HTTP allows
// white space between a size and its ";", and net/http does not, so the extension starts early.
func (f *framing) add(c byte) (shown byte) {
	switch shown = c; {
	case (c == ' ' || c == '\t') && f.next == sizeLine && (!f.pastSize || f.inPadding):
		shown, f.inPadding = ';', true
	case f.inPadding && c != ';':
		shown, f.inPadding = '\r', false // anywhere but at the end, it has "3 f0" refused
	default:
		f.inPadding = false
	}
	digit := strings.IndexByte("0123456789abcdef", c|0x20)
	if f.pastSize = f.pastSize || digit < 0 || c < '0'; !f.pastSize {
		f.size = f.size<<4 | uint64(digit) // net/http refuses one that overflows
	}
	f.cr = c == '\r'
	f.hasText = f.hasText || !f.cr
	return shown
}

func (f *framing) afterLine() framing {
	switch {
	case f.next == endOfDataLine:
		return framing{next: sizeLine}
	case f.next == sizeLine && f.size > 0:
		return framing{next: endOfDataLine, data: f.size}
	case f.next == sizeLine || f.hasText:
		return framing{next: trailerLine}
	}
	return framing{next: pastTheEnd}
}
