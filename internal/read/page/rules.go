package page

import (
	"slices"
	"strings"
	"time"

	"github.com/crawlvet/crawlvet/robots"
)

// Rules is what a page's directives, added up, tell one agent.
type Rules struct {
	// Noindex is set by noindex, by none and by an unavailable_after that has passed.
	Noindex bool
	// Expired says that only such a date set Noindex.
	Expired bool
	// Source is the directive that set Noindex.
	Source   Directive
	Nofollow bool
	// NofollowSource is the directive that set Nofollow.
	NofollowSource Directive
	// Conflicts has a sentence for each rule that contradicts another one
	// addressed to the same agents. The stricter of the two holds.
	Conflicts []string
	// Directives lists each rule that binds the agent once: "noindex", "max-snippet:20".
	Directives []string
}

// RulesFor adds up the directives that bind agent. It allocates nothing for a page that has none.
func RulesFor(directives []Directive, agent robots.Agent, now time.Time) Rules {
	var rules Rules
	var said []statement
	for _, d := range directives {
		for _, r := range d.rules() {
			if !binds(r.agent, agent) {
				continue
			}
			if text := r.String(); !slices.Contains(rules.Directives, text) {
				rules.Directives = append(rules.Directives, text)
			}
			rules.apply(r, d, now)
			said = append(said, statement{r, d})
		}
	}
	for _, pair := range [...][2]string{{"index", "noindex"}, {"follow", "nofollow"}} {
		if conflict := findConflict(said, pair[0], pair[1]); conflict != "" {
			rules.Conflicts = append(rules.Conflicts, conflict)
		}
	}
	return rules
}

func (rules *Rules) apply(r rule, source Directive, now time.Time) {
	if r.means("noindex") && (!rules.Noindex || rules.Expired) {
		rules.Noindex, rules.Expired, rules.Source = true, false, source
	}
	if r.name == "unavailable_after" && !rules.Noindex {
		if date := parseDate(r.value); !date.IsZero() && now.After(date) {
			rules.Noindex, rules.Expired, rules.Source = true, true, source
		}
	}
	if r.means("nofollow") && !rules.Nofollow {
		rules.Nofollow, rules.NofollowSource = true, source
	}
}

// means takes noindex or nofollow, which "none" stands for.
func (r rule) means(restriction string) bool { return r.name == restriction || r.name == "none" }

// binds reports whether a rule addressed to name applies. An agent that borrows
// another operator's robots.txt group, as Applebot does, does not borrow its directives.
func binds(name string, agent robots.Agent) bool {
	if name == "" || strings.EqualFold(name, agent.Token) {
		return true
	}
	if !strings.EqualFold(name, agent.Parent) {
		return false
	}
	operator := robots.LookupAgent(agent.Parent).Operator
	return operator == "" || operator == agent.Operator
}

// statement is a rule and where it was said.
type statement struct {
	rule
	source Directive
}

// findConflict does not count "index" for all beside "noindex" for one agent,
// which is how an exception is written.
func findConflict(said []statement, permission, restriction string) string {
	for _, yes := range said {
		if yes.name != permission {
			continue
		}
		for _, no := range said {
			switch {
			case !no.means(restriction), yes.agent == "" && no.agent != "":
			case yes.source == no.source:
				return yes.source.String() + " says both " + permission + " and " + no.name
			default:
				return yes.source.String() + " says " + permission + ", but " + no.source.String() + " says " + no.name
			}
		}
	}
	return ""
}
