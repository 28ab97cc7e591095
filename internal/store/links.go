package store

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/crawlvet/crawlvet/internal/page"
)

// A page's links are two blobs in its row, since they outnumber pages a hundred
// to one. In links, each is a varint of ID<<6 | followed<<5 | hasFlags<<4 | kind,
// then a byte of flags if it has any. labels is S2-compressed, and has for each
// link its text and its rel, each after a varint of its length.
const (
	kindMask    = 1<<4 - 1
	hasFlagsBit = 1 << 4
	followedBit = 1 << 5
	idShift     = 6

	maxLabelBytes = 1 << 30
	// maxNewLabels is more text than a page holds, unless one alt serves a vast srcset.
	maxNewLabels = 16 << 20
)

var errDamagedLinks = errors.New("a page's stored links are damaged")

// Links are one page's links on their way into the store.
type Links struct {
	early  []byte // packed, and before those of list
	list   []outlink
	labels []byte
}

type outlink struct {
	Discovery
	kind     page.Kind
	flags    page.Flags
	followed bool
}

// LinksBuilder gathers one page's links at a time, and reuses its memory.
type LinksBuilder struct {
	early          []byte
	list           []outlink
	labels, packed []byte
}

// Add appends a link to d's target.
func (b *LinksBuilder) Add(d Discovery, link *page.Link, followed bool) {
	b.list = append(b.list, outlink{d, link.Kind, link.Flags, followed})
	if len(b.labels) > maxNewLabels {
		b.labels = append(b.labels, 0, 0)
		return
	}
	b.labels = append(binary.AppendUvarint(b.labels, uint64(len(link.Text))), link.Text...)
	b.labels = append(binary.AppendUvarint(b.labels, uint64(len(link.Rel))), link.Rel...)
}

// Take returns the links that were added, and starts a new page.
func (b *LinksBuilder) Take() Links {
	if len(b.early)+len(b.list) == 0 {
		return Links{}
	}
	b.packed = s2.Encode(b.packed[:cap(b.packed)], b.labels)
	links := Links{b.early, slices.Clone(b.list), slices.Clone(b.packed)}
	b.early, b.list, b.labels = nil, b.list[:0], b.labels[:0]
	return links
}

// compact needs every target to have its row.
func (b *LinksBuilder) compact() {
	b.early, b.list = Links{early: b.early, list: b.list}.pack(), b.list[:0]
}

// pack needs every target to have its row.
func (l Links) pack() []byte {
	packed := slices.Grow(l.early, 4*len(l.list))
	for i := range l.list {
		link := &l.list[i]
		word := uint64(link.Target.id)<<idShift | uint64(link.kind)
		if link.followed {
			word |= followedBit
		}
		if link.flags == 0 {
			packed = binary.AppendUvarint(packed, word)
		} else {
			packed = append(binary.AppendUvarint(packed, word|hasFlagsBit), byte(link.flags))
		}
	}
	return packed
}

// PackedLinks are one page's links as stored, at about three bytes each.
type PackedLinks []byte

// Append decodes the links onto dst, without their Text and Rel.
func (p PackedLinks) Append(dst []Link) []Link {
	for len(p) > 0 {
		word, n := binary.Uvarint(p)
		if n <= 0 {
			break
		}
		link := Link{To: ID(word >> idShift), Kind: page.Kind(word & kindMask), Followed: word&followedBit != 0}
		if word&hasFlagsBit != 0 && n < len(p) {
			link.Flags = page.Flags(p[n])
			n++
		}
		dst, p = append(dst, link), p[n:]
	}
	return dst
}

// check makes sure that a damaged file cannot send a reader out of bounds.
func (p PackedLinks) check(urls ID) error {
	for len(p) > 0 {
		word, n := binary.Uvarint(p)
		if n > 0 && word&hasFlagsBit != 0 {
			n++
		}
		if id := ID(word >> idShift); n <= 0 || n > len(p) || id < 1 || id > urls || page.Kind(word&kindMask) > page.Sitemap {
			return errDamagedLinks
		}
		p = p[n:]
	}
	return nil
}

// label fills in the Text and Rel of a page's links.
func label(links []Link, compressed []byte) error {
	if len(links) == 0 {
		return nil
	}
	if size, err := s2.DecodedLen(compressed); err != nil || size > maxLabelBytes {
		return errDamagedLinks
	}
	raw, err := s2.Decode(nil, compressed)
	if err != nil {
		return errDamagedLinks
	}
	all, at := string(raw), 0
	next := func() string {
		size, n := binary.Uvarint(raw[at:])
		if n <= 0 || size > uint64(len(raw)-at-n) {
			err = errDamagedLinks
			return ""
		}
		at += n + int(size)
		return all[at-int(size) : at]
	}
	for i := range links {
		links[i].Text = next()
		links[i].Rel = next()
	}
	return err
}
