package robots

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Checks of one line's syntax.

func (l *linter) checkLine(at *line) {
	if unread := l.text(span{at.text.end, at.whole.end}); strings.HasPrefix(strings.TrimSpace(unread), "\x00") {
		l.reportBroken(note{
			code: CodeEncoding, severity: Warning, line: at.number,
			message: "The line holds a NUL byte, and Google reads nothing after it.",
			fix:     "Save the file as plain text in UTF-8.",
		})
	}
	if at.text.empty() || !l.checkKey(at) || !l.checkOneDirective(at) {
		return
	}
	if at.text.end-at.whole.start >= maxLineLength && at.text.end < at.whole.end {
		l.reportBroken(note{
			code: CodeOverSize, severity: Error, line: at.number,
			message: "Google reads only the first 16,663 bytes of a line, so this one is cut short.",
			fix:     "Shorten the line.",
		})
	}
	switch at.key {
	case keyUserAgent:
		l.checkAgentName(at)
	case keyAllow, keyDisallow:
		l.checkRule(at)
	case keySitemap:
		l.checkSitemap(at)
	}
}

// intendedKey guesses what a line that crawlers skip was meant to be.
func (l *linter) intendedKey(at *line) key {
	text := l.text(at.text)
	text = text[:min(len(text), 40)]
	name, _, _ := strings.Cut(strings.Replace(text, "：", ":", 1), ":")
	firstWord := name
	if end := strings.IndexAny(name, " \t=;/"); end >= 0 {
		firstWord = name[:end]
	}
	guesses := slices.Compact([]string{withoutSeparators(name), withoutSeparators(firstWord)})
	for _, guess := range guesses {
		for k := keyUserAgent; k <= keyRequestRate; k++ {
			// A short key is close to other words by chance.
			if want := withoutSeparators(k.String()); editDistance(guess, want, 3) <= min(len(want)/3, 2) && (k != keyHost || guess == want) {
				return k
			}
		}
	}
	return keyUnknown
}

// isRetired reports whether name is an indexing directive, which has no effect here.
func isRetired(name string) bool {
	return slices.Contains([]string{"noindex", "nofollow", "noarchive", "nosnippet", "index", "follow"}, withoutSeparators(name))
}

// checkKey reports whether crawlers recognise the line.
func (l *linter) checkKey(at *line) bool {
	if at.key <= keyUnknown {
		l.reportBroken(l.skippedLine(at))
		return false
	}
	name, value := l.text(at.name), l.text(at.value)
	if equalFold(name, at.key.String()) && strings.Contains(l.text(span{at.name.end, at.value.start}), ":") {
		return true
	}
	n := note{
		code: CodeTypo, severity: Warning, line: at.number, fix: write(at.key, value),
		fixable: true, replacement: strings.TrimSpace(at.key.String() + ": " + value),
	}
	switch {
	case equalFold(name, at.key.String()):
		n.message = "The colon is missing. Google reads the line anyway, but other crawlers may skip it."
	case hasPrefixFold(name, at.key.String()+" ") && strings.ContainsAny(name, "/*") || at.key == keySitemap && strings.HasPrefix(value, "//"):
		l.reportBroken(note{
			code: CodeTypo, severity: Error, line: at.number,
			message: fmt.Sprintf("The colon after %s is missing, so the line is split at a later one and its value is %s.", at.key, quote(value)),
			fix:     write(at.key, strings.TrimSpace(l.text(at.text)[len(at.key.String()):])),
		})
		return false
	default:
		n.message = fmt.Sprintf("Google reads %s as %s, but other crawlers may skip the line.", quote(name), at.key)
		// "Allowed-hosts" is read as Allow, but rewriting it would hide the mistake.
		n.fixable = editDistance(withoutSeparators(name), withoutSeparators(at.key.String()), 3) < 3
	}
	l.report(n)
	return true
}

