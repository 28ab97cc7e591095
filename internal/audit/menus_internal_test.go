package audit

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
)

func TestSharedMenusKeepEveryLinkInOrder(t *testing.T) {
	const urls = 5000
	random := rand.New(rand.NewPCG(1, 1))
	some := func(n int) (edges []store.Edge) {
		for range n {
			edges = append(edges, store.Edge{To: store.ID(1 + random.IntN(urls)), Flags: page.Flags(random.IntN(8) / 7)})
		}
		return edges
	}
	refs := make([]Ref, urls+1)
	for id := range refs {
		refs[id] = Ref(id)
	}
	templates := [][]store.Edge{some(40), some(60), nil}
	packer, links, held := linkPacker{refs: refs, blockSize: 1000, sharesMenus: true}, 0, 0
	for range 500 {
		edges := slices.Concat(some(random.IntN(4)), templates[random.IntN(len(templates))], some(random.IntN(20)))
		u := URL{links: packer.pack(edges)}
		var got []store.Edge
		for link := range u.Links {
			got = append(got, store.Edge{To: store.ID(link.To), Kind: link.Kind, Flags: link.Flags})
		}
		if !slices.Equal(got, edges) {
			t.Fatalf("got  %v\nwant %v", got, edges)
		}
		links, held = links+len(edges), held+len(u.links.own)
	}
	if held > links/3 {
		t.Errorf("the pages hold %d words for %d links", held, links)
	}
}
