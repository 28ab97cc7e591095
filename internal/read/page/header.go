package page

import (
	"bytes"
	"net/http"
	"strings"
)

// firstValue is Header.Get for a key that is already canonical.
func firstValue(header http.Header, key string) string {
	if values := header[key]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// readHeader reads all but Location, whose meaning depends on the status.
func (s *Scanner) readHeader(header http.Header) {
	for _, line := range header["X-Robots-Tag"] {
		s.addDirective("", s.headerText(line))
	}
	for _, line := range header["Link"] {
		s.readLinkHeader(s.headerBytes(line))
	}
	if line := firstValue(header, "Refresh"); line != "" {
		s.addRefresh(s.headerBytes(line), FromHeader)
	}
}

func (s *Scanner) headerBytes(line string) []byte {
	start := len(s.values)
	s.values = append(s.values, strings.ToValidUTF8(line, "\ufffd")...)
	return trimSpace(s.values[start:])
}

func (s *Scanner) headerText(line string) []byte {
	folded, _ := appendFolded(nil, s.headerBytes(line))
	return clip(folded, maxFact)
}

// readLinkHeader reads `<url>; key="value", <url>; ...` (RFC 8288).
func (s *Scanner) readLinkHeader(rest []byte) {
	for {
		var ok bool
		if _, rest, ok = bytes.Cut(rest, []byte("<")); !ok {
			return
		}
		r := relation{flags: FromHeader}
		if r.ref, rest, ok = bytes.Cut(rest, []byte(">")); !ok {
			return
		}
		r.ref = trimSpace(r.ref)
		aboutAnother := false
		for rest = trimSpace(rest); len(rest) > 0 && rest[0] == ';'; rest = trimSpace(rest) {
			var key, value []byte
			key, value, rest = cutParameter(rest[1:])
			r.qualified = r.qualified || isQualifier(key)
			switch {
			case equalFold(key, "rel") && r.rel == nil:
				r.rel = clip(value, maxLinkText)
			case equalFold(key, "hreflang"):
				r.hreflang = clip(value, maxLinkText)
			case equalFold(key, "as"):
				r.as = value
			case equalFold(key, "anchor"):
				aboutAnother = len(value) > 0
			}
		}
		if !aboutAnother {
			s.addRelation(r)
		}
	}
}

func cutParameter(b []byte) (key, value, rest []byte) {
	key, rest = cutBeforeAny(b, "=;,")
	if key = trimSpace(key); len(rest) == 0 || rest[0] != '=' {
		return key, nil, rest
	}
	if rest = trimSpace(rest[1:]); len(rest) == 0 || rest[0] != '"' {
		value, rest = cutBeforeAny(rest, ";,")
		return key, trimSpace(value), rest
	}
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case '"':
			return key, rest[1:i], rest[i+1:]
		}
	}
	return key, rest[1:], nil
}

func cutBeforeAny(b []byte, chars string) (before, from []byte) {
	if i := bytes.IndexAny(b, chars); i >= 0 {
		return b[:i], b[i:]
	}
	return b, nil
}
