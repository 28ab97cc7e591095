package robots

import (
	"fmt"
	"slices"
	"strings"
)

// Checks of User-agent lines.

func (l *linter) checkAgentName(at *line) {
	value := l.text(at.value)
	if value == defaultToken || !l.checkEncoding(at) {
		return
	}
	name, googleName := RFC.nameIn(value), Google.nameIn(value)
	rest := value[len(name):]
	agent, _ := knownAgent(name)
	cutAgent, _ := knownAgent(googleName)
	n := note{code: CodeAgentName, severity: Warning, line: at.number, fix: write(keyUserAgent, name)}
	switch {
	case name == "":
		n.message = fmt.Sprintf("%s names no crawler, so this line does nothing. A name has no wildcards, and starts with a letter.", quote(value))
		n.fix = `Write the crawler's name alone, or "*" alone for all crawlers.`
	case equalFold(name, "Mozilla") && rest != "":
		n.message = "Crawlers look for their name, not their whole User-Agent header, so this line names only \"Mozilla\"."
		n.fix = "Write the crawler's name alone. Browsers do not read robots.txt."
		if meant := LookupAgent(value).Token; !hasPrefixFold(meant, name) {
			n.fix = write(keyUserAgent, meant)
		}
	case strings.HasPrefix(strings.TrimSpace(rest), ",") || namesAnother(name, rest):
		n.code, n.severity = CodeSeveralOnALine, Error
		n.message = fmt.Sprintf("A User-agent line names one crawler, so this group is for %s and not for %s.", clip(name), quote(strings.TrimLeft(rest, ", \t")))
		n.fix = "Write a User-agent line for each crawler, one below the other."
	case name == defaultToken:
		n.message = fmt.Sprintf("Only the * is read, so this group is for all crawlers, and %s is ignored.", quote(strings.TrimSpace(rest)))
	case strings.Contains(rest, "*"):
		n.message = fmt.Sprintf("A name has no wildcards: this line names only %s, not other crawlers whose names start with it.", clip(name))
		n.fix = fmt.Sprintf(`Write "User-agent: %s", and a line for each other crawler that you mean.`, clip(name))
	case cutAgent.Dialect == Google && cutAgent.Known && rest != value[len(googleName):] || agent.Known && strings.HasPrefix(rest, " ") && !strings.ContainsAny(rest, "(0123456789"):
		n.message = fmt.Sprintf("Crawlers cut the name short, so %s gives this group to %s itself.", quote(value), clip(googleName))
		n.fix = fmt.Sprintf(`Write the crawler's exact name, or "User-agent: %s" if that is meant.`, clip(googleName))
	case strings.HasPrefix(rest, "/"):
		n.severity = Info
		n.message = fmt.Sprintf("The version is ignored: this line names every version of %s.", clip(name))
		n.fixable, n.replacement = agent.Known && googleName == name, keyUserAgent.String()+": "+name
	case l.misspelledAgent(agent, rest):
		n.message = fmt.Sprintf("No crawler that we know is called %s. If you mean %s, it does not follow this group.", clip(name), agent.Suggestion())
		n.fix = write(keyUserAgent, agent.Suggestion())
	case googleName != value:
		n.severity = Info
		n.message = fmt.Sprintf("Google's parser, which other crawlers use too, ends a name at a digit, space or dot, and reads this one as %s.", quote(googleName))
		n.fix = "Keep the line if the crawler's operator documents this exact name."
	default:
		return
	}
	l.report(n)
}

// namesAnother reports whether rest, which follows name, starts with a known agent.
func namesAnother(name, rest string) bool {
	second := RFC.nameIn(strings.TrimLeft(rest, " \t;|"))
	_, known := knownAgent(second)
	return known && !equalFold(second, name)
}

// misspelledAgent is stricter than Suggestion: files rightly name many small
// crawlers, and many variants such as "SemrushBot-SA".
func (l *linter) misspelledAgent(a Agent, rest string) bool {
	meant := a.Suggestion()
	if meant == "" || rest != "" || hasPrefixFold(a.Token, meant+"-") || l.file.For(LookupAgent(meant)).Named() {
		return false
	}
	isParent := slices.ContainsFunc(catalogue(), func(known Agent) bool { return equalFold(known.Parent, a.Token) })
	return !isParent
}
