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
		possible := func(part shape) bool { return s.budget.spend(checkCost+len(part)/4) && s.canOccur(part) }
		if !possible(whole) {
			return
		}
		flaw := firstPathFlaw(whole, s.barredFromPath())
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

func (s *ruleSet) barredFromPath() string {
	if s.mayBeUnprepared {
		return ""
	}
	return neverInPath
}

// canOccur reports whether the literal text of part can be in a canonical target.
func (s *ruleSet) canOccur(part shape) bool {
	text := s.dialect.spell(string(part))
	if _, query, _ := strings.Cut(text, "?"); !s.mayBeUnprepared && strings.Contains(query, neverInQuery) {
		return false
	}
	if classesIn(text)&changesForRFC == 0 {
		return true
	}
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(neverInURL, r) }) &&
		string(s.dialect.appendCanonical(nil, text, '*')) == string(part)
}

// spell turns canonical text back into a URL's.
func (d Dialect) spell(canonical string) string {
	if d != RFC {
		return canonical
	}
	text := strings.ReplaceAll(canonical, string(literalStar), "%2A")
	if at := strings.IndexByte(text, '?'); at >= 0 && strings.Contains(text[at:], neverInQuery) {
		return text[:at] + strings.ReplaceAll(text[at:], neverInQuery, "%27")
	}
	return text
}

// firstPathFlaw finds the first barred byte or dot segment in s's path.
func firstPathFlaw(s shape, barred string) int {
	path, _, _ := strings.Cut(string(s), "?")
	at := 0
	for segment := range strings.SplitSeq(path, "/") {
		switch segment {
		case ".", "..", "%2E", ".%2E", "%2E.", "%2E%2E":
			return at
		}
		if i := strings.IndexAny(segment, barred); i >= 0 {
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
		return d.spell(target), firstPathFlaw(shape(target), neverInPath) < 0 && target != ownPath && want(target)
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
