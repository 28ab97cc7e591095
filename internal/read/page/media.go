package page

import (
	"bytes"
	"slices"
)

var players = tagNames("video", "audio", "source")

// readMedia notes what a video, a frame or the like shows.
func (s *Scanner) readMedia() {
	for _, name := range [...]string{"src", "data-src", "data", "poster", "videoid"} {
		ref, _ := s.value(name)
		s.addMedia(ref)
	}
	if s.AllAssets && slices.Contains(players, s.tokens.tagName) {
		s.addAttribute("src", Media, nil)
	}
	if !s.isHidden() {
		s.shows(HasMedia)
	}
}

// addMedia adds an address of the current tag to the hash, less the parts of its
// query that change from one visit to the next while the page looks the same.
func (s *Scanner) addMedia(ref []byte) {
	if len(ref) == 0 {
		return
	}
	path, query, _ := bytes.Cut(ref, []byte("?"))
	s.media = append(append(s.media, path...), 0)
	isImage := s.tokens.element == elementImg
	if len(query) == 0 || s.isHidden() && !s.isLazy() || isImage && isPixelPath(path) {
		return
	}
	for parameter := range bytes.SplitSeq(query, []byte("&")) {
		if !isVolatile(parameter, isImage) {
			s.media = append(append(s.media, parameter...), '&')
		}
	}
}

func (s *Scanner) isLazy() bool {
	_, lazy := s.tokens.attribute("data-src")
	return lazy
}

// isHidden reports whether the current tag is too small to see, or is not shown.
func (s *Scanner) isHidden() bool {
	hidden := s.inNoscript
	for _, a := range s.tokens.attributes {
		switch {
		case equalFold(a.name, "width"), equalFold(a.name, "height"):
			hidden = hidden || isAnyOf(a.value, "0", "1", "0px", "1px")
		case equalFold(a.name, "hidden"):
			hidden = true
		case equalFold(a.name, "style"):
			for declaration := range bytes.SplitSeq(a.value, []byte(";")) {
				property, value, _ := bytes.Cut(declaration, []byte(":"))
				hidden = hidden || isAnyOf(trimSpace(property), "display", "visibility", "width", "height") &&
					isAnyOf(trimSpace(value), "none", "hidden", "0", "0px", "1px")
			}
		}
	}
	return hidden
}

// isPixelPath goes by the names of tracking pixels. No script picks a picture to serve as a .gif.
func isPixelPath(path []byte) bool {
	path = bytes.TrimSuffix(path, []byte("/"))
	name, extension, _ := bytes.Cut(path[bytes.LastIndexByte(path, '/')+1:], []byte("."))
	return equalFold(extension, "gif") || isAnyOf(name, "pixel", "px", "1x1", "beacon", "collect", "track", "tracker", "tracking",
		"tr", "hit", "counter", "impression", "spacer", "piwik", "matomo")
}

// isVolatile reports whether a parameter only defeats caches or signs the address.
func isVolatile(parameter []byte, ofImage bool) bool {
	name, _, hasValue := bytes.Cut(parameter, []byte("="))
	const timestampDigits = 10
	switch {
	case !hasValue:
		return len(name) >= timestampDigits && len(bytes.Trim(name, "0123456789.")) == 0
	case isAnyOf(name, "v", "ver", "version"):
		return ofImage // for a video, v says which
	}
	return bytes.HasPrefix(name, []byte("X-Amz-")) || bytes.HasPrefix(name, []byte("X-Goog-")) ||
		isAnyOf(name, "_", "t", "ts", "time", "timestamp", "cb", "cachebust", "cachebuster", "nocache", "r", "rnd", "rand", "random", "ord",
			"nonce", "expires", "signature", "sig", "token", "sid", "phpsessid")
}

func isAnyOf(b []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return equalFold(b, word) })
}
