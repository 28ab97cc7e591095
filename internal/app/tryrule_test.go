package app

import (
	"testing"

	"github.com/crawlvet/crawlvet/robots"
)

func TestAdvisedRulesJoinTheGroupThatTheAgentObeys(t *testing.T) {
	const fix = "In robots.txt, this closes the trap: Disallow: /*?a= and Disallow: /*&a= (take out line 9, Disallow: /x)"
	const rules = "Disallow: /*?a=\nDisallow: /*&a=\n"
	for text, want := range map[string]string{
		"":                           "User-agent: *\n" + rules,
		"User-agent: a\nDisallow: /": "User-agent: a\nDisallow: /\nUser-agent: *\n" + rules,
		"User-agent: *\nDisallow: /b\nUser-agent: Googlebot\nUser-agent: a\nAllow: /c\n": "User-agent: *\nDisallow: /b\nUser-agent: Googlebot\nUser-agent: a\n" + rules + "Allow: /c\n",
	} {
		if got, err := WithRulesOf(fix, text, robots.LookupAgent("Googlebot")); got != want {
			t.Errorf("%q became %q, with the error %v", text, got, err)
		}
	}
}
