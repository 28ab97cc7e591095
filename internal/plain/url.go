package plain

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// URL returns a prepared URL as people read it, with the escapes of letters
// outside ASCII decoded. Preparing the result gives the same URL again.
func URL(s string) string {
	var b strings.Builder
	for {
		start := strings.IndexByte(s, '%')
		if start < 0 {
			if b.Len() == 0 {
				return s
			}
			return b.String() + s
		}
		end := start
		for end+3 <= len(s) && s[end] == '%' && strings.IndexByte("89ABCDEF", s[end+1]) >= 0 && strings.IndexByte("0123456789ABCDEF", s[end+2]) >= 0 {
			end += 3
		}
		end = max(end, start+1)
		text, err := url.PathUnescape(s[start:end])
		if err != nil || !utf8.ValidString(text) || strings.ContainsFunc(text, isUnseen) {
			text = s[start:end]
		}
		b.WriteString(s[:start])
		b.WriteString(text)
		s = s[end:]
	}
}

func isUnseen(r rune) bool { return !unicode.IsPrint(r) }
