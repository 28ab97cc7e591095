package audit

import (
	"encoding/binary"

	"github.com/crawlvet/crawlvet/internal/read/page"
)

// Link is a reference from one URL to another.
type Link struct {
	To    Ref
	Kind  page.Kind
	Flags page.Flags
	label uint16 // in Crawl.labels
}

// Kinds is a set of page.Kind.
type Kinds uint16

// Sets of kinds.
const (
	AssetKinds Kinds = 1<<page.Style | 1<<page.Script | 1<<page.Image | 1<<page.Font | 1<<page.Media
	// NeededKinds are the assets without which a page renders differently.
	NeededKinds   Kinds = 1<<page.Style | 1<<page.Script
	RedirectKinds Kinds = 1<<page.Redirect | 1<<page.Refresh
	// ClickKinds add one to the depth.
	ClickKinds Kinds = 1<<page.Anchor | 1<<page.Frame
	// HintKinds name a URL for search engines, and lead no visitor there.
	HintKinds Kinds = 1<<page.Canonical | 1<<page.Hreflang
	// labelledKinds have their meaning in their text, which is therefore loaded.
	labelledKinds Kinds = 1<<page.Refresh | 1<<page.Hreflang
)

// Has reports whether a kind is in the set.
func (k Kinds) Has(kind page.Kind) bool { return k&(1<<kind) != 0 }

// linkList is one URL's links, which take most of an audit's memory.
type linkList struct {
	own linkWords
	// menu, if not nil, stands before own[menuAt].
	menu   *menu
	menuAt int32
}

// parts returns the links in source order.
func (l *linkList) parts() [3]linkWords {
	if l.menu == nil {
		return [3]linkWords{l.own}
	}
	return [3]linkWords{l.own[:l.menuAt], l.menu.words, l.own[l.menuAt:]}
}

// size counts the words, which are a few more than the links.
func (l *linkList) size() int {
	parts := l.parts()
	return len(parts[0]) + len(parts[1]) + len(parts[2])
}

// linkWords is a row of links. Each is a
// word of To<<5 | hasDetails<<4 | Kind. The few that have flags or a label are
// followed by a word of label<<16 | Flags.
type linkWords []uint32

const (
	kindBits    = 1<<4 - 1
	hasDetails  = 1 << 4
	targetShift = 5
	labelShift  = 16
	// maxURLs is as many as a word can tell apart.
	maxURLs = 1 << (32 - targetShift)
)

func (l linkWords) append(link Link) linkWords {
	word := uint32(link.To)<<targetShift | uint32(link.Kind)
	if link.Flags == 0 && !labelledKinds.Has(link.Kind) {
		return append(l, word)
	}
	return append(l, word|hasDetails, uint32(link.label)<<labelShift|uint32(link.Flags))
}

// at returns the link that starts at a word, and where the next one starts. A loop
// over every link of the crawl is quicker with it than with [URL.Links].
func (l linkWords) at(i int) (link Link, next int) {
	word := l[i]
	link = Link{To: Ref(word >> targetShift), Kind: page.Kind(word & kindBits)}
	if word&hasDetails == 0 {
		return link, i + 1
	}
	link.Flags, link.label = page.Flags(l[i+1]), uint16(l[i+1]>>labelShift)
	return link, i + 2
}

// Links visits the URL's own links, in source order.
func (u *URL) Links(yield func(Link) bool) {
	for _, part := range u.links.parts() {
		for at := 0; at < len(part); {
			var link Link
			if link, at = part.at(at); !yield(link) {
				return
			}
		}
	}
}

// LeadsTo reports whether the URL has a link of any kind to another.
func (u *URL) LeadsTo(target Ref) bool {
	for link := range u.Links {
		if link.To == target {
			return true
		}
	}
	return false
}

func (u *URL) hasFewerLinks(than int) bool {
	for range u.Links {
		if than--; than == 0 {
			return false
		}
	}
	return true
}

// Entries counts what a sitemap lists.
func (u *URL) Entries() (n int) {
	for link := range u.Links {
		if link.Kind == page.Listed || link.Kind == page.Sitemap {
			n++
		}
	}
	return n
}

// Label returns a hreflang's code or a refresh's delay.
func (c *Crawl) Label(link Link) string { return c.labels[link.label] }

// Labels returns every label that some link has.
func (c *Crawl) Labels() []string { return c.labels[1:] }

// SpillLinks moves the links out of memory, to make room for a second crawl. It must
// come before the crawl is shared. Its views are then good only for [Compare].
func (c *Crawl) SpillLinks() {
	if c.editions == nil {
		c.spill()
		return
	}
	c.editions.raw.spill()
	c.editions.rendered.spill()
}

func (c *Crawl) spill() {
	c.spilled, c.spilledAt = &recordFile{}, make([]recordPlace, len(c.URLs))
	var record []byte
	for i := range c.URLs {
		u := &c.URLs[i]
		record = record[:0]
		for _, part := range u.links.parts() {
			record, _ = binary.Append(record, binary.NativeEndian, []uint32(part)) // fails only for other types
		}
		c.spilledAt[i], u.links = c.spilled.add(string(record)), linkList{}
	}
}

// withLinks returns a URL that has u's links, even if they were spilled.
func (c *Crawl) withLinks(u *URL) *URL {
	if c.spilled == nil {
		return u
	}
	record := c.spilled.read(c.spilledAt[u.Ref])
	links := make([]uint32, len(record)/4)
	_, _ = binary.Decode([]byte(record), binary.NativeEndian, links) // the sizes agree
	return &URL{links: linkList{own: links}}
}
