package robots

import (
	"fmt"
	"slices"
)

// Checks of how lines form groups, and of which agents follow them.

func (l *linter) checkGroups() {
	named, _ := namedAgents(l.file)
	audiences := l.file.audiences(named, RFC)
	var defaults *ruleSet
	checked := make([]bool, len(l.file.groups))
	for _, a := range audiences {
		s := l.file.ruleSet(a.groups, RFC, l.budget)
		l.checkConflicts(s)
		for _, g := range a.groups {
			if !checked[g] {
				checked[g] = true
				l.checkMerge(g, a, s)
				l.checkPatterns(g, s)
			}
		}
		switch {
		case a.agent.Token == defaultToken:
			defaults = s
		case defaults != nil && a.heedsDefault:
			l.checkDroppedRules(a, s, defaults)
		}
	}
	l.checkSearchAccess()
	l.checkAssets()
	l.checkDelays()
}

func (l *linter) agentName(agentLine int32) string {
	return clip(l.text(l.file.agents[agentLine].value))
}

// checkMerge looks for a run of User-agent lines that its author saw as two groups.
func (l *linter) checkMerge(g int32, a audience, s *ruleSet) {
	group := l.file.groups[g]
	rules := l.file.rulesOf(g)
	if len(rules) == 0 {
		return
	}
	split, cause := l.findSplit(group, rules[0].line)
	if split < 0 {
		return
	}
	victim := l.findVictim(group, split)
	if victim < 0 {
		return
	}
	name := l.agentName(victim)
	if _, found := slices.BinarySearch(a.agentLines, victim); !found {
		s = l.file.ruleSet([]int32{g}, RFC, l.budget)
	}
	for i := group.firstRule; i < group.endRule; i++ {
		entries := s.entriesOf(i)
		if l.file.rules[i].allow || len(entries) == 0 {
			continue
		}
		example, ok := s.example(entries[0], nil)
		if !ok {
			continue
		}
		n := note{code: CodeMergedGroups, severity: Error, line: l.file.agents[split].line, example: example}
		switch {
		case name == defaultToken:
			name = "every crawler"
		case cause == "" && group.endAgent-group.firstAgent > 3:
			n.severity = Info // long lists of bots are often spaced out on purpose
		case cause == "":
			n.severity = Warning
		}
		if cause == "" {
			cause = "A blank line"
		}
		n.message = fmt.Sprintf("%s does not end a group, so the rules below also bind line %d: line %d blocks %s for %s.",
			cause, l.file.agents[victim].line, l.file.rules[i].line, clip(example), name)
		n.fix = `End the group above with a rule. An empty "Disallow:" allows everything.`
		l.report(n)
		return
	}
}

// findVictim returns a User-agent line above split, "*" for choice, whose agent is
// not named below it too, or -1.
func (l *linter) findVictim(g group, split int32) int32 {
	below := map[string]bool{}
	for _, a := range l.file.agents[split:g.endAgent] {
		below[toLower(l.text(a.value))] = true
	}
	victim := int32(-1)
	for i := g.firstAgent; i < split; i++ {
		if name := toLower(l.text(l.file.agents[i].value)); !below[name] && (victim < 0 || name == defaultToken) {
			victim = i
		}
	}
	return victim
}

// findSplit returns the last User-agent line of a group that looks like the start
// of another, or -1, and the directive that makes it look so, or "" for a blank line.
func (l *linter) findSplit(g group, firstRuleLine int32) (split int32, cause string) {
	split = -1
	// In a file with a blank line after every line, one means nothing.
	doubleSpaced := l.lineAt(firstRuleLine - 1).whole.empty()
	for i := g.firstAgent + 1; i < g.endAgent; i++ {
		previous := l.file.agents[i-1]
		for number := previous.line + 1; number < l.file.agents[i].line; number++ {
			switch between := l.lineAt(number); {
			case between.key != keyNone:
				split, cause = i, "A "+clip(l.text(between.name))+" line"
			case between.whole.empty() && cause == "" && (!doubleSpaced || isDefaultGroup(l.text(previous.value))):
				split = i
			}
		}
	}
	return split, cause
}

// checkDroppedRules looks for URLs that "*" blocks and a named group says nothing of.
func (l *linter) checkDroppedRules(a audience, own, defaults *ruleSet) {
	// Where either group blocks by default, the author meant them to differ.
	fallback := own.winner(everyTarget)
	if !fallback.allows() || !defaults.winner(everyTarget).allows() {
		return
	}
	// A group that only says "all is allowed" may well mean it.
	severity := Warning
	if !own.someRuleWins(false) && (fallback != 0 || l.file.groups[a.groups[0]].hasEmptyRule) {
		severity = Info
	}
	const enough = 5
	var lines []int
	var first string
	for _, e := range defaults.entries {
		if len(lines) == enough || l.budget.spent() {
			break
		}
		if e.rank.allows() {
			continue
		}
		example, ok := defaults.example(e, func(target shape) bool { return own.winner(target) == fallback })
		if !ok {
			continue
		}
		if lines = append(lines, int(l.file.rules[e.rank.rule()].line)); first == "" {
			first = example
		}
	}
	if lines == nil {
		return
	}
	which := lineList(slices.Compact(lines))
	if len(lines) == enough {
		which = fmt.Sprintf("line %d and others", lines[0])
	}
	l.report(note{
		code: CodeGroupDropsRules, severity: severity, line: l.file.agents[a.agentLines[0]].line, example: first,
		message: fmt.Sprintf("A named group replaces the * group and does not add to it, so %s may fetch %s, which line %d blocks for other crawlers.",
			clip(a.agent.Token), clip(first), lines[0]),
		fix: fmt.Sprintf("Repeat here the * rules that should bind it (%s).", which),
	})
}
