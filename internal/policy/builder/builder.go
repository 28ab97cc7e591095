// Package builder writes a robots.txt from a form, avoiding the two mistakes
// that people make by hand: a folder's name that also catches its neighbours,
// and a named group that loses the rules of "*".
package builder

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

// Form is what the user fills in.
type Form struct {
	Comment  string   `json:"comment"`
	Groups   []Group  `json:"groups"`
	Sitemaps []string `json:"sitemaps"`
}

// Group is a set of agents and their rules.
type Group struct {
	Agents     string `json:"agents"` // names, with commas or spaces between
	Rules      []Rule `json:"rules"`
	CrawlDelay string `json:"crawlDelay"`
	// Alone keeps a named group from repeating the rules of "*".
	Alone bool `json:"alone"`
}

// Note is what to show beside a field. A field with a problem is left out of the text.
type Note struct {
	Text    string `json:"text"`
	Problem bool   `json:"problem"`
}

// GroupNotes are the notes on one Group and on each of its rules.
type GroupNotes struct {
	Note
	Named bool   `json:"named"`
	Rules []Note `json:"rules"`
}

// File is a written Form, with notes in the form's order.
type File struct {
	Text     string       `json:"text"`
	Groups   []GroupNotes `json:"groups"`
	Sitemaps []Note       `json:"sitemaps"`
	Problems int          `json:"problems"`
}

// group is a Group with its fields checked.
type group struct {
	agents []string
	lines  []line
	delay  string
}

// Write makes the file. Targets, which may be nil, are the paths that the notes
// take their examples from.
func (f Form) Write(targets []string) File {
	file := File{Groups: make([]GroupNotes, len(f.Groups)), Sitemaps: make([]Note, len(f.Sitemaps))}
	groups := make([]group, len(f.Groups))
	var defaults group
	for i, g := range f.Groups {
		groups[i], file.Groups[i] = g.check(targets)
		if slices.Contains(groups[i].agents, "*") {
			defaults.lines = append(defaults.lines, groups[i].lines...)
			defaults.delay = cmp.Or(defaults.delay, groups[i].delay)
		}
	}
	var blocks []string
	if comment := strings.TrimSpace(f.Comment); comment != "" {
		blocks = append(blocks, "# "+strings.Join(strings.FieldsFunc(comment, unicode.IsControl), "\n# ")+"\n")
	}
	for i, g := range groups {
		notes := &file.Groups[i]
		file.Problems += countProblems(notes.Note) + countProblems(notes.Rules...)
		if len(g.agents) == 0 {
			continue
		}
		var repeated group
		if notes.Named = !slices.Contains(g.agents, "*"); notes.Named && !f.Groups[i].Alone {
			repeated = g.wouldLose(defaults)
		}
		if n := len(repeated.lines); n > 0 && notes.Text == "" {
			notes.Text = "Repeats " + plain.Count(n, "line") + " from *, since a named group replaces that group."
		}
		blocks = append(blocks, g.text(repeated))
	}
	var sitemaps string
	for i, text := range f.Sitemaps {
		if u, err := weburl.Parse(text); err == nil {
			sitemaps += "Sitemap: " + u.String() + "\n"
		} else if strings.TrimSpace(text) != "" {
			file.Sitemaps[i] = Note{"A sitemap needs its full URL, such as https://example.com/sitemap.xml.", true}
			file.Problems++
		}
	}
	if sitemaps != "" {
		blocks = append(blocks, sitemaps)
	}
	file.Text = strings.Join(blocks, "\n")
	return file
}

func countProblems(notes ...Note) (n int) {
	for _, note := range notes {
		if note.Problem {
			n++
		}
	}
	return n
}

func (g Group) check(targets []string) (group, GroupNotes) {
	var checked group
	token := regexp.MustCompile(`^(\*|[\w.-]+)$`)
	notes := GroupNotes{Rules: make([]Note, len(g.Rules))}
	for _, name := range strings.FieldsFunc(g.Agents, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }) {
		if !token.MatchString(name) {
			notes.Note = Note{fmt.Sprintf("%q is not an agent's name. Write just the token, such as Googlebot.", name), true}
			continue
		}
		if slices.Contains([]string{"all", "any", "everyone"}, strings.ToLower(name)) {
			notes.Note = Note{fmt.Sprintf("No agent is called %q. Write * for all.", name), true}
			continue
		} else if strings.EqualFold(name, "and") {
			continue
		}
		checked.agents = append(checked.agents, name)
		if meant := robots.LookupAgent(name).Suggestion(); meant != "" && !notes.Problem {
			notes.Text = name + " is not a known agent. Did you mean " + meant + "?"
		}
	}
	if delay := strings.TrimSpace(g.CrawlDelay); delay != "" {
		if ok, _ := regexp.MatchString(`^\d+(\.\d+)?$`, delay); ok {
			checked.delay = delay
		} else {
			notes.Note = Note{"The delay is a number of seconds, such as 5 or 0.5.", true}
		}
	}
	written := make([][]string, len(g.Rules))
	for i, rule := range g.Rules {
		var err error
		if written[i], err = rule.patterns(); err != nil {
			notes.Rules[i] = Note{plain.Sentence(err.Error()), true}
		}
		for _, pattern := range written[i] {
			if l := (line{rule.Allow, pattern}); !slices.Contains(checked.lines, l) {
				checked.lines = append(checked.lines, l)
			}
		}
	}
	own := checked.rules()
	for i, rule := range g.Rules {
		if !notes.Rules[i].Problem {
			notes.Rules[i].Text = rule.note(written[i], own, targets)
		}
	}
	if checked.agents == nil && checked.lines != nil && !notes.Problem {
		notes.Note = Note{"Name the agents that these rules are for, or write * for all.", true}
	}
	return checked, notes
}

// rules are the group's own lines, ready to judge by.
func (g group) rules() *robots.Rules {
	return robots.Parse([]byte(group{agents: []string{"*"}, lines: g.lines}.text(group{}))).For(robots.LookupAgent("*"))
}

// wouldLose returns what of the "*" group g must repeat. That leaves out what g
// itself overrules: repeating an Allow would open a hole in g's own Disallow.
func (g group) wouldLose(defaults group) group {
	own := g.rules()
	if own.Access() == robots.Blocked {
		return group{}
	}
	lost := group{delay: defaults.delay}
	for _, l := range defaults.lines {
		restated := slices.ContainsFunc(g.lines, func(o line) bool { return o.pattern == l.pattern })
		example := "/" + strings.TrimLeft(strings.TrimSuffix(l.pattern, "$"), "/")
		if !restated && (!l.allow || own.Decide(example).Allowed) {
			lost.lines = append(lost.lines, l)
		}
	}
	return lost
}

func (g group) text(repeated group) string {
	var b strings.Builder
	for _, agent := range g.agents {
		fmt.Fprintln(&b, "User-agent:", agent)
	}
	for _, l := range g.lines {
		fmt.Fprintln(&b, l)
	}
	if len(repeated.lines) > 0 {
		fmt.Fprintln(&b, "# Repeated from *, which a named group replaces:")
	}
	for _, l := range repeated.lines {
		fmt.Fprintln(&b, l)
	}
	if len(g.lines)+len(repeated.lines) == 0 {
		// Without a rule, the group would run on into the next.
		fmt.Fprintln(&b, "Disallow:")
	}
	if delay := cmp.Or(g.delay, repeated.delay); delay != "" {
		fmt.Fprintln(&b, "Crawl-delay:", delay)
	}
	return b.String()
}
