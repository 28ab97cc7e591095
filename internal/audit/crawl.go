// Package audit turns a stored crawl into answers: what one agent may crawl and
// index, why not, and what to fix. It sends no request and stores nothing.
//
// [Load] reads the facts into a [Crawl], and [Crawl.View] judges them for one
// agent. Everything is ordered by URL, never by when it was fetched.
package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robotscache"
)

// Crawl is the facts of one crawl, in memory. It never changes, so it may be
// shared, and it outlasts its snapshot.
type Crawl struct {
	store.Info
	// Newer is the unfinished crawl that will replace this one, if there is one.
	Newer *store.Info
	// LastComplete and IsNewest are as in [store.Snapshot].
	LastComplete *store.Info
	IsNewest     bool
	Origins      []*Origin // by name
	URLs         []URL     // by address; a sitemap file follows a page at the same one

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

	id    store.ID
	holds kinds // of its own links
	uses  kinds // of the links that lead here, directly or through redirects
	// aside is set by LoadOne where the links matter to nothing but depths.
	aside bool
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

const cutLimits = "--max-body or at the limit on links"

// isCut reports whether the URL gave a page of which only the start was read.
func (u *URL) isCut() bool { return u.Status()/100 == 2 && u.Response.HTML && u.Response.Truncated }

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

// Home returns the origin that the site is served from: of those in
// scope, the one with the most pages.
func (c *Crawl) Home() *Origin { return c.home }

// Find returns the page at a prepared address, else the sitemap there, else nil.
func (c *Crawl) Find(address string) *URL {
	return cmp.Or(c.find(address, false), c.find(address, true))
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
