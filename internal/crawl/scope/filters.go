package scope

import (
	"maps"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/store"
)

// A filter is told from a step down a hierarchy by its order not mattering: a list
// of red things offers the size, and a list of one size offers the colour, while
// no verse of a book offers to add its chapter. Two such choices are "partners".
const (
	// filtersInPath is how many segments must all be partners of each other, since
	// a manual may have its version and its platform there. In a query, three do.
	filtersInPath = 4
	// combinationSample is how many pages with several filters are judged at a time.
	combinationSample = 200
	// pagesPerNewLead is the rate below which a sample has led nowhere new.
	pagesPerNewLead = 10
	// pagesPerShape is how many pages with the same parameters are searched for partners.
	pagesPerShape = 50
)

type filterEvidence struct {
	partners map[string]*partners
	known    map[string]bool
	packed   map[string]string
	samples  [2]sample // in the query, and in the path
}

type partners map[string]bool

// sample counts pages, and those among them that led somewhere new.
type sample struct{ pages, leading int }

func (s *sample) add(leads bool) {
	s.pages++
	if leads {
		s.leading++
	}
}

// endsBarren starts over once it has size pages, and reports whether those led nowhere new.
func (s *sample) endsBarren(size int) bool {
	if s.pages < size {
		return false
	}
	barren := s.leading*pagesPerNewLead < s.pages
	*s = sample{}
	return barren
}

func (s *sighting) weighFilters() {
	if len(s.params) > 0 && s.learner.count("shape", s.evidence.origin, s.path, strings.Join(shapeOf(s.params), "&")) < pagesPerShape {
		s.findPartnersInQuery()
	}
	s.findPartnersInPath()
	s.findPacked()
	e := &s.evidence.filters
	if len(e.known) == 0 {
		return
	}
	for i, choices := range [][]choice{paramChoices(s.params, e.packed), pathChoices(s.path, e.packed)} {
		if filters := slices.DeleteFunc(choices, func(c choice) bool { return !e.known[c.name] }); len(filters) > 1 {
			e.samples[i].add(s.leadsSomewhereNew())
		}
	}
}

func (s *sighting) findPartnersInQuery() {
	unpaged := func(params []param) []choice {
		return slices.DeleteFunc(paramChoices(params, s.evidence.filters.packed), func(c choice) bool { return pagingNames.has(c.name) || isIncidental(c) })
	}
	own := unpaged(s.params)
	for _, link := range s.Links {
		path, params := splitParams(link.Target())
		if path != s.path {
			continue
		}
		theirs := unpaged(params)
		added, dropped := without(theirs, own), without(own, theirs)
		switch {
		case len(dropped) == 0 && len(added) <= 2: // sort and order often come together
			for _, c := range added {
				s.noteOffer(c, own)
			}
		case len(dropped) == 1 && len(added) == 1 && added[0].name == dropped[0].name && s.namesakes > 0:
			// Only under one title: another chapter with the same verse is no filter.
			s.noteOffer(added[0], without(own, dropped))
		}
	}
}

func (s *sighting) findPartnersInPath() {
	var longer []string
	for _, link := range s.Links {
		if path := link.Path(); hasInsertion(s.path, path) {
			longer = append(longer, path)
		}
	}
	if len(longer) < filtersInPath-1 {
		return
	}
	own := pathChoices(s.path, s.evidence.filters.packed)
	for _, path := range longer {
		theirs := pathChoices(path, s.evidence.filters.packed)
		if n := len(theirs) - len(own); n == 1 || n == 2 { // /red, or /color/red
			if added := without(theirs, own); len(added) == n {
				s.noteOffer(added[0], own)
			}
		}
	}
}

// hasInsertion reports whether long is short with some text put in at one place.
func hasInsertion(short, long string) bool {
	if len(long) <= len(short)+1 {
		return false
	}
	same := 0
	for same < len(short) && short[same] == long[same] {
		same++
	}
	return strings.HasSuffix(long, short[same:])
}

func without(all, some []choice) []choice {
	return slices.DeleteFunc(slices.Clone(all), func(c choice) bool { return slices.Contains(some, c) })
}

// noteOffer records that a page offered a choice, and kept the others that it had.
func (s *sighting) noteOffer(offered choice, kept []choice) {
	l, origin := s.learner, s.evidence.origin
	if !l.mayFilter(offered.name) || len(kept) > maxParams {
		return
	}
	for _, c := range kept {
		a, b := offered.name, c.name
		if a == b { // a list may be a hierarchy too, as in place=france,paris
			a, b = a+"="+offered.value, b+"="+c.value
		}
		isNew := a != b && l.mayFilter(c.name) && l.count("offered", origin, a, b) == 0
		if isNew && l.counts[l.hash("offered", origin, b, a)] > 0 {
			s.evidence.filters.addPartners(strings.Clone(offered.name), strings.Clone(c.name))
		}
	}
}

func (l *Learner) mayFilter(name string) bool {
	isLanguage := isSegment(name) && (len(name) == len("/en") || len(name) == len("/en-us") && name[3] == '-') && !strings.ContainsAny(name, digits)
	return !isLanguage && !choosesContent(name) && !l.keeps(name)
}

func (e *filterEvidence) addPartners(a, b string) {
	if a == b { // one parameter with a list of values
		e.addFilters(a)
		return
	}
	ofA, ofB := entry(&e.partners, a), entry(&e.partners, b)
	if len(*ofA) >= maxNames || len(*ofB) >= maxNames {
		return
	}
	ofA.add(b)
	ofB.add(a)
	if e.known[a] && e.known[b] {
		return
	}
	for c := range *ofA {
		if !(*ofB)[c] {
			continue
		}
		if !isSegment(a) {
			e.addFilters(a, b, c)
			continue
		}
		for d := range *entry(&e.partners, c) {
			if (*ofA)[d] && (*ofB)[d] {
				e.addFilters(a, b, c, d)
				return
			}
		}
	}
}

func (p *partners) add(name string) {
	if *p == nil {
		*p = partners{}
	}
	(*p)[name] = true
}

func (e *filterEvidence) addFilters(names ...string) {
	if e.known == nil {
		e.known = map[string]bool{}
	}
	for _, name := range names {
		e.known[name] = true
	}
}

func (e *evidence) filterLessons() (traps []store.Trap) {
	for i, kind := range []store.TrapKind{store.Filters, store.PathFilters} {
		if e.filters.samples[i].endsBarren(combinationSample) {
			names := slices.DeleteFunc(slices.Sorted(maps.Keys(e.filters.known)), func(name string) bool { return isSegment(name) != (kind == store.PathFilters) })
			traps = append(traps, store.Trap{Kind: kind, Params: names, Packed: maps.Clone(e.filters.packed)})
		}
	}
	return traps
}
