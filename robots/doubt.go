package robots

import (
	"slices"
	"strings"
)

// Doubt returns the decision that target would get if Googlebot sent it as a link
// may spell it, where that is the opposite of what [Rules.Decide] gives. A browser
// sends "?brand=Levi's" as "?brand=Levi%27s". Google compares a rule as written,
// and has not published which of the two it sends. There is never a doubt in the
// [RFC] dialect. Doubt visits every rule of the group.
func (r *Rules) Doubt(target string) (Decision, bool) {
	target = string(Google.appendTarget(nil, target))
	if r.dialect != Google || target == ownPath {
		return Decision{}, false
	}
	winner, raw := r.index.best(target), unprepared(target)
	best := winner
	for _, e := range r.entries() {
		if e.rank > best && e.matchesUnprepared(raw) {
			best = e.rank
		}
	}
	if best.allows() == winner.allows() {
		return Decision{}, false
	}
	d := r.file.decision(best)
	d.Group = r.group
	return d, true
}

var unescapePath = strings.NewReplacer("%60", "`", "%7B", "{", "%7D", "}")

// unprepared undoes the escaping of neverInPath and neverInQuery.
func unprepared(target string) string {
	at := indexFrom(target, 0, '?')
	return unescapePath.Replace(target[:at]) + strings.ReplaceAll(target[at:], "%27", neverInQuery)
}

// matchesUnprepared is matches for the result of unprepared, any slash of
// which may have been a backslash.
func (g glob) matchesUnprepared(raw string) bool {
	if !strings.ContainsAny(g.text, neverInPath+neverInQuery) {
		return false
	}
	sent, changed := withSlashes(g.text)
	return g.matches(raw) || changed && glob{sent, g.anchored}.matches(raw)
}

func (s *ruleSet) matchesUnprepared(target string) bool {
	return slices.ContainsFunc(s.entries, func(e entry) bool { return e.matchesUnprepared(unprepared(target)) })
}
