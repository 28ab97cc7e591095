package scope

import (
	"slices"
	"strconv"
	"strings"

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
	target, origin := to.Target(), from.Target()
	for i := 0; i < len(target) && i < len(origin); i++ {
		if year, ok := yearAt(target, i); ok {
			before, dated := yearAt(origin, i)
			stepsOut := year == before+1 && year > thisYear+maxYearsAhead || year == before-1 && year < firstTrueYear
			return dated && stepsOut && isTurnOfYear(origin, target, i)
		}
		if target[i] != origin[i] && !isDigit(target[i]) {
			break
		}
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func yearAt(s string, i int) (int, bool) {
	if i+4 > len(s) || !isDigit(s[i]) || i > 0 && isDigit(s[i-1]) || i+4 < len(s) && isDigit(s[i+4]) {
		return 0, false
	}
	year, err := strconv.Atoi(s[i : i+4])
	return year, err == nil
}

// isTurnOfYear reports whether the years at i are named so, or are followed by
// the months 12 and 1.
func isTurnOfYear(a, b string, i int) bool {
	if namesYear(b[:i]) {
		return true
	}
	x, y := firstNumber(a[i+4:]), firstNumber(b[i+4:])
	return min(x, y) == 1 && max(x, y) == 12
}

// isTurnOfYearAt is what isTurnOfYear asks of its second URL alone.
func isTurnOfYearAt(s string, i int) bool {
	month := firstNumber(s[i+4:])
	return month == 1 || month == 12 || namesYear(s[:i])
}

func namesYear(before string) bool {
	return strings.EqualFold(before[max(0, len(before)-len("year=")):], "year=")
}

func firstNumber(s string) int {
	s = strings.TrimLeftFunc(s, func(r rune) bool { return r < '0' || r > '9' })
	n, _ := strconv.Atoi(s[:len(s)-len(strings.TrimLeft(s, digits))])
	return n
}

// HasYear reports whether a path and query could be part of a [CalendarStep].
func HasYear(target string) bool {
	for i := range len(target) {
		if _, ok := yearAt(target, i); ok && isTurnOfYearAt(target, i) {
			return true
		}
	}
	return false
}
