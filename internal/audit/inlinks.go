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
	index    int // in From.Links
}

// LinksTo returns the links to p from other pages and from sitemaps, the shallowest first.
func (v *View) LinksTo(p *Page) []Inlink {
	var inlinks []Inlink
	target := p.Ref
	for i := range v.Pages {
		from, seen := &v.Pages[i], kinds(0)
		if from.aside {
			continue
		}
		for j, link := range from.Links {
			if link.To == target && from != p && !seen.has(link.Kind) {
				seen |= 1 << link.Kind
				inlinks = append(inlinks, Inlink{from, link.Kind, from.follows(link), j})
			}
		}
	}
	slices.SortStableFunc(inlinks, func(a, b Inlink) int { return cmp.Compare(uint(a.From.Depth), uint(b.From.Depth)) })
	return inlinks
}

// Label returns a hreflang's code or a refresh's delay.
func (c *Crawl) Label(link Link) string { return c.labels[link.label] }

// Entries counts what a sitemap lists.
func (u *URL) Entries() int {
	n := 0
	for _, link := range u.Links {
		if link.Kind == page.Listed || link.Kind == page.Sitemap {
			n++
		}
	}
	return n
}

// Words reads the link's text and rel from the snapshot that the crawl was loaded from.
func (l Inlink) Words(s *store.Snapshot) (text, rel string, err error) {
	_, links, err := s.Response(l.From.id)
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
		if row.From = &c.URLs[i]; len(row.From.Links) == 0 {
			continue
		}
		_, links, err := s.Response(row.From.id)
		for j := 0; j < len(links) && err == nil; j++ {
			link := &links[j]
			row.To, row.Kind, row.Text, row.Rel = &c.URLs[row.From.Links[j].To], link.Kind, link.Text, link.Rel
			err = visit(&row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
