package page

import "bytes"

// countTags makes the extractor of a fact that counts some start tags of an element.
func countTags(e element, counts func(*Scanner) bool) extractor[int] {
	return extractor[int]{elements: []element{e}, onTag: func(s *Scanner, n *int) {
		if counts(s) {
			*n++
		}
	}}
}

// isMeta reports whether the current <meta> has some content, under a name in lower case.
func (s *Scanner) isMeta(attribute, name string) bool {
	if own, _ := s.value(attribute); !equalFold(own, name) {
		return false
	}
	content, _ := s.value("content")
	return len(content) > 0
}

func (s *Scanner) lacksAlt() bool {
	for _, a := range s.tokens.attributes {
		if isAnyOf(a.name, "alt", "aria-label", "aria-labelledby") ||
			equalFold(a.name, "role") && isAnyOf(a.value, "none", "presentation") || equalFold(a.name, "aria-hidden") && equalFold(a.value, "true") {
			return false
		}
	}
	return !s.isHidden()
}

// imageAddress is that of the picture, and not of a lazy loader's placeholder.
func (s *Scanner) imageAddress() []byte {
	for _, name := range [...]string{"data-src", "src", "srcset"} {
		if address := s.attributeText(name, maxLinkText); len(address) > 0 && !bytes.HasPrefix(address, []byte("data:")) {
			return address
		}
	}
	return nil
}
