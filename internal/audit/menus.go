package audit

import (
	"slices"

	"github.com/crawlvet/crawlvet/internal/store"
)

// menu is a row of links that many pages have in common, and that is held once for all of them.
type menu struct{ words linkWords }

const (
	// shortestMenu is the number of links from which sharing them saves memory.
	shortestMenu = 12
	// recentMenus is enough for the templates of one site.
	recentMenus = 8
)

// menuFinder finds menus in the pages that go by. A menu is the longest row of
// links that a page shares with the page before it.
type menuFinder struct {
	recent   []knownMenu // the last used first
	previous []store.Edge
	// places holds, by a hash of its target, where a link last stood in previous.
	places [1024]int32
}

type knownMenu struct {
	edges []store.Edge
	menu  *menu
}

// find returns a menu that stands at edges[start:end], or nil. pack makes the words of a new one.
func (f *menuFinder) find(edges []store.Edge, pack func([]store.Edge) linkWords) (found *menu, start, end int) {
	if len(edges) < shortestMenu {
		return nil, 0, 0
	}
	defer f.remember(edges)
	best := -1
	for i, known := range f.recent {
		at := slices.Index(edges, known.edges[0])
		if n := len(known.edges); at >= 0 && n > end-start && at+n <= len(edges) && slices.Equal(edges[at:at+n], known.edges) {
			best, start, end = i, at, at+n
		}
	}
	// Neighbours share a few links more by chance, which is not worth another menu.
	if from, to := f.longestCommonRow(edges); to-from >= max(shortestMenu, 3*(end-start)/2) {
		known := knownMenu{slices.Clone(edges[from:to]), &menu{pack(edges[from:to])}}
		f.recent = slices.Insert(f.recent[:min(len(f.recent), recentMenus-1)], 0, known)
		return known.menu, from, to
	}
	if best < 0 {
		return nil, 0, 0
	}
	f.recent[0], f.recent[best] = f.recent[best], f.recent[0]
	return f.recent[0].menu, start, end
}

func (f *menuFinder) placeOf(edge store.Edge) *int32 { return &f.places[int(edge.To)%len(f.places)] }

func (f *menuFinder) remember(edges []store.Edge) {
	f.previous = append(f.previous[:0], edges...)
	for i, edge := range slices.Backward(edges) {
		*f.placeOf(edge) = int32(i)
	}
}

// longestCommonRow leaves out links with a label, which is each page's own.
func (f *menuFinder) longestCommonRow(edges []store.Edge) (start, end int) {
	for i := 0; i < len(edges); {
		n, before := 0, f.previous[min(int(*f.placeOf(edges[i])), len(f.previous)):]
		for i+n < len(edges) && n < len(before) && edges[i+n] == before[n] && !labelledKinds.Has(before[n].Kind) {
			n++
		}
		if n > end-start {
			start, end = i, i+n
		}
		i += max(n, 1)
	}
	return start, end
}
