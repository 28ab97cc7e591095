package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
)

// Load reads a whole crawl.
func Load(s *store.Snapshot) (*Crawl, error) {
	c, err := loadAddresses(s)
	if err != nil {
		return nil, err
	}
	if err := c.loadResponses(s.EachResponse, nil); err != nil {
		return nil, err
	}
	return c, c.loadLabels(s, c.URLs, 1<<page.Refresh|1<<page.Hreflang)
}

// LoadOne is a quicker Load for a question about one URL, whose address choose
// gives. Of the others, only statuses, verdicts, redirects and the depths of
// pages can be relied on.
func LoadOne(s *store.Snapshot, choose func(*Crawl) (string, error)) (*Crawl, error) {
	c, err := loadAddresses(s)
	if err != nil {
		return nil, err
	}
	// Home is a guess until the responses are read, so choose is asked twice.
	guess, _ := choose(c)
	if err := c.loadResponses(s.EachResponse, cmp.Or(c.Find(guess), &URL{})); err != nil {
		return nil, err
	}
	address, err := choose(c)
	if err != nil {
		return nil, err
	}
	for i := 0; address != guess && i < len(c.URLs); i++ {
		c.URLs[i].aside = false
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

func loadAddresses(s *store.Snapshot) (*Crawl, error) {
	c := &Crawl{Info: s.Info, Newer: s.Newer, LastComplete: s.LastComplete, IsNewest: s.IsNewest, labels: []string{""}}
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
	c.home = c.findHome(func(u *URL) bool { return u.State == store.Fetched })
	return c, nil
}

func (c *Crawl) loadOrigins(s *store.Snapshot) error {
	site, err := scope.New(s.Settings.Scope)
	if err != nil {
		return err
	}
	origins, err := s.Origins()
	for _, o := range origins {
		if o.Role != store.NoRole {
			site.AddRoot(o.Origin.Origin)
		}
	}
	for _, o := range origins {
		name := o.Origin.Origin
		c.Origins = append(c.Origins, &Origin{Name: name, Role: o.Role, InScope: site.Contains(name), Robots: o.Robots.Result(s.Updated)})
	}
	return err
}

// loadURLs needs the origins in the store's order.
func (c *Crawl) loadURLs(s *store.Snapshot) error {
	stored := makeLarge[URL](int(max(0, min(s.Totals.URLs, 1<<20))))[:0]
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
	c.URLs, c.refs = stored, sortByAddress(stored)
	for _, seed := range c.Settings.Seeds {
		if u := c.find(seed, false); u != nil {
			u.IsSeed = true
		}
	}
	return nil
}

// sortByAddress sorts URLs that are in order of ID, and returns their Refs by ID.
// It compares small keys, and then moves each URL once.
func sortByAddress(urls []URL) []Ref {
	type key struct {
		address string
		index   int
	}
	keys := make([]key, len(urls))
	for i := range urls {
		keys[i] = key{urls[i].Address, i}
	}
	slices.SortFunc(keys, func(a, b key) int {
		if order := strings.Compare(a.address, b.address); order != 0 {
			return order
		}
		return compareURL(&urls[a.index], b.address, urls[b.index].IsSitemap)
	})
	refs := make([]Ref, len(urls)+1)
	for i, k := range keys {
		refs[k.index+1] = Ref(i)
	}
	for i := range urls {
		for to := refs[urls[i].id]; to != Ref(i); to = refs[urls[i].id] {
			urls[i], urls[to] = urls[to], urls[i]
		}
		urls[i].Ref = Ref(i)
	}
	return refs
}

// loadResponses sets aside, if one URL is asked about, the pages that have no bearing on it.
func (c *Crawl) loadResponses(eachResponse responseScan, asked *URL) error {
	const largestBlock = 1 << 22
	var block []Link // shared by many pages, so that no allocation is rounded up
	blockSize := min(64*len(c.URLs), largestBlock)
	uses := make([]kinds, len(c.refs)) // by store.ID
	askedID := cmp.Or(asked, &URL{}).id
	err := eachResponse(func(id store.ID, response *store.Response, edges []store.Edge) error {
		n := len(edges)
		if n > len(block) {
			block = makeLarge[Link](max(blockSize, n))
		}
		u := &c.URLs[c.refs[id]]
		u.Response, u.Links, block = response, block[:n:n], block[n:]
		leadsThere := u.takeEdges(edges, c.refs, uses, askedID)
		// The home page's canonical and any redirect tell whether the links are all known.
		u.aside = asked != nil && !leadsThere && u != asked && u.holds&redirectKinds == 0 && u.Target() != "/"
		return nil
	})
	for i := range c.URLs {
		c.URLs[i].uses = uses[c.URLs[i].id]
	}
	c.passUsesOn()
	c.home = c.findHome(func(u *URL) bool { return u.Status()/100 == 2 })
	return err
}

// takeEdges fills u.Links, adds to the uses of their targets, and reports whether one leads to asked.
func (u *URL) takeEdges(edges []store.Edge, refs []Ref, uses []kinds, asked store.ID) (leadsThere bool) {
	links, holds, own := u.Links[:len(edges)], kinds(0), uses[u.id]
	for i, edge := range edges {
		links[i] = Link{To: refs[edge.To], Kind: edge.Kind, Flags: edge.Flags}
		kind := kinds(1) << (edge.Kind & 15)
		holds |= kind
		uses[edge.To] |= kind
		if edge.To == asked {
			leadsThere = true
		}
	}
	u.holds, uses[u.id] = holds, own // a link to itself is no use
	return leadsThere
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

func (c *Crawl) findHome(counts func(*URL) bool) *Origin {
	if len(c.Origins) == 0 {
		return &Origin{}
	}
	pages := make([]int, len(c.Origins))
	for i := range c.URLs {
		if u := &c.URLs[i]; u.Origin.InScope && counts(u) {
			pages[u.Origin.index]++
		}
	}
	return slices.MaxFunc(c.Origins, func(a, b *Origin) int {
		return cmp.Or(cmp.Compare(pages[a.index], pages[b.index]), cmp.Compare(a.Role, b.Role))
	})
}
