package page

import (
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/robots"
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
		if hasColon && d.Name == "" && isAgentPrefix(name, value) {
			agent = name
			if name == "*" || name == "robots" {
				agent = ""
			}
			name, value, _ = cutRule(value)
		}
		// A date may hold a comma: "Wed, 25 Jun 2025".
		if name == "unavailable_after" {
			more := datePartsIn(value, parts[i+1:])
			value = strings.TrimSpace(strings.Join(append([]string{value}, parts[i+1:][:more]...), ","))
			i += more
		}
		// "noindex nofollow" is a common slip, and its meaning is plain.
		words := wordsOf(name)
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

func wordsOf(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r == ' ' || r == ';' })
}

// isAgentPrefix tells "bingbot: noindex" from a rule with a value that we do not
// know, such as "max-foo:3", which must not take the later rules for itself.
func isAgentPrefix(name, rest string) bool {
	if isRuleName(name) || strings.Contains(name, " ") || strings.HasPrefix(name, "max-") {
		return false
	}
	next, _, hasValue := cutRule(rest)
	if hasValue || slices.ContainsFunc(wordsOf(next), isRuleName) {
		return true
	}
	soundsLikeBot := func(word string) bool { return strings.Contains(name, word) }
	return name == "*" || slices.ContainsFunc([]string{"bot", "spider", "crawler"}, soundsLikeBot) || robots.LookupAgent(name).Known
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
