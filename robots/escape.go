package robots

import "strings"

// literalStar stands for an asterisk that is not a wildcard, in the RFC
// dialect's canonical form. That form holds no other control character.
const literalStar = '\x01'

const upperHex = "0123456789ABCDEF"

// Classes of a byte, as bits.
const (
	changesForRFC    = 1 << RFC    // text that holds it may not be canonical
	changesForGoogle = 1 << Google // likewise
	changesInTarget  = 4 << RFC    // the same for the RFC dialect, in a target only
	encodedForRFC    = 8           // a URL cannot hold it raw
	decodedForRFC    = 16          // its escape means the byte itself
)

// reservedAlike are the reserved characters (RFC 3986, section 2.2) that equal
// their escapes anywhere in a target. "/" and "?" do so only within the query,
// and "*" is written as literalStar.
const reservedAlike = ":[]@!$&'()+,;="

func isUnreserved(c byte) bool { return isLetter(c) || isDigit(c) || strings.IndexByte("-._~", c) >= 0 }

var byteClasses = func() (classes [256]uint8) {
	for i := range classes {
		switch c := byte(i); {
		case c >= 0x80:
			classes[c] = changesForRFC | changesForGoogle | encodedForRFC
		case c == '%' || c == '#':
			classes[c] = changesForRFC | changesForGoogle
		case c <= ' ' || c == 0x7F || strings.IndexByte("\"<>\\^`{|}", c) >= 0:
			classes[c] = changesForRFC | encodedForRFC
		case c == '*':
			classes[c] = changesInTarget
		case isUnreserved(c) || strings.IndexByte(reservedAlike, c) >= 0:
			classes[c] = decodedForRFC
		}
	}
	return classes
}()

// classesIn is the union of the classes of s's bytes.
func classesIn(s string) (classes uint8) {
	for ; len(s) >= 8; s = s[8:] {
		classes |= byteClasses[s[0]] | byteClasses[s[1]] | byteClasses[s[2]] | byteClasses[s[3]] |
			byteClasses[s[4]] | byteClasses[s[5]] | byteClasses[s[6]] | byteClasses[s[7]]
	}
	for i := range len(s) {
		classes |= byteClasses[s[i]]
	}
	return classes
}

// isCanonicalTarget is a quick test that appendTarget would change nothing.
func (d Dialect) isCanonicalTarget(target string) bool {
	changes := uint8(changesForGoogle)
	if d == RFC {
		changes = changesForRFC | changesInTarget
	}
	return target != "" && target[0] == '/' && classesIn(target)&changes == 0
}

// appendTarget appends the form of target that patterns are compared with.
func (d Dialect) appendTarget(dst []byte, target string) []byte {
	target, _, _ = strings.Cut(target, "#")
	if !strings.HasPrefix(target, "/") {
		target = withoutOrigin(target)
	}
	if !strings.HasPrefix(target, "/") {
		dst = append(dst, '/')
	}
	return d.appendCanonical(dst, target, literalStar)
}

// withoutOrigin keeps a caller who passes a whole URL from being told that
// everything is allowed.
func withoutOrigin(url string) string {
	scheme, rest, ok := strings.Cut(url, "://")
	if !ok || strings.ContainsAny(scheme, "/?") {
		return url
	}
	if i := strings.IndexAny(rest, "/?"); i >= 0 {
		return rest[i:]
	}
	return ""
}

// appendCanonical appends s with its escapes in the one form that the dialect
// compares. In the RFC dialect a raw asterisk is written as star.
func (d Dialect) appendCanonical(dst []byte, s string, star byte) []byte {
	inQuery := false
	for i := 0; i < len(s); i++ {
		c := s[i]
		switch {
		case isEscape(s, i):
			c = unescape(s[i:])
			i += 2
			switch {
			case d == RFC && c == '*':
				dst = append(dst, literalStar)
			case d == RFC && (byteClasses[c]&decodedForRFC != 0 || inQuery && (c == '/' || c == '?')):
				dst = append(dst, c)
			default:
				dst = appendEscape(dst, c)
			}
		case c >= 0x80 || d == RFC && byteClasses[c]&encodedForRFC != 0:
			dst = appendEscape(dst, c)
		case d == RFC && c == '*':
			dst = append(dst, star)
		case d == RFC && c == '%' && decodesToHexPair(s[i+1:]):
			dst = appendEscape(dst, c) // or "%%341" would become a new escape
		default:
			inQuery = inQuery || c == '?'
			dst = append(dst, c)
		}
	}
	return dst
}

func isEscape(s string, i int) bool {
	return s[i] == '%' && i+2 < len(s) && isHex(s[i+1]) && isHex(s[i+2])
}

// decodesToHexPair reports whether s starts with two hex digits, raw or escaped.
func decodesToHexPair(s string) bool {
	for range 2 {
		switch {
		case s != "" && isHex(s[0]):
			s = s[1:]
		case s != "" && isEscape(s, 0) && isHex(unescape(s)):
			s = s[len("%00"):]
		default:
			return false
		}
	}
	return true
}

func appendEscape(dst []byte, c byte) []byte {
	return append(dst, '%', upperHex[c>>4], upperHex[c&15])
}

// unescape decodes the escape that s starts with.
func unescape(s string) byte { return unhex(s[1])<<4 | unhex(s[2]) }

func unhex(c byte) byte {
	if isDigit(c) {
		return c - '0'
	}
	return c | 0x20 - 'a' + 10
}
