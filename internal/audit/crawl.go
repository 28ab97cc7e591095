// Package audit turns a stored crawl into answers: what one agent may crawl and
// index, and why not. It sends no request and stores nothing. Package checks
// finds the faults in those answers.
//
// [Load] reads a [Crawl], and [Crawl.View] judges it for one agent. Everything is
// ordered by URL, never by when it was fetched. Memory holds the addresses, the
// links and a few numbers for each page; text is read when it is asked for.
package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/crawl/scope"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robotscache"
)

// Crawl is what one crawl saw. It never changes, so it may be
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
	// Past is the history of the crawl's name, with the robots.txt of Home.
	Past store.Past

	// Traffic and Logs lie beside the runs of a name. Each is nil if none is stored.
	Traffic *Traffic
	Logs    *Logs

	site     *scope.Scope
	home     *Origin
	editions *editions // nil unless the crawl was rendered
	labels   []string  // by Link.label
	// pagesByFacts counts the pages of the site that answered 2xx, by the facts that they have.
	pagesByFacts map[page.FactSet]int
	// spilled has the links after SpillLinks, at their places by Ref.
	spilled   *recordFile
	spilledAt []recordPlace
}

// Origin is a scheme, host and port, with its robots.txt.
type Origin struct {
	Name    string
	Role    store.Role
	InScope bool
	Robots  *robotscache.Result // its File is nil when the rules are not known
	Index   int                 // in Crawl.Origins
}

// RobotsURL is where the origin's robots.txt is asked for.
func (o *Origin) RobotsURL() string { return o.Name + "/robots.txt" }

// Ref is an index into Crawl.URLs and View.Pages.
type Ref int32

// URL is what the crawl saw of one address.
type URL struct {
	Address  string
	Origin   *Origin
	Response *Response // nil if no answer came
	Traffic  float64
	// Note is the rule that blocked our crawler, the error, or why it was skipped.
	Note  string
	Ref   Ref
	State store.State
	Want  store.Want
	// Given marks a seed, a list entry or a --sitemap, and IsSeed the first of these.
	Given, IsSeed bool
	IsSitemap     bool
	// HasTraffic is set on all the site's URLs if any traffic is stored. Traffic is then their part, which may be 0.
	HasTraffic bool

	// Holds are the kinds of its own links, and Uses those of the links that lead
	// here, directly or through redirects.
	Holds, Uses Kinds

	id    int32 // its store.ID
	links linkList
}

// Target returns the path and query.
func (u *URL) Target() string { return u.Address[len(u.Origin.Name):] }

// Path returns the path without the query.
func (u *URL) Path() string {
	path, _, _ := strings.Cut(u.Target(), "?")
	return path
}

// IsAsset reports whether the URL is used only as a style, script or image.
func (u *URL) IsAsset() bool {
	return !u.Given && u.Uses&AssetKinds != 0 && u.Uses&^(AssetKinds|RedirectKinds) == 0
}

// IsOnlyFramed reports whether the URL is shown only inside the frames of other pages.
func (u *URL) IsOnlyFramed() bool { return u.Uses == 1<<page.Frame }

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
	return cmp.Or(c.FindPage(address), c.FindSitemap(address))
}

// FindPage returns the URL at a prepared address that is no sitemap, or nil.
func (c *Crawl) FindPage(address string) *URL { return c.find(address, false) }

// FindSitemap returns the sitemap at a prepared address, or nil.
func (c *Crawl) FindSitemap(address string) *URL { return c.find(address, true) }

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
