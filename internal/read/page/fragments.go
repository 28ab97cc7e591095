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
	var hash [anchorBytes]byte
	binary.BigEndian.PutUint32(hash[:], uint32(xxhash.Sum64String(name)))
	at := func(i int) string { return string(set[i*anchorBytes:][:anchorBytes]) }
	n := len(set) / anchorBytes
	i := sort.Search(n, func(i int) bool { return at(i) >= string(hash[:]) })
	return i < n && at(i) == string(hash[:])
}

func (s *Scanner) addAnchorName(name []byte) {
	if len(name) > 0 {
		s.notes.anchors = append(s.notes.anchors, uint32(xxhash.Sum64(name)))
	}
}

func (s *Scanner) anchorSet() AnchorSet {
	slices.Sort(s.notes.anchors)
	s.notes.anchors = slices.Compact(s.notes.anchors)
	start := len(s.values)
	for _, hash := range s.notes.anchors {
		s.values = binary.BigEndian.AppendUint32(s.values, hash)
	}
	return AnchorSet(s.values[start:])
}

// FragmentList holds a page's links to places on other pages, and those to places on
// itself that do not exist. Each is two entries: the reference, which is left out
// where it is that of the link before, and the fragment.
type FragmentList string

// All visits each link's reference, which is not resolved, and its fragment.
func (list FragmentList) All(yield func(ref, fragment string) bool) {
	var ref, fragment string
	for rest := string(list); rest != ""; {
		next, differs, after := cutEntry(rest)
		if differs {
			ref = next
		}
		if after == "" {
			return
		}
		if fragment, _, rest = cutEntry(after); !yield(ref, fragment) {
			return
		}
	}
}

// namesAPlace is false for the fragments that need no element, and those that speak to a script.
func namesAPlace(fragment []byte) bool {
	for _, c := range fragment {
		if c == '=' || c == '/' || c == '!' || c == '?' || c == '{' {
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
	if name, ok := s.value("name"); ok {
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
	var before []byte
	start := len(s.values)
	for _, link := range s.notes.fragmentLinks {
		href := s.doc.Links[link].Ref
		ref, fragment, _ := bytes.Cut(href, []byte("#"))
		if len(ref) == 0 && s.doc.Base == "" && s.hasAnchor(fragment) {
			continue
		}
		hash := xxhash.Sum64(href)
		if recent[byte(hash)] == hash || len(s.values)-start+len(href) > maxFragmentBytes {
			continue
		}
		if recent[byte(hash)] = hash; bytes.Equal(ref, before) {
			s.values = append(s.values, 0)
		} else {
			s.values = appendEntry(s.values, ref)
		}
		s.values, before = appendEntry(s.values, fragment), ref
	}
	return FragmentList(s.values[start:])
}

func (s *Scanner) hasAnchor(name []byte) bool {
	_, found := slices.BinarySearch(s.notes.anchors, uint32(xxhash.Sum64(name)))
	return found
}
