package robots

import (
	"fmt"
	"slices"
	"strings"
)

func (l *linter) checkDeadRules() {
	dead, complete := l.file.deadRules(func(i int32) bool {
		r := &l.file.rules[i]
		// "Allow: /" states the default, and people write it to be clear.
		statesDefault := r.allow && strings.Trim(r.value(l.file.source), "/*") == ""
		return statesDefault || l.broken[r.line] || l.flagged[lineCode{r.line, CodeDeadRule}]
	})
	repeats := l.repeatedRules()
	for _, d := range dead {
		n := note{code: CodeDeadRule, severity: Info, line: int32(d.Line), example: d.Example, fix: "Remove the line."}
		allow := l.lineAt(n.line).key == keyAllow
		switch instead := d.Instead; {
		case repeats[n.line] > 0:
			n.message, n.fixable = fmt.Sprintf("it repeats line %d", repeats[n.line]), true
		case d.Example == "":
			n.message, n.severity = "it matches no URL that a crawler would ask for", Warning
			n.fix = "Spell the pattern as the URL is sent, or remove the line."
		case instead.Allowed != allow:
			n.severity = Warning
			n.message = fmt.Sprintf("line %d (%s) always outranks it, as on %s", instead.Line, clip(instead.Rule), clip(d.Example))
			n.fix = fmt.Sprintf("The longest pattern wins, so make this one longer than that on line %d, or remove it.", instead.Line)
			if instead.Line == 0 {
				n.message, n.fix = "/robots.txt itself is always allowed", "Remove the line."
			}
		case instead.Line == 0:
			n.message = fmt.Sprintf("no rule would block %s", clip(d.Example))
			n.fix = "Remove the line, unless it is meant to hold when a wider Disallow is added."
		default:
			n.message = fmt.Sprintf("line %d (%s) already covers %s", instead.Line, clip(instead.Rule), clip(d.Example))
			n.fix = fmt.Sprintf("Remove the line, unless it is meant to hold when line %d is gone.", instead.Line)
		}
		n.message = "Removing this rule changes no verdict: " + n.message + "."
		l.report(n)
	}
	if !complete {
		l.report(note{
			code: CodeDeadRule, severity: Info, line: 1,
			message: "Not proved: the file has too many overlapping rules to examine them all, so there may be more dead rules than are listed.",
			fix:     "Use fewer rules with wildcards.",
		})
	}
}

// repeatedRules maps the line of each rule that its group has already to the
// first such line. Only these can go unasked: any other dead rule comes back
// to life when the rule that covers it is lifted.
func (l *linter) repeatedRules() map[int32]int32 {
	first, repeats := l.firstLines(), map[int32]int32{}
	for g, group := range l.file.groups {
		for _, r := range l.file.rules[group.firstRule:group.endRule] {
			if line := first[ruleKey{g, r.allow, r.value(l.file.source)}]; line != r.line {
				repeats[r.line] = line
			}
		}
	}
	return repeats
}

// ruleKey is equal for the rules of one group that are written alike.
type ruleKey struct {
	group   int
	allow   bool
	pattern string
}

// firstLines maps each rule to the first line of its group that has it.
func (l *linter) firstLines() map[ruleKey]int32 {
	if l.firstLineOf != nil {
		return l.firstLineOf
	}
	l.firstLineOf = make(map[ruleKey]int32, len(l.file.rules))
	for g, group := range l.file.groups {
		for _, r := range slices.Backward(l.file.rules[group.firstRule:group.endRule]) {
			l.firstLineOf[ruleKey{g, r.allow, r.value(l.file.source)}] = r.line
		}
	}
	return l.firstLineOf
}