func (l *linter) skippedLine(at *line) note {
	text, name := l.text(at.text), l.text(at.name)
	n := note{code: CodeTypo, severity: Warning, line: at.number}
	switch k := l.intendedKey(at); {
	case isRetired(name):
		n.code = CodeUnsupportedDirective
		n.message = fmt.Sprintf("%s does nothing in robots.txt: the pages can still be crawled and indexed.", clip(name))
		n.fix = "Use a robots meta tag or an X-Robots-Tag header, and leave those pages allowed so that crawlers can see it."
	case k != keyUnknown:
		n.message = fmt.Sprintf("Crawlers skip this line: they do not read %s as a %s directive.", quote(text), k)
		n.fix = fmt.Sprintf(`Start the line with "%s:" in plain ASCII, and give it one value.`, k)
		if k <= keyDisallow && !equalFold(text, k.String()) {
			n.severity = Error
		}
	case at.key == keyUnknown && strings.Contains(text, ":") && RFC.nameIn(name) == name && !strings.HasPrefix(l.text(at.value), "//"):
		n.code = CodeUnsupportedDirective
		n.message = fmt.Sprintf("%s is not a directive that the main crawlers know, so they skip this line.", quote(name))
		n.fix = "Remove the line, unless a crawler that you care about documents it."
	default:
		n.message = "This line is not a directive, so crawlers skip it."
		n.fix = `Write it as "Key: value", or start it with # if it is a remark.`
	}
	return n
}

// checkOneDirective reports whether the line holds just one.
func (l *linter) checkOneDirective(at *line) bool {
	value := l.text(at.value)
	second := secondDirective(value)
	if second < 0 {
		return true
	}
	l.reportBroken(note{
		code: CodeSeveralOnALine, severity: Error, line: at.number,
		message: fmt.Sprintf("Only the first key of a line is read, so %s is no directive but part of this %s value.", quote(value[second:]), at.key),
		fix:     "Put each directive on a line of its own.",
	})
	return false
}

// secondDirective finds a key and its colon inside a value.
func secondDirective(value string) int {
	for colon := indexFrom(value, 0, ':'); colon < len(value); colon = indexFrom(value, colon+1, ':') {
		before := strings.TrimRight(value[:colon], " \t")
		for _, k := range []key{keyDisallow, keyAllow, keyUserAgent, keySitemap, keyCrawlDelay} {
			start := len(before) - len(k.String())
			if start < 0 || !equalFold(before[start:], k.String()) {
				continue
			}
			// "/wiki/Sitemap:Help" is a path, and "/aDisallow: /b" is a lost line end.
			rest := value[colon+1:]
			if start == 0 || isSpace(value[start-1]) || rest == "" || isSpace(rest[0]) || rest[0] == '/' || rest[0] == '*' {
				return start
			}
		}
	}
	return -1
}

// checkEncoding reports whether the value's bytes are the text that they seem.
func (l *linter) checkEncoding(at *line) bool {
	value := l.text(at.value)
	n := note{code: CodeEncoding, severity: Error, line: at.number}
	invisible := func(r rune) bool {
		return r != '\t' && !unicode.IsPrint(r) && r != '\u200C' && r != '\u200D' && r != '\u3000'
	}
	switch {
	case !utf8.ValidString(value):
		n.message = fmt.Sprintf("The line is not UTF-8 (Latin-1 or Shift_JIS, perhaps). It matches the bytes %s, and misses the same text in a URL, which is UTF-8.", quote(value))
		n.fix = "Save the file as UTF-8."
	case strings.ContainsRune(value, utf8.RuneError):
		n.message = "The line holds U+FFFD, which an editor leaves where it could not read a character, so it misses the URLs that were meant."
		n.fix = "Type the text again, and save the file as UTF-8."
	case strings.ContainsFunc(value, invisible):
		n.message = fmt.Sprintf("The value holds an invisible character, shown here as an escape: %s. It counts when comparing.", quote(value))
		n.fix = write(at.key, strings.Join(strings.FieldsFunc(value, invisible), ""))
	default:
		return true
	}
	l.reportBroken(n)
	return false
}

func (l *linter) checkSitemap(at *line) {
	value := l.text(at.value)
	if u, err := url.Parse(value); err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https" || u.Scheme == "ftp") && !strings.Contains(value, " http") {
		return
	}
	n := note{
		code: CodeRelativeSitemap, severity: Warning, line: at.number,
		message: fmt.Sprintf("%s is not a full URL, so search engines may never fetch this sitemap.", quote(value)),
		fix:     `Give the scheme and the host, as in "Sitemap: https://example.com/sitemap.xml".`,
	}
	switch {
	case strings.Contains(value, " http"):
		n.code, n.message = CodeSeveralOnALine, "A Sitemap line holds one URL, so these are read as one that does not exist."
		n.fix = "Write a Sitemap line for each. A file may have any number."
	case strings.HasPrefix(value, "//"):
		n.fix = write(keySitemap, "https:"+value)
	case strings.HasPrefix(value, "/"):
		n.fix = fmt.Sprintf(`Give the scheme and the host, as in "Sitemap: https://example.com%s".`, clip(value))
	}
	l.report(n)
}
