package robots

import (
	"bytes"
	"fmt"
	"net/url"
	"path"
	"slices"
)

// Checks of the file as a whole.

func (l *linter) checkLocation(address string) {
	u, err := url.Parse(address)
	if address == "" || err != nil || u.Path == ownPath {
		return
	}
	// Under any other name it is likely a draft that someone put up to be checked.
	severity := Warning
	if equalFold(path.Base(u.Path), "robots.txt") {
		severity = Error
	}
	l.report(note{
		code: CodeWrongLocation, severity: severity, line: 1,
		message: fmt.Sprintf("Crawlers never ask for %s: they read only /robots.txt, in lower case, at the root of each host.", clip(u.EscapedPath())),
		fix:     fmt.Sprintf("Serve the file at %s://%s/robots.txt.", u.Scheme, u.Host),
	})
}

// checkFormat reports whether the lines of the file are worth checking.
func (l *linter) checkFormat(body []byte) bool {
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return bytes.HasPrefix(body, []byte(p)) })
	}
	n := note{code: CodeNotRobotsTxt, severity: Error, line: 1, fix: "Save the file as plain text in UTF-8."}
	switch {
	case l.file.IsUTF16():
		n.message = "The file is UTF-16, which crawlers do not decode"
	case starts(`{\rtf`):
		n.message = "The file is a rich text (RTF) document"
	case starts("PK\x03\x04", "\xD0\xCF\x11\xE0", "%PDF-", "\x1F\x8B"):
		n.message = "The file is a document or an archive, not text"
	case l.file.IsHTML():
		n.message = "The file is an HTML page"
		n.fix = "Serve plain text at /robots.txt, or answer 404 if the site has no rules."
	case l.isProse():
		n.message = "No line of the file is a directive"
		n.fix = `Start with a line such as "User-agent: *", or answer 404 if the site has no rules.`
	default:
		return true
	}
	if len(l.file.rules) == 0 {
		n.message += ", so it has no rules and everything is allowed."
	} else {
		n.message += fmt.Sprintf(", yet crawlers obey the lines in it that look like rules, such as line %d.", l.file.rules[0].line)
	}
	l.report(n)
	return false
}

// isProse reports whether the file has text, but nothing like a directive.
func (l *linter) isProse() bool {
	hasText := false
	for i := range l.lines {
		at := &l.lines[i]
		if at.key > keyUnknown || l.intendedKey(at) != keyUnknown || isRetired(l.text(at.name)) {
			return false
		}
		hasText = hasText || !at.text.empty()
	}
	return hasText
}

func (l *linter) checkSize(linesRead int32) {
	if l.file.truncated {
		l.report(note{
			code: CodeOverSize, severity: Error, line: linesRead + 1,
			message: "The file is over 500 KiB. Crawlers obey the lines above this one, and ignore this one and the rest.",
			fix:     "Replace runs of similar rules with one folder or wildcard rule, and put the important rules first.",
		})
	}
}
