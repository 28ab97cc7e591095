package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/store"
)

// side is one of two crawls that are compared, under its mapped names.
type side struct {
	*View
	names []string // of the origins, by index
	// rows has a page for each address, in order.
	rows   []*Page
	listed []bool // by Ref; staging often serves the sitemap of production
	// match is the other side's page at the same address, by Ref, or nil.
	match []*Page
	// whole is set if the crawl read all that it came upon.
	whole        bool
	readSitemaps bool
}

func newSide(v *View, hosts HostMap) *side {
	s := &side{
		View: v, whole: v.Status == store.Complete && v.cutPages() == 0 && !slices.ContainsFunc(v.Pages, func(p Page) bool { return p.renderDoubt != renderStands }),
		readSitemaps: v.SitemapsKnown(),
		listed:       make([]bool, len(v.Pages)), match: make([]*Page, len(v.Pages)),
	}
	for i := range v.URLs {
		s.whole = s.whole && !v.lacksLimit(&v.URLs[i]) // its late links pass for read
	}
	for _, origin := range v.Origins {
		s.names = append(s.names, hosts.Origin(origin.Name))
	}
	pages := make([]*Page, 0, len(v.Pages))
	for i := range v.Pages {
		if p := &v.Pages[i]; !p.IsSitemap {
			pages = append(pages, p)
		}
	}
	slices.SortFunc(pages, func(a, b *Page) int { return cmp.Or(compareAddresses(s, a, s, b), cmp.Compare(a.Ref, b.Ref)) })
	s.rows = pages[:0]
	for len(pages) > 0 {
		n := 1
		for n < len(pages) && compareAddresses(s, pages[0], s, pages[n]) == 0 {
			n++
		}
		s.addRow(pages[:n])
		pages = pages[n:]
	}
	return s
}

// addRow picks one of the pages that have one mapped address. Staging may link to
// production, which then has the same name but was not crawled.
func (s *side) addRow(namesakes []*Page) {
	var row *Page
	listed := false
	for _, p := range namesakes {
		listed = listed || p.Sitemap != nil
		if p.InAudit() && (row == nil || p.Origin.InScope && p.State == store.Fetched) {
			row = p
		}
	}
	if row != nil {
		s.rows, s.listed[row.Ref] = append(s.rows, row), listed
	}
}

func compareAddresses(as *side, a *Page, bs *side, b *Page) int {
	if order := strings.Compare(as.names[a.Origin.Index], bs.names[b.Origin.Index]); order != 0 {
		return order
	}
	return strings.Compare(a.Target(), b.Target())
}

// pair fills in the matches of two sides.
func pair(a, b *side) {
	for i, j := 0, 0; i < len(a.rows) && j < len(b.rows); {
		switch p, q := a.rows[i], b.rows[j]; compareAddresses(a, p, b, q) {
		case -1:
			i++
		case 1:
			j++
		default:
			a.match[p.Ref], b.match[q.Ref] = q, p
			i, j = i+1, j+1
		}
	}
	sitemaps := map[string]*Page{}
	for p := range a.Sitemaps {
		sitemaps[a.address(p)] = p
	}
	for q := range b.Sitemaps {
		if p := sitemaps[b.address(q)]; p != nil {
			a.match[p.Ref], b.match[q.Ref] = q, p
		}
	}
}

func (s *side) address(p *Page) string {
	if name := s.names[p.Origin.Index]; name != p.Origin.Name {
		return name + p.Target()
	}
	return p.Address
}

// value returns a field of a page as it is compared, and whether it is known.
func (s *side) value(f *Field, p *Page) (Value, bool) {
	value := f.Of(s.View, p)
	if value.page != nil {
		value.Text, value.page = s.address(value.page), nil
	}
	return f.compare(s, p, value)
}

func (s *side) indexable(p *Page) Answer {
	switch {
	case p.IsAsset():
		return NotKnown
	case p.Cause == Canonicalized && compareAddresses(s, p.Canonical, s, p) == 0:
		return Yes // staging that names production as its canonical
	}
	return p.Indexable
}

// unreachedBy marks, by Ref, the URLs of s that the other crawl lacks but may still
// have on its site: s was given them, or came to them through a page or sitemap
// whose links the other crawl did not get to read.
func (s *side) unreachedBy(other *side) []bool {
	unreached := make([]bool, len(s.Pages))
	crawled := map[string]bool{}
	for i, origin := range other.Origins {
		crawled[other.names[i]] = crawled[other.names[i]] || origin.InScope
	}
	var unread []*Page
	for i := range s.Pages {
		p, there := &s.Pages[i], s.match[i]
		switch {
		case there != nil && (!there.showsItsLinks() || there.renderDoubt != renderStands) && p.showsItsLinks():
			unread = append(unread, p)
		case there == nil && crawled[s.names[p.Origin.Index]] && (p.Given || p.IsSitemap && !other.readSitemaps):
			unread, unreached[i] = append(unread, p), true
		}
	}
	for i := 0; i < len(unread); i++ {
		for link := range s.withLinks(unread[i].URL).Links {
			if s.match[link.To] == nil && !unreached[link.To] {
				unread, unreached[link.To] = append(unread, &s.Pages[link.To]), true
			}
		}
	}
	return unreached
}

// showsItsLinks reports whether the crawl knows what the URL leads to, be that nothing.
func (u *URL) showsItsLinks() bool {
	status := u.Status()
	withheld := status == 401 || status == 403 || status >= 500
	return u.State == store.Fetched && !withheld && !u.IsChallenge() && !u.IsShell()
}
