package robots

import (
	"fmt"
	"slices"
	"sort"
	"strings"
)

// Checks of an Allow or Disallow line by itself.

func (l *linter) checkRule(at *line) {
	value := l.text(at.value)
	if value == "" {
		return
	}
	if len(l.file.agents) == 0 || at.number < l.file.agents[0].line {
		l.reportBroken(note{
			code: CodeRuleOutsideGroup, severity: Error, line: at.number,
			message: "No User-agent line comes before this rule, so every crawler ignores it.",
			fix:     `Put "User-agent: *" above it, or move it into a group.`,
		})
		return
	}
	classes := classesIn(value)
	if classes&encodedForRFC != 0 && (!l.checkEncoding(at) || !l.checkOnePath(at)) || !canMatch(value) {
		return
	}
	if at.text.end < at.whole.end && l.file.source[at.text.end] == '#' {
		l.report(note{
			code: CodeTypo, severity: Warning, line: at.number,
			message: fmt.Sprintf("# starts a comment, so the pattern is just %s and covers all that starts so. Crawlers never send a URL's fragment.", quote(value)),
			fix:     "Remove the rule if it is about a fragment. Write %23 for a # in a path, or put a space before a comment.",
		})
	}
	if classes&changesForRFC != 0 || strings.Contains(value, neverInQuery) {
		l.checkEscapes(at)
	}
	if at.key == keyDisallow {
		l.checkDisclosure(at)
	}
}

// checkOnePath reports whether the rule holds just one.
func (l *linter) checkOnePath(at *line) bool {
	words := strings.Fields(l.text(at.value))
	isPath := func(word string) bool { return len(word) > 1 && word[0] == '/' || strings.HasPrefix(word, "*.") }
	if len(words) < 2 || !slices.ContainsFunc(words[1:], isPath) {
		return true
	}
	l.reportBroken(note{
		code: CodeSeveralOnALine, severity: Error, line: at.number,
		message: fmt.Sprintf("A rule holds one pattern, so these are read as one with a space in it, which does not match %s.", clip(strings.TrimRight(words[0], ",;"))),
		fix:     fmt.Sprintf("Write a line starting with \"%s:\" for each path.", at.key),
	})
	return false
}

// checkEscapes looks for a URL that the rule matches under RFC 9309 but not for Google.
func (l *linter) checkEscapes(at *line) {
	value := l.text(at.value)
	rfc, google := l.loneRule(value, RFC), l.loneRule(value, Google)
	googleMisses := func(target shape) bool { return google.winner(shape(RFC.spell(string(target)))) == 0 }
	if rfc.entries[0].glob == google.entries[0].glob && !strings.Contains(value, neverInQuery) {
		return
	}
	example, ok := rfc.example(rfc.entries[0], googleMisses)
	if !ok || l.groupHasBothSpellings(at, rfc.entries[0].glob) {
		return
	}
	n := note{code: CodeEscape, severity: Warning, line: at.number, example: example}
	if encoded := encodeRawBytes(value); google.matchesUnprepared(example) {
		n.message = fmt.Sprintf("Browsers send this URL as %s. Google compares a pattern as written, and has not said how Googlebot sends it. RFC 9309 crawlers match both spellings.", clip(example))
		n.fix = "Keep the rule, and add one that is spelled as browsers send the URL."
	} else if encoded != value {
		n.message = fmt.Sprintf("Google compares a pattern as written, so this one misses %s, where a raw character is escaped. RFC 9309 crawlers match it.", clip(example))
		n.fix = write(at.key, encoded)
		l.broken[at.number] = true
	} else {
		n.message = fmt.Sprintf("Google compares escapes as written, so this pattern misses %s. RFC 9309 crawlers match it.", clip(example))
		n.fix = "Spell the pattern as the site's links do, with a rule for each spelling that they use."
	}
	// Sites do link to "?next=%2Fa" and to "/a|b", and then the rule works as it is.
	if !strings.ContainsAny(value, " \t\"<>") && !hasNeedlessEscape(value) {
		n.severity = Info
	}
	l.report(n)
}

// groupHasBothSpellings reports whether the rule's group also has it in the
// canonical spelling, as checkEscapes would advise.
func (l *linter) groupHasBothSpellings(at *line, canonical glob) bool {
	f := l.file
	group := sort.Search(len(f.groups), func(g int) bool {
		end := f.groups[g].endRule
		return end > 0 && f.rules[end-1].line >= at.number
	})
	pattern, endings := RFC.spell(canonical.text), []string{"", "*"}
	if canonical.anchored {
		endings = []string{"$"}
	}
	return slices.ContainsFunc(endings, func(ending string) bool {
		line := l.firstLines()[ruleKey{group, at.key == keyAllow, pattern + ending}]
		return line != 0 && line != at.number
	})
}

func (l *linter) loneRule(value string, d Dialect) *ruleSet {
	return newRuleSet(d.appendEntries(nil, value, false, 0), d, l.budget)
}

// encodeRawBytes escapes the ASCII bytes that a URL cannot hold raw.
func encodeRawBytes(pattern string) string {
	var encoded []byte
	for i := range len(pattern) {
		if c := pattern[i]; c < 0x80 && byteClasses[c]&encodedForRFC != 0 {
			encoded = appendEscape(encoded, c)
		} else {
			encoded = append(encoded, c)
		}
	}
	return string(encoded)
}

func hasNeedlessEscape(pattern string) bool {
	for i := range len(pattern) {
		if isEscape(pattern, i) && isUnreserved(unescape(pattern[i:])) {
			return true
		}
	}
	return false
}

// isSensitive holds names that tell an intruder something. Every site has an
// /admin and a /private, so those do not.
func isSensitive(segment string) bool {
	name, extension, _ := strings.Cut(segment, ".")
	switch name {
	case "backup", "backups", "dump", "dumps", "passwords", "credentials", "phpmyadmin":
		return true
	}
	switch extension {
	case "git", "svn", "env", "htpasswd", "ssh", "aws", "sql", "sql.gz", "bak", "pem", "key":
		return true
	}
	return name == "secret" || name == "secrets" || name == "confidential" ||
		strings.HasPrefix(name, "secret-") || strings.HasPrefix(name, "confidential-")
}

func (l *linter) checkDisclosure(at *line) {
	value := strings.TrimSuffix(l.text(at.value), "$")
	for segment := range strings.SplitSeq(strings.ToLower(value), "/") {
		if isSensitive(segment) && !strings.Contains(segment, "*") {
			l.report(note{
				code: CodeDisclosesPath, severity: Info, line: at.number,
				message: fmt.Sprintf("Anyone can read robots.txt, so this line advertises %s. Disallow hides nothing: a blocked URL can still be fetched, and indexed from links.", clip(value)),
				fix:     "Protect it with a password or take it off the server, then remove the line.",
			})
			return
		}
	}
}
