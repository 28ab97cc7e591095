// Package audit turns a stored crawl into answers: what one agent may crawl and
// index, why not, and what to fix. It sends no request and stores nothing.
//
// [Load] reads the facts into a [Crawl], and [Crawl.View] judges them for one
// agent. Everything is ordered by URL, never by when it was fetched.
package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robotscache"
)

// Crawl is the facts of one crawl, in memory. It never changes, so it may be
// shared, and it outlasts its snapshot.
type Crawl struct {
	store.Info
	// Newer is the unfinished crawl that will replace this one, if there is one.
	Newer   *store.Info
	Origins []*Origin // by name
	URLs    []URL     // by address; a sitemap file follows a page at the same one

	home   *Origin
	refs   []Ref    // by store.ID
	labels []string // by Link.label
}

// Origin is a scheme, host and port, with its robots.txt.
type Origin struct {
	Name    string
	Role    store.Role
	InScope bool
	Robots  *robotscache.Result // its File is nil when the rules are not known
	index   int                 // in Crawl.Origins
}

// RobotsURL is where the origin's robots.txt is asked for.
func (o *Origin) RobotsURL() string { return o.Name + "/robots.txt" }

// Ref is an index into Crawl.URLs and View.Pages.
type Ref int32

// URL is what the crawl saw of one address.
type URL struct {
	Address  string
	Origin   *Origin
	Response *store.Response // nil if no answer came
	Links    []Link
	// Note is the rule that blocked our crawler, the error, or why it was skipped.
	Note  string
	Ref   Ref
	State store.State
	Want  store.Want
	// Given marks a seed, a list entry or a --sitemap, and IsSeed the first of these.
	Given, IsSeed bool
	IsSitemap     bool

	id   store.ID
	uses kinds // of the links that lead here, directly or through redirects
}

// Link is a reference from one URL to another, in eight bytes.
type Link struct {
	To    Ref
	Kind  page.Kind
	Flags page.Flags
	label uint16 // a hreflang's code or a refresh's delay
}

// kinds is a set of page.Kind.
type kinds uint16

const (
	assetKinds    kinds = 1<<page.Style | 1<<page.Script | 1<<page.Image
	redirectKinds kinds = 1<<page.Redirect | 1<<page.Refresh
	clickKinds    kinds = 1<<page.Anchor | 1<<page.Frame
	hintKinds     kinds = 1<<page.Canonical | 1<<page.Hreflang
)

func (k kinds) has(kind page.Kind) bool { return k&(1<<kind) != 0 }

// Target returns the path and query.
func (u *URL) Target() string { return u.Address[len(u.Origin.Name):] }

// Path returns the path without the query.
func (u *URL) Path() string {
	path, _, _ := strings.Cut(u.Target(), "?")
	return path
}

// Status returns the HTTP status, or 0 if no answer came.
func (u *URL) Status() int {
	if u.Response == nil {
		return 0
	}
	return u.Response.Status
}

// IsAsset reports whether the URL is used only as a style, script or image.
func (u *URL) IsAsset() bool {
	return !u.Given && u.uses&assetKinds != 0 && u.uses&^(assetKinds|redirectKinds) == 0
}

// IsPage reports whether the URL is one of the site's own, and neither an asset nor a sitemap.
func (u *URL) IsPage() bool { return u.Origin.InScope && !u.IsSitemap && !u.IsAsset() }

// InAudit reports whether the URL has a row in the audit: it is in scope, or it
// is elsewhere and was fetched or judged. A sitemap file has none.
func (u *URL) InAudit() bool {
	return !u.IsSitemap && (u.Origin.InScope || u.Want >= store.WantVerdict)
}

// Load reads a whole crawl.
func Load(s *store.Snapshot) (*Crawl, error) {
	c, err := load(s, s.EachResponse)
	if err != nil {
		return nil, err
	}
	return c, c.loadLabels(s, 1<<page.Refresh|1<<page.Hreflang)
}

type responseScan func(visit func(store.ID, *store.Response, store.PackedLinks) error) error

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
	var stored []URL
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

func compareURL(u *URL, address string, isSitemap bool) int {
	switch order := strings.Compare(u.Address, address); {
	case order != 0 || u.IsSitemap == isSitemap:
		return order
	case isSitemap:
		return -1
	}
	return 1
}

func (c *Crawl) find(address string, isSitemap bool) *URL {
	i, found := slices.BinarySearchFunc(c.URLs, address, func(u URL, address string) int { return compareURL(&u, address, isSitemap) })
	if !found {
		return nil
	}
	return &c.URLs[i]
}

func (c *Crawl) loadResponses(eachResponse responseScan) error {
	const blockSize = 1 << 16
	var decoded []store.Link
	var block []Link // shared by many pages, so that no allocation is rounded up
	uses := make([]kinds, len(c.URLs))
	err := eachResponse(func(id store.ID, response *store.Response, packed store.PackedLinks) error {
		decoded = packed.Append(decoded[:0])
		if len(decoded) > len(block) {
			block = make([]Link, max(blockSize, len(decoded)))
		}
		u := &c.URLs[c.refs[id]]
		u.Response, u.Links, block = response, block[:len(decoded):len(decoded)], block[len(decoded):]
		for i := range decoded {
			link := &decoded[i]
			to := c.refs[link.To]
			u.Links[i] = Link{To: to, Kind: link.Kind, Flags: link.Flags}
			if to != u.Ref {
				uses[to] |= 1 << link.Kind
			}
		}
		return nil
	})
	for i, used := range uses {
		c.URLs[i].uses = used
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
func (c *Crawl) loadLabels(s *store.Snapshot, wanted kinds) error {
	numbers := map[string]uint16{"": 0}
	for i := range c.URLs {
		u := &c.URLs[i]
		if !slices.ContainsFunc(u.Links, func(link Link) bool { return wanted.has(link.Kind) }) {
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

// Home returns the origin that the site is served from: of those in
// scope, the one with the most pages.
func (c *Crawl) Home() *Origin { return c.home }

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
