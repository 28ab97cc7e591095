package audit

import (
	"cmp"
	"slices"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
)

// Inlink is one page's first link of some kind to a URL.
type Inlink struct {
	From *Page
	Kind page.Kind
	// Followed is whether the agent would go along it.
	Followed bool
	index    int // among From's links
}

// LinksTo returns the links to p from other pages and from sitemaps, the shallowest first.
func (v *View) LinksTo(p *Page) []Inlink {
	var inlinks []Inlink
	target := p.Ref
	for i := range v.Pages {
		from, seen := &v.Pages[i], Kinds(0)
		for at, j := 0, 0; at < len(from.links); j++ {
			var link Link
			link, at = from.links.at(at)
			if link.To == target && from != p && !seen.Has(link.Kind) {
				seen |= 1 << link.Kind
				inlinks = append(inlinks, Inlink{from, link.Kind, from.Follows(link), j})
			}
		}
	}
	slices.SortStableFunc(inlinks, func(a, b Inlink) int { return cmp.Compare(uint(a.From.Depth), uint(b.From.Depth)) })
	return inlinks
}

// Words reads the link's text and rel from the snapshot that the crawl was loaded from.
func (l Inlink) Words(s *store.Snapshot) (text, rel string, err error) {
	_, links, err := s.Response(store.ID(l.From.id))
	if err != nil {
		return "", "", err
	}
	return links[l.index].Text, links[l.index].Rel, nil
}

// LinkRow is a link with its words.
type LinkRow struct {
	From, To  *URL
	Kind      page.Kind
	Text, Rel string
}

// EachLink visits the links of every page, and the entries of every sitemap, in
// source order. s is the snapshot that the crawl was loaded from.
func (c *Crawl) EachLink(s *store.Snapshot, visit func(*LinkRow) error) error {
	var row LinkRow
	for i := range c.URLs {
		if row.From = &c.URLs[i]; len(row.From.links) == 0 {
			continue
		}
		_, stored, err := s.Response(store.ID(row.From.id))
		for at, j := 0, 0; j < len(stored) && err == nil; j++ {
			var link Link
			link, at = row.From.links.at(at)
			row.To, row.Kind, row.Text, row.Rel = &c.URLs[link.To], link.Kind, stored[j].Text, stored[j].Rel
			err = visit(&row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
