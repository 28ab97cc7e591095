package robots_test

import (
	"errors"
	"testing"

	"github.com/crawlvet/crawlvet/robots"
)

func FuzzDecide(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /*%2F*$\nAllow: /ツ/index.html", "Googlebot/2.1", "/ツ/?a=%2f")
	f.Fuzz(func(t *testing.T, body, agent, target string) {
		file := parse(body)
		a := robots.LookupAgent(agent)
		a.Suggestion()
		for _, d := range dialects {
			rules := file.For(a.In(d))
			e, winner := rules.Explain(target), 0
			if len(e.Matches) > 0 {
				winner = e.Matches[0].Line
			}
			if e.Line != winner || rules.CrawlDelay() < 0 {
				t.Errorf("the index and the scan disagree: %+v", e)
			}
		}
	})
}

func FuzzLintAndFix(f *testing.F) {
	for _, c := range lintCases {
		f.Add(c.file[:min(len(c.file), 300)])
	}
	f.Fuzz(func(t *testing.T, body string) {
		for _, finding := range lint(body) {
			if finding.Line < 1 || finding.Message == "" || finding.Fix == "" {
				t.Errorf("incomplete finding: %+v", finding)
			}
		}
		if _, _, err := robots.Fix([]byte(body)); errors.Is(err, robots.ErrNotProved) && len(body) < 100 {
			t.Error("a fix is not safe")
		}
	})
}

func FuzzDiff(f *testing.F) {
	f.Add("Disallow: /a*/.\nAllow: /*%7E$", "Disallow: /a\nAllow: /*'", "/a/~")
	f.Fuzz(func(t *testing.T, old, now, target string) {
		before, after := parse(forAll(old)), parse(forAll(now))
		for _, d := range dialects {
			a := robots.Agent{Token: "*", Dialect: d}
			difference := robots.Diff(before, after, robots.DiffOptions{Agents: []robots.Agent{a}})
			confirmWitnesses(t, before, after, difference)
			if difference.Equivalent() && isPrepared(target) && before.For(a).Decide(target).Allowed != after.For(a).Decide(target).Allowed {
				t.Errorf("equivalent in %s, but not on %q", d, target)
			}
		}
	})
}
