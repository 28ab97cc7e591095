package robots_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

// world makes random files from a few atoms, so that their rules often overlap,
// and holds every short URL that those atoms and one unused letter can spell.
type world struct {
	*rand.Rand
	atoms   []string
	targets []string
}

var alphabets = [][]string{
	{"a", "b"},
	{"a", "b", "/"},
	{"a", "?", "/", "%2F"},
	{"~", "%7E", "%2A", "$"},
	{"/", "index.html", "d"},
	{".", "/", "?", "{"},
	{"'", "?", " ", "%20"},
	{"%", "4", "1", "%34"},
	{"robots.txt", "/", "%E3"},
	{"?", "%3F", ":", "%3A"},
	{"?", "'", "%27"},
	{"a", `\`, "/", "?"},
}

// forEachWorld runs test for each alphabet, with a fixed seed.
func forEachWorld(t *testing.T, rounds int, test func(t *testing.T, w *world)) {
	for i, atoms := range alphabets {
		t.Run(strings.Join(atoms, ","), func(t *testing.T) {
			w := &world{Rand: rand.New(rand.NewPCG(1, uint64(i))), atoms: atoms}
			const enough = 1500
			for level := []string{"/"}; len(w.targets) < enough; {
				var next []string
				for _, target := range level {
					if isPrepared(target) {
						w.targets = append(w.targets, target)
					}
					for _, atom := range append(slices.Clone(atoms), "z") {
						next = append(next, target+atom)
					}
				}
				level = next
			}
			for i := 0; i < rounds*effort && !t.Failed(); i++ {
				test(t, w)
			}
		})
	}
}

// isPrepared reports whether a client would send target as it is.
func isPrepared(target string) bool {
	u, err := weburl.Parse("https://example.com" + target)
	return err == nil && u.Target() == target
}

func (w *world) rule() string {
	rule := []string{"Allow: ", "Disallow: ", "Disallow: "}[w.IntN(3)] + []string{"/", "/", "/", "/", "/*", "*", ""}[w.IntN(7)]
	for range w.IntN(5) {
		if w.IntN(4) == 0 {
			rule += "*"
		} else {
			rule += w.atoms[w.IntN(len(w.atoms))]
		}
	}
	if w.IntN(4) == 0 {
		rule += "$"
	}
	return rule
}

// worldAgents tell apart all the groups that world.line can name.
var worldAgents = []string{"*", "one", "one2", "Googlebot", "Googlebot-Image"}

func (w *world) line() string {
	if w.IntN(5) == 0 {
		return "User-agent: " + worldAgents[w.IntN(4)]
	}
	return w.rule()
}

func (w *world) file() []string {
	lines := []string{"User-agent: *"}
	for range 1 + w.IntN(8) {
		lines = append(lines, w.line())
	}
	return lines
}

func (w *world) edit(lines []string) []string {
	lines = slices.Clone(lines)
	for range 1 + w.IntN(2) {
		switch at := w.IntN(len(lines)); w.IntN(3) {
		case 0:
			lines = slices.Insert(lines, at+1, w.line())
		case 1:
			lines[at] = w.rule()
		default:
			lines[at] = ""
		}
	}
	return lines
}

func parseLines(lines []string) *robots.File { return parse(strings.Join(lines, "\n")) }

// naiveMatch follows the definition of a pattern, by backtracking. In a query,
// the RFC dialect lets %2F and %3F stand for "/" and "?".
func naiveMatch(pattern, target string, slashes, inQuery bool) bool {
	switch {
	case pattern == "" || pattern == "$" && target == "":
		return true
	case pattern[0] == '*' && naiveMatch(pattern[1:], target, slashes, inQuery):
		return true
	case target == "" || pattern == "$":
		return false
	case pattern[0] == '*':
		return naiveMatch(pattern, target[1:], slashes, inQuery || target[0] == '?')
	}
	first := func(s string) (byte, string) {
		if slashes && inQuery && strings.HasPrefix(s, "%2F") {
			return '/', s[3:]
		}
		if slashes && inQuery && strings.HasPrefix(s, "%3F") {
			return '?', s[3:]
		}
		return s[0], s[1:]
	}
	p, pattern := first(pattern)
	c, target := first(target)
	return p == c && naiveMatch(pattern, target, slashes, inQuery || c == '?')
}

var naiveDecoding = strings.NewReplacer("%7E", "~", "%2A", "\x01", " ", "%20", "{", "%7B", "%3A", ":", "%27", "'")

// naiveDecide scans the rules of a file with one group.
func naiveDecide(rules []string, target string, d robots.Dialect) (allowed bool, line int) {
	longest, allowed := 0, true
	for i, rule := range rules {
		key, value, _ := strings.Cut(rule, ": ")
		value = strings.TrimSpace(value)
		patterns := []string{value}
		if slash := strings.LastIndex(value, "/"); d == robots.Google && key == "Allow" && slash >= 0 && strings.HasPrefix(value[slash:], "/index.htm") {
			patterns = append(patterns, value[:slash+1]+"$")
		}
		for _, pattern := range patterns {
			length, target := len(pattern), target
			if d == robots.RFC {
				pattern, target = naiveDecoding.Replace(pattern), naiveDecoding.Replace(target)
			}
			stronger := length > longest || length == longest && !allowed && key == "Allow"
			if stronger && target != "/robots.txt" && naiveMatch(pattern, target, d == robots.RFC, false) {
				longest, allowed, line = length, key == "Allow", i+2
			}
		}
	}
	return allowed, line
}

func TestIndexAgreesWithANaiveMatcher(t *testing.T) {
	forEachWorld(t, 20, func(t *testing.T, w *world) {
		lines := make([]string, 1+w.IntN(25))
		for i := range lines {
			lines[i] = w.rule()
		}
		file := parse(forAll(lines...))
		for _, d := range dialects {
			rules := file.For(robots.Agent{Token: "a", Dialect: d})
			for range 150 {
				target := w.targets[w.IntN(len(w.targets))] + w.targets[w.IntN(len(w.targets))][1:]
				got, explained := rules.Decide(target), rules.Explain(target)
				if len(explained.Matches) > 0 && explained.Matches[0].Line != got.Line || len(explained.Matches) == 0 && got.Line != 0 {
					t.Fatalf("%s on %s: Explain gives %+v\n%s", d, target, explained, file.Source())
				}
				if d == robots.RFC && (w.atoms[0] == "%" || w.atoms[1] == `\`) {
					continue // naiveDecoding does not know stray percent signs or backslashes
				}
				if allowed, line := naiveDecide(lines, target, d); got.Allowed != allowed || got.Line != line {
					t.Fatalf("%s on %s: %+v, want line %d\n%s", d, target, got, line, file.Source())
				}
			}
		}
	})
}

// confirmWitnesses checks each change against the matcher and the URL parser.
func confirmWitnesses(t testing.TB, before, after *robots.File, difference robots.Difference) {
	t.Helper()
	for _, o := range difference.Outcomes {
		for _, a := range o.Agents {
			for _, c := range o.Changes {
				was, is := before.For(a).Decide(c.Witness), after.For(a).Decide(c.Witness)
				was.Group, is.Group = "", ""
				if was != c.Before || is != c.After || was.Allowed == is.Allowed || !isPrepared(c.Witness) {
					t.Fatalf("false witness for %s (%s): %+v\n%.600s\n--\n%.600s", a.Token, a.Dialect, c, before.Source(), after.Source())
				}
			}
		}
	}
}

// outcomeFor reads a Difference as its documentation says.
func outcomeFor(difference robots.Difference, token string) robots.Outcome {
	for _, o := range difference.Outcomes {
		if slices.ContainsFunc(o.Agents, func(a robots.Agent) bool { return a.Token == token }) {
			return o
		}
	}
	return difference.Outcomes[0]
}

func TestDiffAgreesWithBruteForce(t *testing.T) {
	forEachWorld(t, 25, func(t *testing.T, w *world) {
		lines := w.file()
		before, after := parseLines(lines), parseLines(w.edit(lines))
		for _, d := range dialects {
			difference := robots.Diff(before, after, robots.DiffOptions{Dialect: &d})
			confirmWitnesses(t, before, after, difference)
			if !difference.Proved() {
				t.Fatalf("not proved in %s:\n%s\n--\n%s", d, before.Source(), after.Source())
			}
			for _, token := range worldAgents {
				a := robots.LookupAgent(token).In(d)
				if token == "one" && !strings.Contains(before.Source()+"\n"+after.Source()+"\n", "one\n") {
					continue // a part of a name is listed only if its outcome is new
				}
				changes := outcomeFor(difference, token).Changes
				old, now := before.For(a), after.For(a)
				for _, target := range w.targets {
					was, is := old.Decide(target), now.Decide(target)
					if was.Allowed != is.Allowed && !slices.ContainsFunc(changes, func(c robots.Change) bool { return c.Before.Line == was.Line && c.After.Line == is.Line }) {
						t.Fatalf("missed %s for %s (%s): %+v to %+v\n%s\n--\n%s", target, token, d, was, is, before.Source(), after.Source())
					}
				}
			}
		}
	})
}

// flip returns a URL on which two files differ, or "".
func (w *world) flip(before, after *robots.File) string {
	for _, d := range dialects {
		for _, token := range worldAgents {
			a := robots.LookupAgent(token).In(d)
			old, now := before.For(a), after.For(a)
			for _, target := range w.targets {
				if old.Decide(target).Allowed != now.Decide(target).Allowed {
					return fmt.Sprintf("%s for %s (%s)", target, token, d)
				}
			}
		}
	}
	return ""
}

func without(lines []string, numbers ...int) []string {
	lines = slices.Clone(lines)
	for _, n := range numbers {
		lines[n-1] = ""
	}
	return lines
}

func TestDeadRulesAgreeWithBruteForce(t *testing.T) {
	forEachWorld(t, 10, func(t *testing.T, w *world) {
		lines := w.file()
		file := parseLines(lines)
		dead, complete := file.DeadRules()
		var all []int
		for _, d := range dead {
			all = append(all, d.Line)
			if flip := w.flip(file, parseLines(without(lines, d.Line))); flip != "" {
				t.Fatalf("line %d decides %s\n%s", d.Line, flip, file.Source())
			}
		}
		if flip := w.flip(file, parseLines(without(lines, all...))); flip != "" || !complete {
			t.Fatalf("lines %v together decide %s\n%s", all, flip, file.Source())
		}
		// A rule that is not listed needs a witness, alone or once those listed are gone.
		isRule := func(i int) bool { return i < len(lines) && !strings.HasPrefix(lines[i], "User-agent") }
		for i, line := range lines {
			endsGroup := !slices.ContainsFunc([]int{i - 1, i + 1}, func(j int) bool { return j >= 0 && isRule(j) && !slices.Contains(all, j+1) })
			if !isRule(i) || strings.HasSuffix(strings.TrimSpace(line), ":") || slices.Contains(all, i+1) || endsGroup {
				continue
			}
			if strings.ContainsAny(file.Source(), `'{\`) {
				continue // Googlebot may send these raw, which no witness does
			}
			laterDead := slices.DeleteFunc(slices.Clone(all), func(n int) bool { return n <= i })
			if !hasWitness(t, lines, i+1) && !hasWitness(t, without(lines, laterDead...), i+1) {
				t.Fatalf("line %d is dead, but only %v are listed\n%s", i+1, all, file.Source())
			}
		}
	})
}

