package robots

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// Edit is a change that [Fix] made to one line.
type Edit struct {
	Code Code
	// Line is its number in the original.
	Line int
	// Before and After leave out any comment. After is empty if the directive was removed.
	Before, After string
}

// Errors of [Fix].
var (
	ErrOverSize  = errors.New("the file is over 500 KiB, so removing a line would bring others into force")
	ErrNotProved = errors.New("the fixed file could not be proved equivalent")
)

// Fix mends the findings of [Lint] that are Fixable: misspelled keys that Google
// reads anyway, missing colons, versions after a name, and rules that their
// group has twice. Comments, line ends and all other lines are kept. The result is
// proved to give every agent the same verdicts in both dialects. Findings with a
// code in except are left alone.
func Fix(body []byte, except ...Code) (fixed []byte, edits []Edit, err error) {
	if len(body) > MaxSize {
		return nil, nil, ErrOverSize
	}
	l := lint(body, LintOptions{})
	notes := slices.DeleteFunc(l.notes, func(n *note) bool { return !n.fixable || slices.Contains(except, n.code) })
	// Of two edits to a line, removal comes first and is the one kept.
	slices.SortStableFunc(notes, func(a, b *note) int {
		return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(len(a.replacement), len(b.replacement)))
	})
	notes = slices.CompactFunc(notes, func(a, b *note) bool { return a.line == b.line })

	copied := int32(0)
	for _, n := range notes {
		at := l.lineAt(n.line)
		replaced := at.text
		if n.replacement == "" {
			replaced = l.removal(at)
		}
		fixed = append(append(fixed, body[copied:replaced.start]...), n.replacement...)
		copied = replaced.end
		edits = append(edits, Edit{n.code, int(n.line), l.text(at.text), n.replacement})
	}
	fixed = append(fixed, body[copied:]...)

	after := Parse(fixed)
	for _, d := range []Dialect{RFC, Google} {
		if difference := Diff(l.file, after, DiffOptions{Dialect: &d}); !difference.Equivalent() || difference.Settings != nil {
			return nil, nil, ErrNotProved
		}
	}
	return fixed, edits, nil
}

// removal is what to cut to remove a directive: up to its comment if it has
// one, and otherwise the line with its line end.
func (l *linter) removal(at line) span {
	if hash := strings.IndexByte(l.text(at.whole), '#'); hash >= 0 {
		return span{at.text.start, at.whole.start + int32(hash)}
	}
	rest := l.file.source[at.whole.end:]
	lineEnd := min(len(rest), 1)
	if strings.HasPrefix(rest, "\r\n") {
		lineEnd = 2
	}
	return span{at.whole.start, at.whole.end + int32(lineEnd)}
}
