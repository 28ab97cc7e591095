package sitemap

import (
	"bufio"
	"encoding/xml"
	"io"
	"strings"

	"golang.org/x/net/html/charset"
)

// tokens is an XML tokenizer that can go on after a syntax error, which ends an
// xml.Decoder for good. It never resolves an entity that the file declares.
type tokens struct {
	in       *bufio.Reader
	decoder  *xml.Decoder
	line     int
	taken    int64 // bytes given to decoder
	tokenAt  int64
	last     byte
	failed   error  // why no more bytes can be had: io.EOF at the end
	encoding string // as declared, unless that is UTF-8
}

func newTokens(in *bufio.Reader) *tokens {
	t := &tokens{in: in, line: 1}
	t.restart()
	return t
}

func (t *tokens) next() (xml.Token, error) {
	t.tokenAt = t.taken
	return t.decoder.RawToken()
}

// currentLine allows for the byte that the decoder may have read ahead.
func (t *tokens) currentLine() int {
	if t.last == '\n' {
		return t.line - 1
	}
	return t.line
}

// restart carries on from where the decoder gave up.
func (t *tokens) restart() {
	if t.decoder != nil && t.last == '<' && t.taken > t.tokenAt+1 {
		_ = t.in.UnreadByte()
	}
	t.decoder, t.taken = xml.NewDecoder(t), 0
	t.decoder.CharsetReader = t.switchEncoding
}

func (t *tokens) switchEncoding(label string, _ io.Reader) (io.Reader, error) {
	if t.encoding != "" {
		return t, nil
	}
	t.encoding = label
	// A declaration that could be read is not in UTF-16, or no longer.
	if enc, name := charset.Lookup(label); enc != nil && !strings.HasPrefix(name, "utf-") {
		t.in = bufio.NewReader(enc.NewDecoder().Reader(t.in))
	}
	return t, nil
}

// ReadByte keeps the decoder from buffering, so that restart loses nothing.
func (t *tokens) ReadByte() (byte, error) {
	if t.taken-t.tokenAt > maxToken {
		t.failed = errTokenTooBig
	}
	if t.failed != nil {
		return 0, t.failed
	}
	t.last, t.failed = t.in.ReadByte()
	t.taken++
	if t.last == '\n' {
		t.line++
	}
	return t.last, t.failed
}

func (t *tokens) Read(buf []byte) (n int, err error) {
	if buf[0], err = t.ReadByte(); err != nil {
		return 0, err
	}
	return 1, nil
}
