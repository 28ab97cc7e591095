package scope

import (
	"slices"
	"strings"
)

// packers may join filters in one value, as in ?f=red-wool. They also stand within
// names and dates, so a parameter is split at one only once its links have shown that.
var packers = []string{"-", "_", ".", "+", "%20", "%2B", ":", "%3A", ";", "%3B"}

// meetingsOfPacked is how often two pages must offer the same combination, each by adding another filter.
const meetingsOfPacked = 20

func (s *sighting) findPacked() {
	l, e := s.learner, &s.evidence.filters
	for _, p := range s.params {
		if e.packed[p.name] != "" || !l.mayFilter(p.name) || len(e.packed) >= maxNames {
			continue
		}
		for _, packer := range packers {
			if strings.Contains(p.value, packer) && l.count("packed", s.evidence.origin, s.path, p.name, packer) < pagesPerShape && s.showsPacked(p, packer) {
				if e.packed == nil {
					e.packed = map[string]string{}
				}
				name := strings.Clone(p.name)
				e.packed[name] = packer
				e.addFilters(name)
			}
		}
	}
}

// showsPacked notes the links that add one item to a parameter, and reports whether the evidence is enough.
func (s *sighting) showsPacked(own param, packer string) (enough bool) {
	l := s.learner
	split := func(p param) []choice { return paramChoices([]param{p}, map[string]string{p.name: packer}) }
	place, items := l.hash("meeting", s.evidence.origin, s.path, own.name, packer), split(own)
	if len(items) > maxParams {
		return false
	}
	for _, link := range s.Links {
		path, params := splitParams(link.Target())
		i := slices.IndexFunc(params, func(p param) bool { return p.name == own.name })
		if path != s.path || i < 0 {
			continue
		}
		theirs := split(params[i])
		added := without(theirs, items)
		if len(added) != 1 || len(theirs) != len(items)+1 {
			continue
		}
		combination := place + l.hashParams(theirs)
		met := l.countKey(combination+l.hash(added[0].value)) == 0 && l.countKey(combination) > 0
		// Sections 1-2-3 and 1-3-2 have the same items, and are a hierarchy.
		descends := strings.HasPrefix(params[i].value, own.value+packer) && strings.Trim(added[0].value, digits) == ""
		if met && !descends {
			enough = l.countKey(place) >= meetingsOfPacked
		}
	}
	return enough
}
