package audit

import (
	"slices"
	"sync"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
)

// Inlink is one page's first link of some kind to a URL.
type Inlink struct {
	From *Page
	Kind page.Kind
	// Followed is whether the agent would go along it.
	Followed bool
	index    int32 // among From's links
}

// LinksTo returns the links to p from other pages, the shallowest first. For sitemaps, see [View.SitemapsOf].
func (v *View) LinksTo(p *Page) []Inlink {
	found := make([]Inlink, 0, p.Inlinks)
	depths := make([]int32, 0, p.Inlinks)
	var lastMenu *menu // neighbours mostly share theirs
	inMenu := false
	for i := range v.URLs {
		links := &v.URLs[i].links
		if links.menu != lastMenu {
			lastMenu, inMenu = links.menu, links.menu != nil && links.menu.words.mayLeadTo(p.Ref)
		}
		if !inMenu && !links.own.mayLeadTo(p.Ref) {
			continue
		}
		from := &v.Pages[i]
		if from == p || from.IsSitemap {
			continue
		}
		seen, index := Kinds(0), int32(0)
		for link := range from.Links {
			if link.To == p.Ref && !seen.Has(link.Kind) {
				seen |= 1 << link.Kind
				found, depths = append(found, Inlink{from, link.Kind, from.Follows(link), index}), append(depths, int32(from.Depth))
			}
			index++
		}
	}
	return shallowestFirst(found, depths)
}

// mayLeadTo is far quicker than to decode the links. It may take a word of details for a link.
func (w linkWords) mayLeadTo(target Ref) bool {
	for _, word := range w {
		if word>>targetShift == uint32(target) {
			return true
		}
	}
	return false
}

// shallowestFirst is a counting sort, since a million pages may link to one. Those with no depth go last.
func shallowestFirst(links []Inlink, depths []int32) []Inlink {
	if len(links) == 0 {
		return nil
	}
	last := slices.Max(depths) + 1
	starts := make([]int, last+2)
	for i := range depths {
		if depths[i] == Unreached {
			depths[i] = last
		}
		starts[depths[i]+1]++
	}
	for depth := range last {
		starts[depth+1] += starts[depth]
	}
	sorted := make([]Inlink, len(links))
	for i, depth := range depths {
		sorted[starts[depth]] = links[i]
		starts[depth]++
	}
	return sorted
}

// Outlink is an [Inlink] with the URL that it leads to, and its words.
type Outlink struct {
	Inlink
	To        *Page
	Text, Rel string
}

// LinksFrom returns p's first link of each kind to each other URL that wanted accepts,
// in source order. s is a snapshot of the run that the crawl was loaded from.
func (v *View) LinksFrom(p *Page, s *store.Snapshot, wanted func(Ref) bool) ([]Outlink, error) {
	var outlinks []Outlink
	seen, index := map[Link]bool{}, 0
	for link := range p.Links {
		if first := (Link{To: link.To, Kind: link.Kind}); link.To != p.Ref && wanted(link.To) && !seen[first] {
			seen[first] = true
			outlinks = append(outlinks, Outlink{Inlink: Inlink{p, link.Kind, p.Follows(link), int32(index)}, To: &v.Pages[link.To]})
		}
		index++
	}
	if outlinks == nil {
		return nil, nil
	}
	indexes := make([]int, len(outlinks))
	for i := range outlinks {
		indexes[i] = int(outlinks[i].index)
	}
	return outlinks, s.LinkWords(store.ID(p.id), indexes, func(i int, text, rel string) { outlinks[i].Text, outlinks[i].Rel = text, rel })
}

// Words reads the link's text and rel from a snapshot of the run that the crawl was loaded from.
func (l Inlink) Words(s *store.Snapshot) (text, rel string, err error) {
	err = s.LinkWords(store.ID(l.From.id), []int{int(l.index)}, func(_ int, ownText, ownRel string) { text, rel = ownText, ownRel })
	return text, rel, err
}

// listings holds, for the few URLs that several sitemaps list, those after the first.
type listings struct {
	once   sync.Once
	others map[Ref][]*Page
}

// SitemapsOf returns every sitemap that lists p, in order of URL.
func (v *View) SitemapsOf(p *Page) []*Page {
	if p.Sitemap == nil {
		return nil
	}
	l := &v.listings
	l.once.Do(func() {
		l.others = map[Ref][]*Page{}
		for sitemap := range v.Sitemaps {
			for link := range sitemap.Links {
				isEntry := link.Kind == page.Listed || link.Kind == page.Sitemap
				if isEntry && v.Pages[link.To].Sitemap != sitemap && !slices.Contains(l.others[link.To], sitemap) {
					l.others[link.To] = append(l.others[link.To], sitemap)
				}
			}
		}
	})
	return append([]*Page{p.Sitemap}, l.others[p.Ref]...)
}

// LinkRow is a link with its words.
type LinkRow struct {
	From, To  *URL
	Kind      page.Kind
	Text, Rel string
	ByScript  bool
}

// EachLink visits the links of every page, and the entries of every sitemap, in
// source order. s is the snapshot that the crawl was loaded from.
func (c *Crawl) EachLink(s *store.Snapshot, visit func(*LinkRow) error) error {
	var row LinkRow
	for i := range c.URLs {
		if row.From = &c.URLs[i]; row.From.links.size() == 0 {
			continue
		}
		_, stored, err := s.Response(store.ID(row.From.id))
		for link := range row.From.Links {
			if err != nil || len(stored) == 0 {
				break
			}
			row.To, row.Kind, row.Text, row.Rel = &c.URLs[link.To], link.Kind, stored[0].Text, stored[0].Rel
			row.ByScript = link.Flags&page.ByScript != 0
			stored, err = stored[1:], visit(&row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
