package scope

import (
	"maps"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
)

const (
	// copySample is how many copies show that a parameter does not change the page.
	copySample = 100
	// copiesPerChange allows for a site that is edited during the crawl.
	copiesPerChange = 50
	// manyPaths is the number of paths from which the lesson holds for the whole origin.
	manyPaths = 5
)

// paramEvidence is what is known of one parameter: on the origin, and on each path with copies.
type paramEvidence struct {
	tally
	paths map[string]*tally
}

// tally counts pages that were compared with an earlier one of their path.
type tally struct {
	copies  int // the page was the same, and the parameter was not
	shared  int // both were the same, so it may be what chose the page
	changes int // only the parameter differed, and so did the page
	// spreading counts the copies whose parameter is of a kind that keeps coming.
	// Other copies end by themselves, and may be an app's shell for different pages.
	spreading int
	sessions  int
}

func (t *tally) convicts() bool {
	return t.copies >= copySample && t.changes*copiesPerChange <= t.copies && t.shared < t.copies && 2*t.spreading >= t.copies
}

// weighCopy compares the page with those of its path that came before.
func (s *sighting) weighCopy() {
	if len(s.params) == 0 {
		return
	}
	l, place := s.learner, s.learner.hash("copy", s.evidence.origin, s.path)
	others := slices.DeleteFunc(slices.Clone(s.params), s.isSession)
	var first []param
	isCopy, compared := false, true
	key := place + l.hash(page.Title.Of(s.Doc.Facts), page.H1.Of(s.Doc.Facts))
	switch {
	case len(others) < len(s.params): // the rest of such a page may well rotate
		key += l.hashParams(others)
		first, isCopy = l.firstToShow(key, s.params)
	case s.namesakes > 0 && page.Hash.Of(s.Doc.Facts) != 0: // most pages have their own title, and so are not read again
		first, isCopy = l.firstToShow(key+gist(s.Doc), s.params)
		compared = s.namesakes > 1
	}
	for _, p := range s.params {
		hadSibling := l.countKey(place+l.hash(p.name)+l.hashParams(s.params)-l.hashParams([]param{p})) > 0
		if hadSibling && compared && !isCopy {
			s.note(p.name, false, func(t *tally) { t.changes++ })
		}
	}
	if isCopy {
		s.noteCopy(first)
	}
}

func (l *Learner) firstToShow(key uint64, params []param) (first []param, known bool) {
	if first, known = l.firsts.Get(key); !known {
		l.firsts.Add(key, params)
	}
	return first, known
}

func (s *sighting) noteCopy(first []param) {
	for _, p := range s.params {
		if slices.Contains(first, p) && !strings.HasSuffix(p.name, "*") {
			s.note(p.name, false, func(t *tally) { t.shared++ })
			continue
		}
		isSession := s.isSession(p)
		spreads := isSession || p.name == "replytocom" || isAddress(p.value) || !isOrdinal(p) && s.offersNewValue(p) || s.passesOn(p.name)
		s.note(p.name, true, func(t *tally) {
			t.copies++
			if spreads {
				t.spreading++
			}
			if isSession {
				t.sessions++
			}
		})
	}
}

// isOrdinal reports whether a parameter may count pages or days. Past the end of a
// list those are all alike, and that says nothing of the other lists.
func isOrdinal(p param) bool {
	return len(p.value) <= len("2024-05-01") && strings.Trim(p.value, digits+"-") == "" && !strings.HasPrefix(p.name, "sess") && p.name != "sid"
}

func (s *sighting) note(name string, isCopy bool, change func(*tally)) {
	if choosesContent(name) || s.learner.keeps(name) {
		return
	}
	e := entry(&s.evidence.params, name)
	change(&e.tally)
	if isCopy || e.paths[s.path] != nil {
		change(entry(&e.paths, s.path))
	}
}

func (s *sighting) isSession(p param) bool {
	return sessionNames.has(p.name) || !choosesContent(p.name) && isToken(p.value) && s.passesOn(p.name)
}

// passesOn reports whether most of the page's links carry a parameter, to several other paths.
func (s *sighting) passesOn(name string) bool {
	carrying, paths := 0, map[string]bool{}
	for _, link := range s.Links {
		if !strings.Contains(link.Target(), strings.TrimSuffix(name, "*")) {
			continue
		}
		if path, params := splitParams(link.Target()); slices.ContainsFunc(params, func(p param) bool { return p.name == name }) {
			carrying, paths[path] = carrying+1, true
		}
	}
	return len(paths) > 3 && 4*carrying >= 3*len(s.Links)
}

// offersNewValue reports whether the page links to a value of the parameter that no copy has.
func (s *sighting) offersNewValue(own param) (isNew bool) {
	for _, link := range s.Links {
		_, params := splitParams(link.Target())
		if slices.ContainsFunc(params, func(p param) bool { return p.name == own.name }) && link != s.URL {
			isNew = s.learner.count("offer", link.String()) == 0 || isNew
		}
	}
	return isNew
}

func (e *evidence) copyLessons() (traps []store.Trap) {
	for _, name := range slices.Sorted(maps.Keys(e.params)) {
		p := e.params[name]
		if e.filters.known[name] { // one that changes nothing is still a filter, and shares their lesson
			continue
		}
		if p.convicts() && (len(p.paths) >= manyPaths || 2*p.sessions >= p.copies) {
			traps = append(traps, store.Trap{Kind: store.Copies, Params: []string{name}})
			delete(e.params, name)
			continue
		}
		for _, path := range slices.Sorted(maps.Keys(p.paths)) {
			if p.paths[path].convicts() {
				traps = append(traps, store.Trap{Kind: store.Copies, Path: path, Params: []string{name}})
				*p.paths[path] = tally{}
			}
		}
	}
	return traps
}
