package scope

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/crawlvet/crawlvet/weburl"
)

// The limits past which a URL is taken for part of an endless space.
const (
	maxURLBytes    = 8000 // what RFC 9110 asks servers to accept
	maxSegments    = 30
	maxRepeats     = 2
	maxParams      = 40
	maxYearsAhead  = 10
	firstTrueYear  = 1900
	MaxDepth       = 5000 // links followed in a row
	MaxRedirects   = 20   // twice what Googlebot follows
	MaxQueryCopies = 500  // URLs of one path that differ in the query and show the same content
)

// Trap says why a URL, by its shape alone, looks endless, or returns "".
func Trap(u weburl.URL) string {
	switch {
	case len(u.String()) > maxURLBytes:
		return "the URL is longer than 8,000 bytes"
	case strings.Count(u.Path(), "/") > maxSegments:
		return "the path has more than 30 segments"
	case repeats(u.Path(), "/") > maxRepeats:
		return "the path repeats its own segments"
	case strings.Count(u.Query(), "&") >= maxParams:
		return "the query has more than 40 parameters"
	case repeats(u.Query(), "&") > maxRepeats:
		return "the query repeats its own parameters"
	}
	return ""
}

// repeats counts the parts that stand earlier in s too. Short numbers do not
// count: /2020/01/01/01/ is a date.
func repeats(s, separator string) int {
	seen, n := make([]string, 0, maxParams), 0
	for part := range strings.SplitSeq(s, separator) {
		if len(part) <= 2 && strings.Trim(part, digits) == "" {
			continue
		}
		if slices.Contains(seen, part) {
			n++
		}
		seen = append(seen, part)
	}
	return n
}

const digits = "0123456789"

// CalendarStep reports whether a link steps from one date to the next into
// years that no real page is about. Only a year that is followed by a month, or
// is named as one, counts: /item/2099 to /item/2100 is no calendar.
func CalendarStep(from, to weburl.URL, thisYear int) bool {
	before, headBefore, tailBefore := cutYear(from.Target())
	year, head, tail := cutYear(to.Target())
	stepsOut := year == before+1 && year > thisYear+maxYearsAhead || year == before-1 && year < firstTrueYear
	if !stepsOut || before < 0 || year < 0 || withoutDigits(head) != withoutDigits(headBefore) {
		return false
	}
	x, y := firstNumber(tailBefore), firstNumber(tail)
	return min(x, y) == 1 && max(x, y) == 12 || namesYear(head)
}

// HasYear reports whether a path and query could be part of a [CalendarStep].
func HasYear(target string) bool {
	year, head, tail := cutYear(target)
	month := firstNumber(tail)
	return year >= 0 && (month == 1 || month == 12 || namesYear(head))
}

func namesYear(head string) bool {
	return strings.EqualFold(head[max(0, len(head)-len("year=")):], "year=")
}

// cutYear splits s around its first number of four digits, or returns -1.
func cutYear(s string) (year int, head, tail string) {
	for start := 0; start < len(s); start++ {
		end := len(s) - len(strings.TrimLeft(s[start:], digits))
		if end-start == 4 {
			return firstNumber(s[start:]), s[:start], s[end:]
		}
		start = end
	}
	return -1, "", ""
}

func withoutDigits(s string) string {
	return strings.Join(strings.FieldsFunc(s, unicode.IsDigit), "")
}

func firstNumber(s string) int {
	s = strings.TrimLeftFunc(s, func(r rune) bool { return r < '0' || r > '9' })
	n, _ := strconv.Atoi(s[:len(s)-len(strings.TrimLeft(s, digits))])
	return n
}
