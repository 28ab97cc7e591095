package robots

import (
	"iter"
	"strings"
)

// Proofs are about URLs as clients send them, prepared as browsers do it (the
// WHATWG URL standard). A difference on "/a b" or "/../a" is no difference,
// since no request has such a target.
const (
	neverInPath  = "\\`{}"
	neverInQuery = "'"
	neverInURL   = "\"#<>\x7f"
)

// sendable covers the members of whole that a client can send. Each shape that
// it yields can be sent with any plain word in place of its wildcards.
func (s *ruleSet) sendable(whole shape) iter.Seq[shape] {
	return func(yield func(shape) bool) {
		possible := func(part shape) bool { return s.budget.spend(checkCost+len(part)/4) && s.dialect.canOccur(part) }
		if !possible(whole) {
			return
		}
		flaw := firstPathFlaw(whole)
		if flaw < 0 {
			yield(whole)
		}
		// What a path cannot hold, a query can, and any wildcard may hide the "?".
		for i := 0; i < flaw && !s.budget.spent(); i++ {
			if whole[i] != '*' {
				continue
			}
			if inQuery := whole[:i] + "*?" + whole[i:]; possible(inQuery) && !yield(inQuery) {
				return
			}
		}
	}
}

// canOccur reports whether the literal text of s can be in a canonical target.
func (d Dialect) canOccur(s shape) bool {
	text := d.spell(string(s))
	if _, query, _ := strings.Cut(text, "?"); strings.Contains(query, neverInQuery) {
		return false
	}
	if classesIn(text)&changesForRFC == 0 {
		return true
	}
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(neverInURL, r) }) &&
		string(d.appendCanonical(nil, text, '*')) == string(s)
}

// spell turns canonical text back into a URL's.
func (d Dialect) spell(canonical string) string {
	if d == RFC {
		return strings.ReplaceAll(canonical, string(literalStar), "%2A")
	}
	return canonical
}

// firstPathFlaw finds the first byte or dot segment that s's path cannot hold.
func firstPathFlaw(s shape) int {
	path, _, _ := strings.Cut(string(s), "?")
	at := 0
	for segment := range strings.SplitSeq(path, "/") {
		switch segment {
		case ".", "..", "%2E", ".%2E", "%2E.", "%2E%2E":
			return at
		}
		if i := strings.IndexAny(segment, neverInPath); i >= 0 {
			return at + i
		}
		at += len(segment) + len("/")
	}
	return -1
}

// fillers are tried in turn for a wildcard. None is a hex digit, which could
// complete an escape, and the later ones are rare in rules.
var fillers = [...]string{"x", "z", "q", "page", "_", "~", "-", "!", "(", ")", "@", ",", ";", "Q", "Z", "%7F"}

// witness picks a short member of a sendable shape that satisfies want, which
// is given canonical targets. The result is spelled as in a URL.
func (d Dialect) witness(s shape, want func(target string) bool) (string, bool) {
	try := func(part shape, filler string) (string, bool) {
		target := strings.ReplaceAll(string(part), "*", filler)
		return d.spell(target), firstPathFlaw(shape(target)) < 0 && target != ownPath && want(target)
	}
	short := shape(strings.TrimSuffix(string(s), "*"))
	for _, filler := range fillers {
		if target, ok := try(short, filler); ok {
			return target, true
		}
		if target, ok := try(s, filler); ok {
			return target, true
		}
	}
	return "", false
}
