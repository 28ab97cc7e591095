package robots

import (
	"fmt"
	"strings"
)

// Checks of what rules do among the other rules of their groups.

func (l *linter) checkConflicts(s *ruleSet) {
	type pattern struct {
		glob
		length int
	}
	allows := map[pattern]rank{}
	for _, e := range s.entries {
		if p := (pattern{e.glob, e.rank.length()}); e.rank.allows() {
			allows[p] = max(allows[p], e.rank)
		}
	}
	for _, e := range s.entries {
		if e.rank.allows() {
			continue
		}
		allow, ok := allows[pattern{e.glob, e.rank.length()}]
		if !ok {
			continue
		}
		allowLine, line := l.file.rules[allow.rule()].line, l.file.rules[e.rank.rule()].line
		n := note{
			code: CodeConflict, severity: Warning, line: line,
			message: fmt.Sprintf("Line %d allows the same pattern. Order does not matter and Allow wins a tie, so this rule blocks nothing", allowLine),
			fix:     fmt.Sprintf("Remove line %d to block it, or this line to allow it.", allowLine),
		}
		if n.example, ok = s.example(entry{e.glob, allow}, nil); ok {
			n.message += ": " + clip(n.example) + " is allowed"
		}
		n.message += "."
		l.broken[allowLine] = true
		l.reportBroken(n)
	}
}

func (l *linter) checkPatterns(g int32, s *ruleSet) {
	for i := l.file.groups[g].firstRule; i < l.file.groups[g].endRule; i++ {
		switch r := &l.file.rules[i]; {
		case l.broken[r.line]:
		case !canMatch(r.value(l.file.source)):
			l.reportNoSlash(r, s)
		case !r.allow:
			l.checkPrefixTrap(i, s)
		}
	}
}

func (l *linter) reportNoSlash(r *rule, s *ruleSet) {
	value := r.value(l.file.source)
	k, verdict := keyDisallow, "allowed"
	if r.allow {
		k, verdict = keyAllow, "blocked"
	}
	meant := withLeadingSlash(value)
	n := note{
		code: CodeNoLeadingSlash, severity: Warning, line: r.line, fix: write(k, meant),
		message: "A pattern is compared with the path, which starts with /, so this rule matches nothing",
	}
	mended := l.loneRule(meant, RFC)
	stillWrong := func(target shape) bool { return s.winner(target).allows() != r.allow }
	if example, ok := mended.example(mended.entries[0], stillWrong); ok {
		n.severity, n.example = Error, example
		n.message += fmt.Sprintf(": %s is still %s", clip(example), verdict)
	}
	n.message += "."
	l.reportBroken(n)
}

// withLeadingSlash guesses the pattern that value was meant to be.
func withLeadingSlash(value string) string {
	value = strings.TrimPrefix(strings.TrimLeft(strings.Trim(value, `"'`), "^: \t"), "./")
	if host, _, ok := strings.Cut(value, "/"); ok && strings.Count(host, ".") > 1 && isLetter(host[0]) {
		value = "https://" + value
	}
	switch value = withoutOrigin(value); {
	case canMatch(value):
		return value
	case value != "" && strings.IndexByte("?&.=", value[0]) >= 0:
		return "/*" + value
	}
	return "/" + value
}

func (l *linter) checkPrefixTrap(i int32, s *ruleSet) {
	r := &l.file.rules[i]
	value := r.value(l.file.source)
	name := value[strings.LastIndexByte(value, '/')+1:]
	// Only a short plain word is likely to start other names.
	const longestWord = 12
	isWord := name != "" && len(name) <= longestWord && RFC.nameIn(name) == name && isLetter(name[len(name)-1])
	if !isWord || strings.ContainsAny(value, "*?$") || classesIn(value)&encodedForRFC != 0 {
		return
	}
	example := value + "-guide.html"
	if name == "admin" {
		example = value + "istrator/"
	}
	if winner := s.winner(shape(RFC.appendTarget(nil, example))); winner == 0 || winner.rule() != i {
		return
	}
	shown := clip(value)
	l.report(note{
		code: CodePrefixTrap, severity: Info, line: r.line, example: example,
		message: "A pattern matches every path that starts with it, so this would also block a URL such as " + clip(example) + ".",
		fix:     `If you mean only the folder, write "Disallow: ` + shown + `/" and "Disallow: ` + shown + `$".`,
	})
}
