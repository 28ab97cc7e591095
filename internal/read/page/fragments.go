package page

import (
	"bytes"
	"encoding/binary"
	"net/url"
	"slices"
	"sort"

	"github.com/cespare/xxhash/v2"
)

// AnchorSet holds the names that a fragment can lead to: every id, and the name of
// each <a>. It is their hashes, of four bytes each, in order.
type AnchorSet string

const anchorBytes = 4

// Has reports whether a fragment, as a link writes it, leads to a place on the page.
func (set AnchorSet) Has(fragment string) bool {
	if set.has(fragment) {
		return true
	}
	decoded, err := url.PathUnescape(fragment)
	return err == nil && decoded != fragment && set.has(decoded)
}

func (set AnchorSet) has(name string) bool {
	hash, n := uint32(xxhash.Sum64String(name)), len(set)/anchorBytes
	at := func(i int) uint32 { return binary.BigEndian.Uint32([]byte(set[i*anchorBytes:][:anchorBytes])) }
	i := sort.Search(n, func(i int) bool { return at(i) >= hash })
	return i < n && at(i) == hash
}

func (s *Scanner) addAnchorName(name []byte) {
	if len(name) > 0 {
		s.notes.anchors = append(s.notes.anchors, uint32(xxhash.Sum64(name)))
	}
}

func (s *Scanner) anchorSet() AnchorSet {
	slices.Sort(s.notes.anchors)
	s.notes.anchors = slices.Compact(s.notes.anchors)
	set := s.notes.encoded[:0]
	for _, hash := range s.notes.anchors {
		set = binary.BigEndian.AppendUint32(set, hash)
	}
	s.notes.encoded = set
	return AnchorSet(set)
}

// FragmentList holds a page's links to places on other pages, and those to places on
// itself that do not exist. Each is a byte that names a slot, an entry that puts the
// link's reference there unless it is there already, and an entry for the fragment.
type FragmentList string

const refSlots = 64

// All visits each link's reference, which is not resolved, and its fragment.
func (list FragmentList) All(yield func(ref, fragment string) bool) {
	var refs [refSlots]string
	for rest := string(list); len(rest) > 1; {
		slot := rest[0] % refSlots
		ref, isNew, after := cutEntry(rest[1:])
		if isNew {
			refs[slot] = ref
		}
		if after == "" {
			return
		}
		var fragment string
		if fragment, _, rest = cutEntry(after); !yield(refs[slot], fragment) {
			return
		}
	}
}

var scriptSyntax = [256]bool{'=': true, '/': true, '!': true, '?': true, '{': true}

// namesAPlace is false for the fragments that need no element, and those that speak to a script.
func namesAPlace(fragment []byte) bool {
	for _, c := range fragment {
		if scriptSyntax[c] {
			return false
		}
	}
	return len(fragment) > 0 && len(fragment) <= maxLinkText && !equalFold(fragment, "top") && string(fragment) != "0"
}

// isControl reports whether the current <a> works a script's widget, and so needs no target.
func (s *Scanner) isControl() bool {
	return slices.ContainsFunc(s.tokens.attributes, func(a attribute) bool {
		return equalFold(a.name, "onclick") || bytes.HasSuffix(a.name, []byte("toggle")) || equalFold(a.name, "role") && isAnyOf(a.value, "button", "tab")
	})
}

// maxFragmentBytes bounds a FragmentList.
const maxFragmentBytes = 1 << 20

// readAnchorTag notes the name of an <a>, and the fragment that it leads to.
func (s *Scanner) readAnchorTag() {
	if _, named := s.tokens.attribute("name"); named {
		name, _ := s.value("name")
		s.addAnchorName(name)
	}
	if !s.anchor.open {
		return
	}
	href := s.doc.Links[s.anchorLink].Ref
	if len(href) > 0 && href[0]|0x20 == 'j' {
		s.readScriptURL(href)
	}
	i := bytes.IndexByte(href, '#')
	if i < 0 {
		return
	}
	if fragment := href[i+1:]; isRoute(fragment) {
		s.addFalseLink(ByRoute, href)
	} else if namesAPlace(fragment) && !s.isControl() {
		s.notes.fragmentLinks = append(s.notes.fragmentLinks, s.anchorLink)
	}
}

// fragmentList needs the page's own anchors to be in order.
func (s *Scanner) fragmentList() FragmentList {
	if len(s.notes.fragmentLinks) == 0 {
		return ""
	}
	var recent [256]uint64 // drops most repeats, such as those of a table of contents that is shown twice
	var refs [refSlots][]byte
	var slot byte
	const usualBytes = 32
	list := slices.Grow(s.notes.encoded[:0], usualBytes*len(s.notes.fragmentLinks))
	for _, link := range s.notes.fragmentLinks {
		href := s.doc.Links[link].Ref
		ref, fragment, _ := bytes.Cut(href, []byte("#"))
		if len(ref) == 0 && s.doc.Base == "" && s.hasAnchor(fragment) {
			continue
		}
		hash := xxhash.Sum64(href)
		if recent[byte(hash)] == hash || len(list)+len(href) > maxFragmentBytes {
			continue
		}
		recent[byte(hash)] = hash
		if !bytes.Equal(ref, refs[slot]) { // most links lead to the same page as the one before
			slot = byte(xxhash.Sum64(ref) % refSlots)
		}
		if bytes.Equal(ref, refs[slot]) {
			list = append(list, slot, 0)
		} else {
			list, refs[slot] = appendEntry(append(list, slot), ref), ref
		}
		list = appendEntry(list, fragment)
	}
	s.notes.encoded = list
	return FragmentList(list)
}

func (s *Scanner) hasAnchor(name []byte) bool {
	_, found := slices.BinarySearch(s.notes.anchors, uint32(xxhash.Sum64(name)))
	return found
}
