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
	return hasMediaType(contentType, "text/html") || hasMediaType(contentType, xhtmlType)
}

const xhtmlType = "application/xhtml+xml"

func hasMediaType(contentType, mediaType string) bool {
	if i := strings.IndexAny(contentType, ";,"); i >= 0 {
		contentType = contentType[:i]
	}
	return strings.EqualFold(strings.TrimSpace(contentType), mediaType)
}

// decode returns the body as valid UTF-8, and the encoding of its links' queries.
func (s *Scanner) decode(body []byte, contentType string) ([]byte, encoding.Encoding) {
	enc, name := s.declared.determine(body, contentType)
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

// declaration remembers a page's opening, up to the tag that gave its encoding.
// A site's pages mostly open alike, and asking anew took a tenth of a scan.
type declaration struct {
	contentType, opening string
	encoding             encoding.Encoding
	name                 string
}

func (d *declaration) determine(body []byte, contentType string) (encoding.Encoding, string) {
	if n := len(d.opening); n > 0 && n <= len(body) && d.opening == string(body[:n]) && d.contentType == contentType {
		return d.encoding, d.name
	}
	if at := bytes.Index(body[:min(len(body), 1024)], []byte("charset")); at >= 0 {
		opening := body[:min(indexFrom(body, at, '>')+1, len(body), 1024)]
		if enc, name, _ := charset.DetermineEncoding(opening, contentType); enc != charmap.Windows1252 && enc != encoding.Nop {
			*d = declaration{contentType, string(opening), enc, name}
			return enc, name
		}
	}
	enc, name, _ := charset.DetermineEncoding(body, contentType)
	return enc, name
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
