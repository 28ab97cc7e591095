package scope

import (
	"maps"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/store"
)

// viewSample is how many pages of one shape are judged at a time.
const viewSample = 100

// viewEvidence is about the URLs of one path that have the same parameters.
type viewEvidence struct {
	sample
	path      string
	shape     []string
	indexable bool // one of them is
}

// weighView looks for views: pages, such as a wiki's differences between two
// revisions, that are not for search and only rearrange what other URLs named.
func (s *sighting) weighView() {
	namesNew := false
	for _, p := range s.params {
		namesNew = !isIncidental(p) && s.learner.countKey(s.fetchedKey(s.path, p)) == 0 || namesNew
	}
	if len(s.params) < 2 || slices.ContainsFunc(s.params, func(p param) bool { return s.learner.keeps(p.name) }) {
		return
	}
	shape := shapeOf(s.params)
	view := entry(&s.evidence.views, s.path+"?"+strings.Join(shape, "&"))
	view.path, view.shape, view.indexable = s.path, shape, view.indexable || !s.Noindex
	if !view.indexable {
		view.add(s.leadsSomewhereNew() || namesNew)
	}
}

func (e *evidence) viewLessons() (traps []store.Trap) {
	if !e.indexable { // a staging site is noindex all over, and is wanted whole
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(e.views)) {
		if view := e.views[key]; !view.indexable && view.endsBarren(viewSample) {
			traps = append(traps, store.Trap{Kind: store.Views, Path: view.path, Params: view.shape})
		}
	}
	return traps
}
