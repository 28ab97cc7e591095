package weburl

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// ResolveIn is Resolve for a page in the encoding enc; nil means UTF-8. As in
// a browser, the path is sent in UTF-8 and the query in the page's encoding.
// ref itself is UTF-8 text.
func (u URL) ResolveIn(ref string, enc encoding.Encoding) (URL, error) {
	if enc == nil {
		return u.Resolve(ref)
	}
	queryAt := strings.IndexByte(ref, '?')
	if queryAt < 0 || !strings.ContainsFunc(ref[queryAt:], func(r rune) bool { return r >= utf8.RuneSelf }) {
		return u.Resolve(ref)
	}
	encoder := enc.NewEncoder()
	if ascii, _ := encoder.String("a"); ascii != "a" {
		return u.Resolve(ref) // UTF-16 pages send UTF-8
	}
	out := []byte(ref[:queryAt])
	for _, r := range ref[queryAt:] {
		if r < utf8.RuneSelf {
			out = append(out, byte(r))
			continue
		}
		encoded, err := encoder.String(string(r))
		if err != nil || strings.HasPrefix(encoded, "&#") {
			out = fmt.Appendf(out, "%%26%%23%d%%3B", r)
			continue
		}
		for _, c := range []byte(encoded) {
			if needsEscape(c, true) {
				out = appendEscape(out, c)
			} else {
				out = append(out, c)
			}
		}
	}
	return u.Resolve(string(out))
}
