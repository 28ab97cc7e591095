package app

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/robots"
)

var (
	// A fix quotes each of its rules as the line that would be written.
	ruleInFix = regexp.MustCompile(`Disallow: [/*]\S*`)
	ruleLine  = regexp.MustCompile(`(?i)^\s*(allow|dis\w*)\s*:`)
)

// WithRulesOf returns a robots.txt with the rules that a finding's fix advises, in the group that an agent obeys.
func WithRulesOf(fix, text string, agent robots.Agent) (string, error) {
	advice, _, _ := strings.Cut(fix, " (") // what follows may quote a rule to take out
	rules := ruleInFix.FindAllString(advice, -1)
	if rules == nil {
		return "", errors.New("this finding advises no rule")
	}
	var lines []string
	if text != "" {
		lines = strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	}
	at := len(lines)
	if group := robots.Parse([]byte(text)).For(agent).Explain("/").GroupLines; len(group) == 0 {
		rules = slices.Insert(rules, 0, "User-agent: *")
	} else if first := slices.IndexFunc(lines[group[0]:], ruleLine.MatchString); first >= 0 {
		at = group[0] + first // any sooner could part the agents of the group
	}
	return strings.Join(slices.Insert(lines, at, rules...), "\n") + "\n", nil
}
