package page

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"golang.org/x/net/html"
)

func isSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f')
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func isDigit(c byte) bool { return c-'0' < 10 }

func trimSpace(b []byte) []byte {
	for len(b) > 0 && isSpace(b[0]) {
		b = b[1:]
	}
	for len(b) > 0 && isSpace(b[len(b)-1]) {
		b = b[:len(b)-1]
	}
	return b
}

// equalFold compares b with a word in lower case, ignoring ASCII case only.
func equalFold(b []byte, word string) bool {
	if len(b) != len(word) {
		return false
	}
	for i, c := range b {
		if c != word[i] && (c|0x20 != word[i] || !isLetter(c)) {
			return false
		}
	}
	return true
}

// hasWord reports whether a list such as rel's holds a word, given in lower case.
func hasWord(list []byte, word string) bool {
	start := 0
	for i := 0; i <= len(list); i++ {
		if i == len(list) || list[i] == ',' || isSpace(list[i]) {
			if equalFold(list[start:i], word) {
				return true
			}
			start = i + 1
		}
	}
	return false
}

// clip trims b and cuts it to at most limit bytes, between two characters.
func clip(b []byte, limit int) []byte {
	if b = trimSpace(b); len(b) <= limit {
		return b
	}
	for limit > 0 && !utf8.RuneStart(b[limit]) {
		limit--
	}
	return trimSpace(b[:limit])
}

// appendFolded appends text with each run of white space as one space.
func appendFolded(dst, text []byte) []byte {
	n := len(dst)
	afterSpace := n == 0 || dst[n-1] == ' '
	dst = slices.Grow(dst, len(text))[:n+len(text)]
	for _, c := range text {
		if c > ' ' {
			dst[n], afterSpace = c, false
			n++
		} else if !afterSpace {
			dst[n], afterSpace = ' ', true
			n++
		}
	}
	return dst[:n]
}

// appendUnescaped appends raw with its character references decoded.
func appendUnescaped(dst, raw []byte, inAttribute bool) []byte {
	for {
		i := bytes.IndexByte(raw, '&')
		if i < 0 {
			return append(dst, raw...)
		}
		dst, raw = append(dst, raw[:i]...), raw[i:]
		n := 1
		if n < len(raw) && raw[n] == '#' {
			n++
		}
		for n < len(raw) && (isLetter(raw[n]) || isDigit(raw[n])) {
			n++
		}
		if n < len(raw) && raw[n] == ';' {
			n++
		} else if inAttribute && n < len(raw) && raw[n] == '=' && raw[1] != '#' {
			dst, raw = append(dst, raw[:n]...), raw[n:] // ?a=1&copy=2
			continue
		}
		dst, raw = appendReference(dst, raw[:n], inAttribute), raw[n:]
	}
}

func appendReference(dst, reference []byte, inAttribute bool) []byte {
	switch string(reference) {
	case "&":
		return append(dst, '&')
	case "&amp;":
		return append(dst, '&')
	case "&lt;":
		return append(dst, '<')
	case "&gt;":
		return append(dst, '>')
	case "&quot;":
		return append(dst, '"')
	case "&#39;":
		return append(dst, '\'')
	case "&nbsp;":
		return append(dst, "\u00a0"...)
	}
	decoded := html.UnescapeString(string(reference))
	onlyPrefix := len(decoded) > 1 && decoded[len(decoded)-1] == reference[len(reference)-1]
	if inAttribute && onlyPrefix && reference[1] != '#' {
		return append(dst, reference...) // &region is not ®ion
	}
	return append(dst, decoded...)
}
