package page

import (
	"slices"
	"strings"
	"time"
)

// rule is one indexing rule of a directive.
type rule struct {
	agent       string // in lower case; empty for every agent
	name, value string
}

func takesValue(name string) bool {
	switch name {
	case "max-snippet", "max-image-preview", "max-video-preview", "unavailable_after":
		return true
	}
	return false
}

func isRuleName(name string) bool {
	switch name {
	case "all", "none", "index", "noindex", "follow", "nofollow", "nosnippet", "noimageindex",
		"notranslate", "indexifembedded", "noarchive", "nocache", "noodp", "noydir", "noai", "noimageai":
		return true
	}
	return takesValue(name)
}

// holdsRule reports whether a meta tag's content is addressed to a crawler.
func holdsRule(content []byte) bool {
	d := Directive{Name: "robots", Value: string(clip(content, maxFact))}
	return slices.ContainsFunc(d.rules(), func(r rule) bool { return isRuleName(r.name) })
}

// rules splits a directive. In a header, "agent:" lasts until the next such prefix.
func (d Directive) rules() []rule {
	var rules []rule
	agent := d.Name
	if agent == "robots" {
		agent = ""
	}
	parts := strings.Split(d.Value, ",")
	for i := 0; i < len(parts); i++ {
		name, value, hasColon := cutRule(parts[i])
		if hasColon && d.Name == "" && !isRuleName(name) && !strings.Contains(name, " ") {
			agent = name
			if name == "*" || name == "robots" {
				agent = ""
			}
			name, value, _ = cutRule(value)
		}
		// A date may hold a comma: "Wed, 25 Jun 2025".
		if name == "unavailable_after" && i+1 < len(parts) {
			if joined := value + "," + parts[i+1]; isWeekday(value) || !parseDate(joined).IsZero() {
				value = strings.TrimSpace(joined)
				i++
			}
		}
		// "noindex nofollow" is a common slip, and its meaning is plain.
		words := strings.FieldsFunc(name, func(r rune) bool { return r == ' ' || r == ';' })
		if slices.ContainsFunc(words, func(w string) bool { return !isRuleName(w) }) {
			words = []string{name}
		}
		for _, word := range words {
			r := rule{agent: agent, name: word}
			if takesValue(word) || !isRuleName(word) {
				r.value = value
			}
			rules = append(rules, r)
		}
	}
	return rules
}

func cutRule(s string) (name, value string, hasColon bool) {
	name, value, hasColon = strings.Cut(s, ":")
	return strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value), hasColon
}

func (r rule) String() string {
	switch {
	case r.value == "":
		return r.name
	case r.name == "unavailable_after":
		return r.name + ": " + r.value
	}
	return r.name + ":" + strings.ToLower(r.value)
}

// String shows the directive as it stands in the response.
func (d Directive) String() string {
	if d.Name == "" {
		return "X-Robots-Tag: " + d.Value
	}
	return `<meta name="` + d.Name + `" content="` + d.Value + `">`
}

func isWeekday(s string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if strings.EqualFold(s, day.String()) || strings.EqualFold(s, day.String()[:3]) {
			return true
		}
	}
	return false
}

// parseDate reads RFC 822, RFC 850 and ISO 8601, and returns zero for anything else.
func parseDate(s string) time.Time {
	s = strings.ToUpper(strings.TrimSpace(s))
	if day, rest, ok := strings.Cut(s, ","); ok && isWeekday(day) {
		s = strings.TrimSpace(rest)
	}
	// Go reads a zone's name as UTC unless it is the machine's own.
	if i := strings.LastIndexByte(s, ' '); i >= 0 {
		s = s[:i+1] + zoneOffset(s[i+1:])
	}
	for _, date := range [...]string{"2006-01-02", "2 Jan 2006", "2 Jan 06", "2-Jan-2006", "2-Jan-06"} {
		for _, clock := range [...]string{"", " 15:04:05", " 15:04", "T15:04:05", "T15:04"} {
			for _, zone := range [...]string{"", " -0700", "Z07:00", "Z0700", " MST"} {
				if t, err := time.ParseInLocation(date+clock+zone, s, time.UTC); err == nil {
					return t
				}
			}
		}
	}
	return time.Time{}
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
