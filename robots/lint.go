package robots

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// LintOptions adjust [Lint]. The zero value runs every check that needs no URL.
type LintOptions struct {
	// URL is where the file was asked for, if it was fetched.
	URL string
	// SkipProofs leaves out the search for dead rules, which on a very large file
	// can take half a second.
	SkipProofs bool
}

// Lint reports what is wrong or surprising in a robots.txt, in line order.
//
// The comment "# crawlvet: ignore CODE, CODE" silences those codes for its line
// or, on a line of its own, for the whole file.
func Lint(body []byte, options LintOptions) []Finding {
	return lint(body, options).findings()
}

// linter collects what the checks in the lint_*.go files report.
type linter struct {
	file    *File
	lines   []line // those that are not blank
	budget  *budget
	notes   []*note
	flagged map[lineCode]bool // reported or silenced; line 0 is the whole file
	// broken marks lines with a fault that explains whatever else is odd about them.
	broken      map[int32]bool
	firstLineOf map[ruleKey]int32 // built on demand
}

type lineCode struct {
	line int32
	code Code
}

// note is a Finding in the making.
type note struct {
	code         Code
	severity     Severity
	line         int32
	summary      string // if narrower than that of the code
	message, fix string
	example      string
	// A fixable note's line is mended by putting replacement in place of its text.
	fixable     bool
	replacement string
}

// lintSteps bounds the checks that compare groups, which in a hostile file
// could be quadratic. Real files need a small part of it.
const lintSteps = 4_000_000

func lint(body []byte, options LintOptions) *linter {
	l := &linter{file: Parse(body), budget: &budget{lintSteps}, flagged: map[lineCode]bool{}, broken: map[int32]bool{}}
	l.lines = make([]line, 0, len(l.file.rules)+len(l.file.agents)+len(l.file.others))
	s := newScanner(l.file.source)
	for s.next() {
		if !s.trim(s.whole).empty() {
			l.lines = append(l.lines, s.line)
			l.readIgnoreComment(&s.line)
		}
	}
	l.checkLocation(options.URL)
	if !l.checkFormat(body) {
		return l
	}
	l.checkSize(s.number)
	for i := range l.lines {
		l.checkLine(&l.lines[i])
	}
	l.checkGroups()
	if !options.SkipProofs {
		l.checkDeadRules()
	}
	return l
}

func (l *linter) readIgnoreComment(at *line) {
	_, comment, _ := strings.Cut(l.text(span{at.text.end, at.whole.end}), "crawlvet:")
	codes, ok := strings.CutPrefix(strings.TrimSpace(comment), "ignore ")
	if !ok {
		return
	}
	number := at.number
	if at.text.empty() {
		number = 0
	}
	for _, code := range strings.Fields(strings.ReplaceAll(codes, ",", " ")) {
		l.flagged[lineCode{number, Code(code)}] = true
	}
}

func (l *linter) text(s span) string { return s.in(l.file.source) }

// lineAt returns the line with this number, which is empty if it is blank.
func (l *linter) lineAt(number int32) line {
	i, found := slices.BinarySearchFunc(l.lines, number, func(at line, n int32) int { return cmp.Compare(at.number, n) })
	if !found {
		return line{number: number}
	}
	return l.lines[i]
}

// report keeps the first note of a code on a line.
func (l *linter) report(n note) {
	if at := (lineCode{n.line, n.code}); !l.flagged[at] && !l.flagged[lineCode{0, n.code}] {
		l.flagged[at] = true
		l.notes = append(l.notes, &n)
	}
}

// reportBroken is report for a fault that makes other findings on its line moot.
func (l *linter) reportBroken(n note) {
	l.broken[n.line] = true
	l.report(n)
}

// findings sorts the notes and folds repeats into the last one shown.
func (l *linter) findings() (findings []Finding) {
	slices.SortStableFunc(l.notes, func(a, b *note) int { return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(b.severity, a.severity)) })
	type kind struct {
		code     Code
		severity Severity
	}
	limits := [...]int{Info: 3, Warning: 10, Error: 20}
	shown := map[kind][]int{}
	for _, n := range l.notes {
		k := kind{n.code, n.severity}
		if same := shown[k]; len(same) == limits[n.severity] {
			last := &findings[same[len(same)-1]]
			last.MoreLines = append(last.MoreLines, int(n.line))
			continue
		}
		shown[k] = append(shown[k], len(findings))
		findings = append(findings, Finding{
			Code: n.code, Severity: n.severity, Line: int(n.line), Source: l.text(l.lineAt(n.line).whole),
			Summary: cmp.Or(n.summary, n.code.Summary()), Message: n.message, Fix: n.fix, Example: n.example, Fixable: n.fixable,
		})
	}
	return findings
}

// clip makes text from the file fit for a message: short, and with the bytes
// that cannot be seen written as escapes.
func clip(s string) string {
	const limit = 100
	if len(s) <= limit && !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var clipped []byte
	for s != "" && len(clipped) < limit {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError || r != '\t' && !unicode.IsPrint(r) {
			for i := range size {
				clipped = appendEscape(clipped, s[i])
			}
		} else {
			clipped = append(clipped, s[:size]...)
		}
		s = s[size:]
	}
	if s != "" {
		clipped = append(clipped, "…"...)
	}
	return string(clipped)
}

func quote(s string) string { return `"` + clip(s) + `"` }

// write words a fix that is a line to write.
func write(k key, value string) string { return `Write "` + k.String() + ": " + clip(value) + `".` }
