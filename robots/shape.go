package robots

import "strings"

// shape is a set of targets: literal text that starts with "/", and wildcards.
// Unlike a glob, it must match a whole target.
//
// Every proof here rests on one fact. No rule holds a literal "*", so a shape,
// read as a target, is matched by exactly the rules that match all its members.
// If some member is won by rule p, and the shape lies within p, then p wins the
// shape too. So one check of the shape speaks for all of its members.
type shape string

const everyTarget shape = "/*"

// shapes covers the targets that g matches.
func (g glob) shapes() []shape {
	text := g.text
	if !g.anchored {
		text += "*"
	}
	switch {
	case text[0] == '/':
		return []shape{shape(text)}
	case strings.HasPrefix(text, "*/"): // the wildcard may stand for nothing
		return []shape{shape(text[1:]), shape("/" + text)}
	}
	return []shape{shape("/" + text)}
}

// head is the text before the first wildcard.
func (s shape) head() string { return string(s[:indexFrom(string(s), 0, '*')]) }

// tail is the text after the last wildcard.
func (s shape) tail() string { return string(s[strings.LastIndexByte(string(s), '*')+1:]) }

// intersect calls yield with shapes that together are the targets in both p and
// q, until yield returns false or the budget is spent. It reports whether yield
// stopped it.
func intersect(p, q shape, b *budget, yield func(shape) bool) (stopped bool) {
	if a, z := p.tail(), q.tail(); !strings.HasSuffix(a, z) && !strings.HasSuffix(z, a) {
		return false
	}
	u := unifier{budget: b, yield: yield}
	u.unify(make([]byte, 0, len(p)+len(q)), p, q)
	return u.stopped
}

type unifier struct {
	budget  *budget
	yield   func(shape) bool
	stopped bool
}

// unify extends done with each way in which p and q can spell the same text.
// Letting a wildcard cover the other's text comes first: "/a/*.css" reads
// better than a shape in which two literal parts overlap.
func (u *unifier) unify(done []byte, p, q shape) {
	shared := 0
	for shared < min(len(p), len(q)) && p[shared] == q[shared] && p[shared] != '*' {
		shared++
	}
	done, p, q = append(done, p[:shared]...), p[shared:], q[shared:]
	if u.stopped || !u.budget.spend(1+shared/16) {
		return
	}
	if q == "*" || p == "" || p[0] != '*' {
		p, q = q, p
	}
	switch {
	case p == "*" || p == "" && q == "":
		u.stopped = !u.yield(shape(done) + q)
	case p == "" || p[0] != '*' || q == "": // the texts differ
	case q[0] == '*':
		done = append(done, '*')
		u.unify(append(done, q[1]), p, q[2:])
		u.unify(done, p[1:], q)
	default:
		u.unify(append(done, q[0]), p, q[1:])
		u.unify(done, p[1:], q)
	}
}