// hasWitness reports whether the matcher confirms a URL that depends on a line.
func hasWitness(t *testing.T, lines []string, number int) bool {
	before, after := parseLines(lines), parseLines(without(lines, number))
	return slices.ContainsFunc(dialects, func(d robots.Dialect) bool {
		difference := robots.Diff(before, after, robots.DiffOptions{Dialect: &d})
		confirmWitnesses(t, before, after, difference)
		return difference.Changed()
	})
}

func TestAccessAgreesWithBruteForce(t *testing.T) {
	nothing, everything := parse(forAll("Disallow: /")), parse("")
	forEachWorld(t, 25, func(t *testing.T, w *world) {
		file := parseLines(w.file())
		for _, d := range dialects {
			a := robots.Agent{Token: "*", Dialect: d}
			rules := file.For(a)
			access := rules.Access()
			for _, target := range w.targets {
				if allowed := rules.Decide(target).Allowed; target != "/robots.txt" && (access == robots.Open && !allowed || access == robots.Blocked && allowed) {
					t.Fatalf("%s in %s, but not on %s\n%s", access, d, target, file.Source())
				}
			}
			options := robots.DiffOptions{Agents: []robots.Agent{a}}
			if partial := robots.Diff(nothing, file, options).Changed() && robots.Diff(everything, file, options).Changed(); partial != (access == robots.Partial) {
				t.Fatalf("%s in %s, but Diff disagrees\n%s", access, d, file.Source())
			}
		}
	})
}
