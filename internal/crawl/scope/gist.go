package scope

import (
	"bytes"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/crawlvet/crawlvet/internal/read/page"
)

// gist is a hash of what a page shows, but for volatile words, and of the paths that it links to.
func gist(doc *page.Document) uint64 {
	sum := wordsAndMedia(doc, isVolatile)
	for _, link := range doc.Links {
		if link.Kind == page.Anchor && !isDated(string(link.Ref)) {
			sum = sum*31 + xxhash.Sum64String(rewrite(string(link.Ref), func(param) bool { return false }))
		}
	}
	return sum
}

// wordsAndMedia is a hash of a page's images, frames and words, but for those to
// skip. skip also gets the word that follows.
func wordsAndMedia(doc *page.Document, skip func(word, next []byte) bool) uint64 {
	var hash xxhash.Digest
	hash.Reset()
	word, rest, _ := bytes.Cut(doc.Text, []byte{' '})
	for len(word)+len(rest) > 0 {
		var next []byte
		next, rest, _ = bytes.Cut(rest, []byte{' '})
		if !skip(word, next) {
			_, _ = hash.Write(word) // a hash never fails
		}
		word = next
	}
	for _, link := range doc.Links {
		if link.Kind == page.Image || link.Kind == page.Frame {
			_, _ = hash.WriteString(rewrite(string(link.Ref), func(p param) bool { return p.value != "" && !isIncidental(p) }))
		}
	}
	return hash.Sum64()
}

var costUnits = newWordSet("s ms us µs μs ns sec secs second seconds milliseconds microseconds queries")

// isVolatile reports whether a word may differ each time that a page is served:
// a time, a duration, a request's id, or the page's own address.
func isVolatile(word, next []byte) bool {
	if bytes.IndexByte(word, '/') == 0 || bytes.Contains(word, []byte("://")) || bytes.Contains(word, []byte("%2")) {
		return true
	}
	if !slices.ContainsFunc(word, isDigit) {
		return false
	}
	const punctuation = ".,;()[]"
	text := strings.Trim(string(word), punctuation)
	unit := strings.TrimLeft(text, digits+".,")
	if unit == "" {
		unit = strings.Trim(string(next), punctuation)
	}
	_, fraction, _ := strings.Cut(text, ".")
	isPrecise := len(fraction) > 2 && strings.Trim(text, digits) == "."
	return costUnits.has(unit) || strings.Contains(text, ":") || isToken(text) || isPrecise
}
