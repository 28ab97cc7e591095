package page

import (
	"strings"
	"time"
)

// Google takes any "widely adopted format" for unavailable_after. These are RFC 822,
// RFC 850, ISO 8601, asctime and dates in English words. 01/02/2026 has two
// meanings, so it has none here.
var (
	dateLayouts = [...]string{
		"2006-1-2", "20060102", "2006/1/2", "2 Jan 2006", "2 Jan 06", "2 January 2006",
		"2-Jan-2006", "2-Jan-06", "Jan 2 2006", "January 2 2006",
	}
	clockLayouts = [...]string{"", " 15:04:05", " 15:04", "T15:04:05", "T15:04", "T150405", "T1504", "T15"}
	zoneLayouts  = [...]string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " Z07", " MST"}
	// These put the year last.
	unixLayouts = [...]string{"Jan 2 15:04:05 2006", "Jan 2 15:04:05 MST 2006"}
)

// parseDate returns zero for what is no date.
func parseDate(s string) time.Time {
	words := strings.Fields(strings.ToUpper(strings.ReplaceAll(s, ",", " ")))
	if len(words) > 0 && isWeekday(words[0]) {
		words = words[1:]
	}
	if len(words) == 0 || !strings.ContainsAny(s, "0123456789") {
		return time.Time{}
	}
	// Go reads a zone's name as UTC unless it is the machine's own.
	last := &words[len(words)-1]
	if strings.HasPrefix(*last, "GMT+") || strings.HasPrefix(*last, "GMT-") {
		*last = strings.TrimPrefix(*last, "GMT")
	}
	*last = zoneOffset(*last)
	s = strings.Join(words, " ")
	for _, date := range dateLayouts {
		for _, clock := range clockLayouts {
			for _, zone := range zoneLayouts {
				if t, err := time.ParseInLocation(date+clock+zone, s, time.UTC); err == nil {
					return t
				}
			}
		}
	}
	for _, layout := range unixLayouts {
		if t, err := time.ParseInLocation(layout, s, time.UTC); err == nil {
			return t
		}
	}
	return time.Time{}
}

// datePartsIn counts how many of the texts between the next commas belong to the
// date that starts with start, as in "Monday, September 21, 2020".
func datePartsIn(start string, next []string) int {
	for n := min(len(next), 3); n > 0; n-- {
		// No rule's name ends a date, and most of what follows one is a rule.
		if name, _, _ := cutRule(next[n-1]); isRuleName(name) {
			continue
		}
		if !parseDate(start + "," + strings.Join(next[:n], ",")).IsZero() {
			return n
		}
	}
	if isWeekday(start) {
		return min(len(next), 1) // a date that cannot be read is still no rule
	}
	return 0
}

func isWeekday(s string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if strings.EqualFold(s, day.String()) || strings.EqualFold(s, day.String()[:3]) {
			return true
		}
	}
	return false
}

// zoneOffset turns the zone names of RFC 822 into offsets, and leaves other words alone.
func zoneOffset(word string) string {
	switch word {
	case "UT", "Z":
		return "+0000"
	case "EDT":
		return "-0400"
	case "EST", "CDT":
		return "-0500"
	case "CST", "MDT":
		return "-0600"
	case "MST", "PDT":
		return "-0700"
	case "PST":
		return "-0800"
	}
	return word
}
