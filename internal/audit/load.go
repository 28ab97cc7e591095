package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/page"
	"github.com/crawlvet/crawlvet/internal/store"
)

// Load reads a whole crawl.
func Load(s *store.Snapshot) (*Crawl, error) {
	c, err := load(s, s.EachResponse)
	if err != nil {
		return nil, err
	}
	return c, c.loadLabels(s, c.URLs, 1<<page.Refresh|1<<page.Hreflang)
}

// LoadOne is a quicker Load for a question about one URL, whose address choose
// gives. Of the others, only links, statuses, verdicts and depths can be relied on.
func LoadOne(s *store.Snapshot, choose func(*Crawl) (string, error)) (*Crawl, error) {
	c, err := load(s, s.EachOutline)
	if err != nil {
		return nil, err
	}
	address, err := choose(c)
	if err != nil {
		return nil, err
	}
	if u := c.Find(address); u != nil && u.Response != nil {
		if u.Response, _, err = s.Response(u.id); err != nil {
			return nil, err
		}
		err = c.loadLabels(s, c.URLs[u.Ref:u.Ref+1], 1<<page.Hreflang)
	}
	return c, cmp.Or(err, c.loadLabels(s, c.URLs, 1<<page.Refresh))
}

type responseScan func(visit func(store.ID, *store.Response, []store.Edge) error) error

func load(s *store.Snapshot, eachResponse responseScan) (*Crawl, error) {
	c := &Crawl{Info: s.Info, Newer: s.Newer, labels: []string{""}}
	if err := c.loadOrigins(s); err != nil {
		return nil, err
	}
	if err := c.loadURLs(s); err != nil {
		return nil, err
	}
	slices.SortFunc(c.Origins, func(a, b *Origin) int { return strings.Compare(a.Name, b.Name) })
	for i, origin := range c.Origins {
		origin.index = i
	}
	if err := c.loadResponses(eachResponse); err != nil {
		return nil, err
	}
	c.passUsesOn()
	c.home = c.findHome()
	return c, nil
}

func (c *Crawl) loadOrigins(s *store.Snapshot) error {
	site, err := s.Scope()
	if err != nil {
		return err
	}
	origins, err := s.Origins()
	for _, o := range origins {
		name := o.Origin.Origin
		c.Origins = append(c.Origins, &Origin{Name: name, Role: o.Role, InScope: site.Contains(name), Robots: o.Robots.Result(s.Updated)})
	}
	return err
}

// loadURLs needs the origins in the store's order.
func (c *Crawl) loadURLs(s *store.Snapshot) error {
	stored := make([]URL, 0, max(0, min(s.Totals.URLs, 1<<20)))
	err := s.EachURL(func(row store.URL) error {
		if row.OriginID < 1 || row.OriginID > int64(len(c.Origins)) || !strings.HasPrefix(row.URL, c.Origins[row.OriginID-1].Name+"/") {
			return fmt.Errorf("the stored row of %s is damaged", row.URL)
		}
		stored = append(stored, URL{
			Address: row.URL, Origin: c.Origins[row.OriginID-1], Note: row.Reason, State: row.State, Want: row.Want,
			Given: row.Given, IsSitemap: row.IsSitemap, id: row.ID,
		})
		return nil
	})
	if err != nil {
		return err
	}
	if len(stored) != int(s.Totals.URLs) {
		return fmt.Errorf("the store is damaged: it has %d of its %d URLs", len(stored), s.Totals.URLs)
	}
	order := make([]*URL, len(stored))
	for i := range stored {
		order[i] = &stored[i]
	}
	slices.SortFunc(order, func(a, b *URL) int { return compareURL(a, b.Address, b.IsSitemap) })
	c.URLs, c.refs = make([]URL, len(stored)), make([]Ref, len(stored)+1)
	for i, u := range order {
		u.Ref, c.refs[u.id] = Ref(i), Ref(i)
		c.URLs[i] = *u
	}
	for _, seed := range c.Settings.Seeds {
		if u := c.find(seed, false); u != nil {
			u.IsSeed = true
		}
	}
	return nil
}

func (c *Crawl) loadResponses(eachResponse responseScan) error {
	const blockSize = 1 << 18
	var block []Link                   // shared by many pages, so that no allocation is rounded up
	uses := make([]kinds, len(c.refs)) // by store.ID
	err := eachResponse(func(id store.ID, response *store.Response, edges []store.Edge) error {
		n := len(edges)
		if n > len(block) {
			block = make([]Link, max(blockSize, n))
		}
		links, refs, holds := block, c.refs, kinds(0)
		for i, edge := range edges {
			links[i] = Link{To: refs[edge.To], Kind: edge.Kind, Flags: edge.Flags}
			if holds |= 1 << edge.Kind; edge.To != id {
				uses[edge.To] |= 1 << edge.Kind
			}
		}
		u := &c.URLs[refs[id]]
		u.Response, u.Links, u.holds, block = response, links[:n:n], holds, links[n:]
		return nil
	})
	for i := range c.URLs {
		c.URLs[i].uses = uses[c.URLs[i].id]
	}
	return err
}

// passUsesOn makes the target of an image's redirect an image, and so on.
func (c *Crawl) passUsesOn() {
	for i := range c.URLs {
		for u := &c.URLs[i]; len(u.Links) > 0 && u.Links[0].Kind == page.Redirect; {
			next := &c.URLs[u.Links[0].To]
			if u.uses&^next.uses == 0 {
				break
			}
			next.uses |= u.uses
			u = next
		}
	}
}

// loadLabels reads the text of the few kinds of link whose meaning lies in it.
func (c *Crawl) loadLabels(s *store.Snapshot, urls []URL, wanted kinds) error {
	numbers := map[string]uint16{"": 0}
	for i := range urls {
		u := &urls[i]
		if u.holds&wanted == 0 {
			continue
		}
		_, links, err := s.Response(u.id)
		if err != nil {
			return err
		}
		for j, link := range links {
			if !wanted.has(link.Kind) {
				continue
			}
			if _, known := numbers[link.Text]; !known && len(c.labels) <= math.MaxUint16 {
				text := strings.Clone(link.Text)
				numbers[text], c.labels = uint16(len(c.labels)), append(c.labels, text)
			}
			u.Links[j].label = numbers[link.Text]
		}
	}
	return nil
}

func (c *Crawl) findHome() *Origin {
	if len(c.Origins) == 0 {
		return &Origin{}
	}
	pages := make([]int, len(c.Origins))
	for i := range c.URLs {
		if u := &c.URLs[i]; u.Origin.InScope && u.Status()/100 == 2 {
			pages[u.Origin.index]++
		}
	}
	return slices.MaxFunc(c.Origins, func(a, b *Origin) int {
		return cmp.Or(cmp.Compare(pages[a.index], pages[b.index]), cmp.Compare(a.Role, b.Role))
	})
}
