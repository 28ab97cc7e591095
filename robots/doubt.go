package robots

import (
	"slices"
	"strings"
)

// Doubt returns the decision that target would get if rules were compared with it
// as a link spells it, where that is the opposite of what [Rules.Decide] gives.
//
// In the [Google] dialect, a browser sends "?brand=Levi's" as "?brand=Levi%27s", and
// Google has not published which of the two it sends. In the [RFC] dialect, "/*%"
// names "/a%40b" letter for letter, though that is compared as "/a@b".
func (r *Rules) Doubt(target string) (Decision, bool) {
	doubtful := r.doubtfulEntries()
	if len(doubtful) == 0 {
		return Decision{}, false
	}
	written := string(Google.appendTarget(nil, target))
	if written == ownPath {
		return Decision{}, false
	}
	winner, raw := r.winner(target), unprepared(written)
	best := winner
	for _, e := range doubtful {
		if e.rank > best && (e.matches(written) || e.matchesUnprepared(raw)) {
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

// DecideCautiously is [Rules.Decide] for a client that is about to send the
// request: a rule that may block target, as [Rules.Doubt] tells, does block it.
func (r *Rules) DecideCautiously(target string) Decision {
	if d, ok := r.Doubt(target); ok && !d.Allowed {
		return d
	}
	return r.Decide(target)
}

// doubtfulEntries lists, as written, the rules that can raise a doubt.
func (m *matcher) doubtfulEntries() []entry {
	m.listDoubtful.Do(func() {
		for _, g := range m.groups {
			for i := m.file.groups[g].firstRule; i < m.file.groups[g].endRule; i++ {
				if r := &m.file.rules[i]; m.dialect.isDoubtful(r.value(m.file.source)) {
					m.doubtful = Google.appendEntries(m.doubtful, r.value(m.file.source), r.allow, i)
				}
			}
		}
	})
	return m.doubtful
}

func (d Dialect) isDoubtful(pattern string) bool {
	if d == Google {
		return strings.ContainsAny(pattern, neverInPath+neverInQuery)
	}
	for i := indexFrom(pattern, 0, '%'); i < len(pattern); i = indexFrom(pattern, i+1, '%') {
		if !isEscape(pattern, i) {
			return true
		}
	}
	return false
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
	sent, changed := withSlashes(g.text)
	return g.matches(raw) || changed && glob{sent, g.anchored}.matches(raw)
}

func (s *ruleSet) matchesUnprepared(target string) bool {
	return slices.ContainsFunc(s.entries, func(e entry) bool { return Google.isDoubtful(e.text) && e.matchesUnprepared(unprepared(target)) })
}
