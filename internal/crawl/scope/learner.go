package scope

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/weburl"
)

// What bounds a Learner's memory. Evidence that it forgets only makes it slower to learn.
const (
	maxCounts  = 1 << 19
	maxOrigins = 1 << 10
	maxNames   = 1 << 10 // of parameters, filters or shapes, for each origin
)

// Page is a fetched page, as a Learner sees it. Nothing of it is kept.
type Page struct {
	URL     weburl.URL
	Doc     *page.Document
	Noindex bool
	// Links are where its anchors lead, on its own origin.
	Links []weburl.URL
}

// Learner watches a crawl's pages for parameters that only multiply them; see
// [store.TrapKind]. It is safe for concurrent use.
type Learner struct {
	keep []string // the user's --keep-param
	seed maphash.Seed

	mu      sync.Mutex
	counts  map[uint64]int32 // see count
	origins *simplelru.LRU[string, *evidence]
	firsts  *simplelru.LRU[uint64, []param] // the first URL to show each page
	lists   *simplelru.LRU[uint64, uint64]  // see IsFirst
}

// evidence is what one origin's pages have shown so far.
type evidence struct {
	origin    string
	params    map[string]*paramEvidence
	filters   filterEvidence
	views     map[string]*viewEvidence
	indexable bool // some page is
}

// NewLearner returns a learner that leaves alone the parameters that the rules keep.
func NewLearner(rules Rules) *Learner {
	l := &Learner{keep: rules.KeepParams, seed: maphash.MakeSeed(), counts: map[uint64]int32{}}
	l.origins, _ = simplelru.NewLRU[string, *evidence](maxOrigins, nil) // the only error is for a size below one
	l.firsts, _ = simplelru.NewLRU[uint64, []param](1<<14, nil)
	l.lists, _ = simplelru.NewLRU[uint64, uint64](1<<16, nil)
	return l
}

// Observe takes in a page.
func (l *Learner) Observe(p Page) {
	if slices.Contains(l.keep, "*") {
		return
	}
	path, params := splitParams(p.URL.Target())
	l.mu.Lock()
	defer l.mu.Unlock()
	e, known := l.origins.Get(p.URL.Origin())
	if !known {
		e = &evidence{origin: strings.Clone(p.URL.Origin())}
		l.origins.Add(e.origin, e)
	}
	e.indexable = e.indexable || !p.Noindex && len(p.Doc.Text) > 0 // a staging site's PDFs have no meta tag
	seen := sighting{l, e, p, path, params, 0}
	if len(params) > 0 {
		seen.namesakes = l.count("heading", e.origin, path, page.Title.Of(p.Doc.Facts), page.H1.Of(p.Doc.Facts))
	}
	seen.weighFilters()
	seen.weighView()
	seen.weighCopy()
}

// sighting is one page while the learner weighs it.
type sighting struct {
	learner  *Learner
	evidence *evidence
	Page
	path   string
	params []param
	// namesakes counts the earlier URLs of the path, with parameters, that had its title and heading.
	namesakes int
}

// Lessons returns the traps of an origin for which the evidence has become enough, each once.
func (l *Learner) Lessons(origin string) []store.Trap {
	l.mu.Lock()
	defer l.mu.Unlock()
	e, known := l.origins.Peek(origin)
	if !known {
		return nil
	}
	traps := slices.Concat(e.copyLessons(), e.filterLessons(), e.viewLessons())
	for i := range traps {
		traps[i].Origin = origin
	}
	return traps
}

// IsFirst reports whether u is the first URL that it was asked about for a list; see [Traps.Judge].
func (l *Learner) IsFirst(list string, u weburl.URL) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	key, own := l.hash(list), l.hash(u.String())
	first, known := l.lists.Get(key)
	if !known {
		l.lists.Add(key, own)
	}
	return !known || first == own
}

// keeps reports whether the user has named a parameter in --keep-param.
func (l *Learner) keeps(name string) bool {
	return slices.ContainsFunc(l.keep, func(kept string) bool {
		name, kept := brackets.Replace(name), brackets.Replace(kept)
		prefix, wild := strings.CutSuffix(kept, "*")
		return stem(kept) == name || wild && strings.HasPrefix(name, prefix)
	})
}

func (l *Learner) hash(parts ...string) (sum uint64) {
	for _, part := range parts {
		sum = sum*31 + maphash.String(l.seed, part)
	}
	return sum
}

// hashParams does not depend on their order.
func (l *Learner) hashParams(params []param) (sum uint64) {
	for _, p := range params {
		sum += maphash.Comparable(l.seed, p)
	}
	return sum
}

// count notes one more of something, and returns how many there were before.
// The first part says what kind of thing it is.
func (l *Learner) count(parts ...string) int { return l.countKey(l.hash(parts...)) }

func (l *Learner) countKey(key uint64) int {
	if len(l.counts) >= maxCounts {
		clear(l.counts)
	}
	l.counts[key]++
	return int(l.counts[key]) - 1
}

// entry returns a map's value, which it adds if there is room.
func entry[V any](m *map[string]*V, key string) *V {
	v := (*m)[key]
	if v == nil {
		v = new(V)
		if *m == nil {
			*m = map[string]*V{}
		}
		if len(*m) < maxNames {
			(*m)[strings.Clone(key)] = v
		}
	}
	return v
}

// leadsSomewhereNew reports whether the page links to a path, or to a value of a
// parameter, that no page asked before it did. Filters count for nothing.
func (s *sighting) leadsSomewhereNew() (isNew bool) {
	l, filters := s.learner, s.evidence.filters.known
	for _, link := range s.Links {
		path, params := splitParams(link.Target())
		place := l.hash(s.evidence.origin) + l.hashParams(slices.DeleteFunc(pathChoices(path, s.evidence.filters.packed), func(c choice) bool { return filters[c.name] }))
		isNew = l.countKey(place) == 0 || isNew
		for _, p := range params {
			if !filters[p.name] && !isIncidental(p) && l.counts[s.fetchedKey(path, p)] == 0 {
				isNew = l.countKey(place+l.hash("lead", p.name, p.value)) == 0 || isNew
			}
		}
	}
	return isNew
}

// fetchedKey counts the pages that were fetched with a parameter's value.
func (s *sighting) fetchedKey(path string, p param) uint64 {
	return s.learner.hash("fetched", s.evidence.origin, path, p.name, p.value)
}

// isIncidental reports whether a new value of a parameter is no sign of a new page.
func isIncidental(p param) bool {
	return !choosesContent(p.name) && (isToken(p.value) || isAddress(p.value) || sessionNames.has(p.name))
}
