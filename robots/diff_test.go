package robots_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/testkit/conformance"
	"github.com/crawlvet/crawlvet/robots"
)

// summarise writes each outcome as "agents: -newly blocked +newly allowed".
func summarise(d robots.Difference) string {
	var outcomes []string
	for _, o := range d.Outcomes {
		var words []string
		for _, a := range o.Agents[:min(len(o.Agents), 3)] {
			words = append(words, a.Token)
		}
		words = []string{strings.Join(words, ",") + ":"}
		for _, c := range o.Changes {
			words = append(words, map[bool]string{true: "+", false: "-"}[c.After.Allowed]+c.Witness)
		}
		outcomes = append(outcomes, strings.Join(words, " "))
	}
	return strings.Join(outcomes, "; ")
}

func TestDiff(t *testing.T) {
	for name, c := range map[string]struct{ before, after, want string }{
		"folder slash dropped": {forAll("Disallow: /admin/"), forAll("Disallow: /admin"), "*: -/admin"},
		"rule respelled":       {forAll("Disallow: /a"), forAll("disallow: /a*", "Disallow: /a/b"), "*:"},
		"only where two rules meet": {
			forAll("Disallow: /shop/", "Disallow: /img/"), forAll("Disallow: /shop/", "Disallow: /img/", "Allow: /*.css$"),
			"*: +/shop/x.css +/img/x.css",
		},
		"a new group drops the * rules": {
			forAll("Disallow: /a"), forAll("Disallow: /a", "User-agent: Googlebot", "Disallow: /b"),
			"*:; Googlebot,Googlebot-Image,Googlebot-Video: -/b +/a",
		},
		"only for Google":          {forAll("Disallow: /~a"), forAll("Disallow: /%7Ea"), "*:; Googlebot,Googlebot-Image,Googlebot-Video: -/%7Ea +/~a"},
		"no URL has a dot segment": {forAll("Disallow: /../a"), "", "*:"},
		"but a query may":          {forAll("Disallow: /a*/../"), "", "*: +/ax?x/../"},
		"a name with spaces":       {"User-agent: Site Audit/2\nDisallow: /", "", "*:; Site Audit: +/"},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := parse(c.before), parse(c.after)
			d := robots.Diff(before, after, robots.DiffOptions{})
			confirmWitnesses(t, before, after, d)
			if got := summarise(d); got != c.want || !d.Proved() {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestDiffListsSettings(t *testing.T) {
	d := robots.Diff(
		parse(forAll("Crawl-delay: 1.0", "Disallow:", "Sitemap: https://a.test/1", "Sitemap: https://a.test/2", "User-agent: a", "Crawl-delay: 2")),
		parse(forAll("Crawl-delay: 1", "Content-Signal: ai-train=no", "Disallow:", "Sitemap: https://a.test/3", "Sitemap: https://a.test/2", "User-agent: a", "Crawl-delay: 5")),
		robots.DiffOptions{})
	var got []string
	for _, s := range d.Settings {
		got = append(got, fmt.Sprintf("%s %d %s>%s", s.Name, len(s.Agents), s.Before, s.After))
	}
	want := []string{"Sitemap 0 https://a.test/1>", "Sitemap 0 >https://a.test/3", "Crawl-delay 1 2>5", "Content-Signal 1 >ai-train=no"}
	if !slices.Equal(got, want) || !d.Equivalent() {
		t.Errorf("got %q", got)
	}
}

func TestDiffSaysWhenItHasNoProof(t *testing.T) {
	// Wherever the new rule meets the first, a longer one wins, but only trying
	// every interleaving of the two would show that.
	a, b := "/"+strings.Repeat("*a", 30), "/"+strings.Repeat("*b", 20)
	hard := forAll("Disallow: "+b, "Disallow: /*b*a"+strings.Repeat("*", 90), "Disallow: /*a*b"+strings.Repeat("*", 90))
	if d := robots.Diff(parse(hard), parse(hard+"Allow: "+a), robots.DiffOptions{}); d.Proved() || d.Equivalent() || d.Changed() {
		t.Errorf("want no proof and no change, got %s", summarise(d))
	}
}

var (
	lineEnd   = regexp.MustCompile("\r\n|\r|\n")
	ruleLine  = regexp.MustCompile(`(?i)^\s*(dis)?allow\s*:\s*[/*][^#\s]*`)
	agentLine = regexp.MustCompile(`(?i)^\s*user-agent\s*:`)
)

// oneRuleChanged returns the file with a rule removed, with one added, and with one edited.
func oneRuleChanged(lines []string, random *rand.Rand) (edits [][]string) {
	var rules []int
	for i, line := range lines {
		if ruleLine.MatchString(line) {
			rules = append(rules, i)
		}
	}
	if rules == nil {
		return [][]string{append(slices.Clone(lines), "Disallow: /*?")}
	}
	at := rules[random.IntN(len(rules))]
	rule := ruleLine.FindString(lines[at])
	added := []string{"Allow: /*.css$", "Disallow: /*?", "Disallow: /", "Allow: /*/*/*/public-area/*?*page=*", "Disallow: *" + strings.Repeat("/*", 5)}
	edited := []string{rule + "$", rule + "*x", rule[:len(rule)-1], strings.Replace(rule, "/", "/*", 1), "Allow:" + rule[strings.Index(rule, ":")+1:]}
	return [][]string{
		slices.Delete(slices.Clone(lines), at, at+1),
		slices.Insert(slices.Clone(lines), at, added[random.IntN(len(added))]),
		slices.Replace(slices.Clone(lines), at, at+1, edited[random.IntN(len(edited))]),
	}
}

func TestDiffOfRealFilesWithOneRuleChanged(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	pairs, proved, changed, slowest := 0, 0, 0, time.Duration(0)
	for _, c := range loadCases(t, "real-sites") {
		before := robots.Parse(c.Body)
		for _, lines := range oneRuleChanged(lineEnd.Split(before.Source(), -1), random) {
			after := parseLines(lines)
			start := time.Now()
			d := robots.Diff(before, after, robots.DiffOptions{})
			slowest = max(slowest, time.Since(start))
			confirmWitnesses(t, before, after, d)
			pairs++
			if d.Changed() {
				changed++
			}
			if !d.Proved() {
				t.Log("not proved:", c.Name)
				continue
			}
			proved++
			googlebot := robots.LookupAgent("Googlebot")
			for _, url := range c.URLs {
				target := conformance.Target(url)
				if before.For(googlebot).Decide(target).Allowed != after.For(googlebot).Decide(target).Allowed && isPrepared(target) && outcomeFor(d, "Googlebot").Changes == nil {
					t.Errorf("%s: missed %s", c.Name, target)
				}
			}
		}
	}
	t.Logf("%d pairs, %d proved, %d with changes, slowest %v", pairs, proved, changed, slowest)
	if proved*100 < pairs*99 {
		t.Errorf("only %d of %d pairs are decided", proved, pairs)
	}
}

// shuffled rewrites a file with its groups, agents and rules in a random order.
func shuffled(source string, random *rand.Rand) string {
	type group struct{ agents, rules []string }
	var groups []*group
	for _, line := range lineEnd.Split(source, -1) {
		switch last := len(groups) - 1; {
		case agentLine.MatchString(line) && (last < 0 || groups[last].rules != nil):
			groups = append(groups, &group{agents: []string{line}})
		case agentLine.MatchString(line):
			groups[last].agents = append(groups[last].agents, line)
		case last >= 0 && strings.Contains(strings.ToLower(line), "allow:") && !strings.HasPrefix(line, "#"):
			groups[last].rules = append(groups[last].rules, line)
		}
	}
	var lines []string
	for _, i := range random.Perm(len(groups)) {
		for _, part := range [][]string{groups[i].agents, append(groups[i].rules, "Disallow:")} {
			for _, j := range random.Perm(len(part)) {
				lines = append(lines, part[j])
			}
		}
	}
	return strings.Join(lines, "\n")
}

func TestReorderedRealFilesAreEquivalent(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	for _, c := range loadCases(t, "real-sites") {
		one, other := shuffled(string(c.Body), random), shuffled(string(c.Body), random)
		if d := robots.Diff(parse(one), parse(other), robots.DiffOptions{}); !d.Equivalent() {
			t.Errorf("%s: %.200s", c.Name, summarise(d))
		}
	}
}

func TestAccessAgreesWithRealVerdicts(t *testing.T) {
	for _, c := range loadCases(t, "real-sites") {
		for token, want := range c.Agents {
			access := robots.Parse(c.Body).For(robots.Agent{Token: token, Dialect: robots.Google}).Access()
			if access == robots.Unproved || access == robots.Open && strings.Contains(want.Verdicts, "D") || access == robots.Blocked && strings.Contains(want.Verdicts, "A") {
				t.Errorf("%s, %s: %s, but Google says %s", c.Name, token, access, want.Verdicts)
			}
		}
	}
}
