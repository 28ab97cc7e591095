package page

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
)

// IsHTML reports whether a Content-Type header names HTML or XHTML.
func IsHTML(contentType string) bool {
	if i := strings.IndexAny(contentType, ";,"); i >= 0 {
		contentType = contentType[:i]
	}
	contentType = strings.TrimSpace(contentType)
	return strings.EqualFold(contentType, "text/html") || strings.EqualFold(contentType, "application/xhtml+xml")
}

// decode returns the body as valid UTF-8, and the encoding of its links' queries.
func decode(body []byte, contentType string) ([]byte, encoding.Encoding) {
	enc, name, _ := charset.DetermineEncoding(body, contentType)
	// The bare charmap is the library's guess when the first kilobyte declares nothing.
	if name == "utf-8" || enc == charmap.Windows1252 && utf8.Valid(withoutCutRune(body)) {
		if !utf8.Valid(body) {
			body = bytes.ToValidUTF8(body, []byte("\ufffd"))
		}
		enc = nil
	} else {
		body, _ = enc.NewDecoder().Bytes(body) // decoders replace what they cannot read
	}
	if strings.HasPrefix(name, "utf-16") || name == "replacement" {
		enc = nil
	}
	return bytes.TrimPrefix(body, []byte("\ufeff")), enc
}

// withoutCutRune drops the part of a character that a limit on size left behind.
func withoutCutRune(b []byte) []byte {
	for i := max(0, len(b)-utf8.UTFMax+1); i < len(b); i++ {
		if !utf8.FullRune(b[i:]) {
			return b[:i]
		}
	}
	return b
}
