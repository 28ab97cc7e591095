package page

import (
	"strings"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/robots"
)

func headerLines(lines ...string) []Directive {
	var directives []Directive
	for _, line := range lines {
		directives = append(directives, Directive{Value: line})
	}
	return directives
}

func TestRulesFor(t *testing.T) {
	now := time.Date(2026, 6, 25, 20, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		directives   []Directive
		agent        string
		effect, list string
	}{
		"lines add up":          {headerLines("nofollow", "googlebot: noindex"), "Googlebot", "noindex nofollow", "nofollow|noindex"},
		"another's line":        {headerLines("nofollow", "googlebot: noindex"), "bingbot", "nofollow", "nofollow"},
		"prefix lasts":          {headerLines("bingbot: noarchive, noindex, Googlebot: nofollow"), "Googlebot", "nofollow", "nofollow"},
		"prefix ends with line": {headerLines("bingbot: noarchive", "noindex"), "Googlebot", "noindex", "noindex"},
		"unknown valued rules":  {headerLines("bingbot: a:b, c:d, noindex"), "bingbot", "noindex", "a:b|c:d|noindex"},
		"not for others":        {headerLines("bingbot: a:b, c:d, noindex"), "Googlebot", "", ""},
		"unknown rule first":    {headerLines("max-audio-preview:none, c:d, noindex"), "Googlebot", "noindex", "max-audio-preview:none|c:d|noindex"},
		"unknown bot and rule":  {headerLines("foobot: bar, noindex"), "Googlebot", "", ""},
		"none":                  {[]Directive{{"robots", "NONE"}}, "GPTBot", "noindex nofollow", "none"},
		"valued none":           {headerLines("max-image-preview: None, max-snippet:-1"), "Googlebot", "", "max-image-preview:none|max-snippet:-1"},
		"spaces":                {[]Directive{{"robots", "noindex nofollow"}}, "Googlebot", "noindex nofollow", "noindex|nofollow"},
		"unknown words":         {[]Directive{{"robots", "no index"}}, "Googlebot", "", "no index"},
		"parent":                {[]Directive{{"googlebot", "noindex"}}, "Googlebot-News", "noindex", "noindex"},
		"child":                 {[]Directive{{"googlebot-news", "noindex"}}, "Googlebot", "", ""},
		"borrowed parent":       {[]Directive{{"googlebot", "noindex"}}, "Applebot", "", ""},
		"unknown agent":         {[]Directive{{"foobot", "noindex"}}, "FooBot", "noindex", "noindex"},
		"conflict":              {[]Directive{{"robots", "index"}, {"", "noindex"}}, "Googlebot", "noindex conflict", "index|noindex"},
		"exception":             {[]Directive{{"robots", "index"}, {"googlebot", "noindex"}}, "Googlebot", "noindex", "index|noindex"},
		"failed exception":      {[]Directive{{"robots", "noindex"}, {"googlebot", "index"}}, "Googlebot", "noindex conflict", "noindex|index"},

		"ISO date": {headerLines("unavailable_after: 2026-06-24"), "Googlebot", "noindex expired", "unavailable_after: 2026-06-24"},
		"RFC 850": {
			headerLines("googlebot: unavailable_after: Thursday, 25-Jun-26 15:00:00 GMT, nofollow"), "Googlebot",
			"noindex expired nofollow", "unavailable_after: Thursday, 25-Jun-26 15:00:00 GMT|nofollow",
		},
		"not yet in its zone": {headerLines("unavailable_after: 25 Jun 2026 15:00:00 PST"), "Googlebot", "", "unavailable_after: 25 Jun 2026 15:00:00 PST"},
		"invalid date":        {headerLines("unavailable_after: soon, nofollow"), "Googlebot", "nofollow", "unavailable_after: soon|nofollow"},
	} {
		rules := RulesFor(c.directives, robots.LookupAgent(c.agent), now)
		var effects []string
		for i, set := range []bool{rules.Noindex, rules.Expired, rules.Nofollow, len(rules.Conflicts) > 0} {
			if set {
				effects = append(effects, []string{"noindex", "expired", "nofollow", "conflict"}[i])
			}
		}
		if effect, list := strings.Join(effects, " "), strings.Join(rules.Directives, "|"); effect != c.effect || list != c.list {
			t.Errorf("%s: got %q from %q, want %q from %q", name, effect, list, c.effect, c.list)
		}
	}
}

func TestRulesNameTheirSource(t *testing.T) {
	rules := RulesFor([]Directive{{"robots", "index, follow"}, {"", "noindex"}}, robots.LookupAgent("Googlebot"), time.Now())
	want := `<meta name="robots" content="index, follow"> says index, but X-Robots-Tag: noindex says noindex`
	if rules.Source.String() != "X-Robots-Tag: noindex" || len(rules.Conflicts) != 1 || rules.Conflicts[0] != want {
		t.Errorf("got %+v", rules)
	}
}

func TestSpellingsOfUnavailableAfter(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2020-09-21T00:00:00Z": {"20200921", "2020-9-21", "2020/09/21", "21 September 2020", "Sep 21, 2020", "Monday, September 21, 2020", "21-Sep-2020"},
		"2020-09-21T06:00:00Z": {
			"2020-09-21T15:00:00+09", "20200921T060000Z", "20200921T1500+0900", "2020-09-21 15:00:00 +09:00", "2020-09-21t06:00:00.000z",
			"Mon Sep 21 06:00:00 2020", "Mon 21 Sep 2020 02:00 EDT", "Mon, 21 Sep 2020 15:00:00 GMT+0900", "Sep 21, 2020, 06:00 UTC",
		},
	} {
		at, _ := time.Parse(time.RFC3339, want)
		for _, date := range spellings {
			directives, agent := headerLines("unavailable_after: "+date+", nofollow"), robots.LookupAgent("Googlebot")
			before, after := RulesFor(directives, agent, at), RulesFor(directives, agent, at.Add(time.Second))
			if before.Noindex || !after.Expired || !after.Nofollow || len(after.Directives) != 2 {
				t.Errorf("%s: before %+v, after %+v", date, before, after)
			}
		}
	}
}
