package page

import (
	"math"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/crawlvet/crawlvet/internal/read/schema"
	"github.com/crawlvet/crawlvet/internal/wire"
)

// This file is the list of facts. A fact's number and codec are stored, so they
// never change: a fact that comes to mean something else gets a new number.
// Text is valid UTF-8, with entities decoded, white space folded and a bounded length.

// Title is the first <title>.
var Title = define(0, "title", asText, extractor[string]{
	atEnd: func(s *Scanner, title *string) { *title = string(s.title) },
})

// Description is the first meta description that is not empty.
var Description = define(1, "description", asText, extractor[string]{
	elements: []element{elementMeta},
	onTag: func(s *Scanner, description *string) {
		if name, _ := s.value("name"); *description == "" && equalFold(name, "description") {
			*description = string(s.attributeText("content", maxFact))
		}
	},
})

// H1 is the first <h1> that has text.
var H1 = define(2, "h1", asText, extractor[string]{
	atEnd: func(s *Scanner, h1 *string) { *h1 = string(s.firstH1) },
})

// Language is <html lang>, or else the Content-Language header.
var Language = define(3, "language", asText, extractor[string]{
	elements: []element{elementHTML},
	onTag: func(s *Scanner, language *string) {
		if *language == "" {
			*language = string(s.attributeText("lang", maxLinkText))
		}
	},
	atEnd: func(s *Scanner, language *string) {
		if *language == "" {
			*language = string(s.headerText(firstValue(s.header, "Content-Language")))
		}
	},
})

// FirstHash is what a store of format 1 has in place of [Hash]. It leaves out videos
// and frames, and takes in tracking pixels, so the two cannot be compared.
var FirstHash = define(4, "hash of format 1", asNumber[uint64](), extractor[uint64]{})

// TextBytes is the length of the visible text, without the title.
var TextBytes = define(5, "length of text", asNumber[int](), extractor[int]{
	atEnd: func(s *Scanner, n *int) { *n = len(trimSpace(s.text)) },
})

// Lead is the start of the visible text, which tells error pages and empty shells.
var Lead = define(6, "start of text", asText, extractor[string]{
	atEnd: func(s *Scanner, lead *string) { *lead = string(clip(s.text, maxLead)) },
})

// Scripts counts the scripts that a browser would run, inline or not.
var Scripts = define(7, "scripts", asNumber[int](), extractor[int]{
	elements: []element{elementScript},
	onTag: func(s *Scanner, n *int) {
		if kind, _ := s.value("type"); isRunnable(kind) {
			*n++
		}
	},
})

// Challenge names the bot check that the response is, if it is a known one.
var Challenge = define(8, "bot check", asText, extractor[string]{
	atEnd: func(s *Scanner, vendor *string) { *vendor = challengeOf(s.header, s.body, s.text) },
})

// Directives are the X-Robots-Tag lines, and then the robots meta tags.
var Directives = define(9, "directives", asDirectives, extractor[[]Directive]{
	atEnd: func(s *Scanner, directives *[]Directive) { *directives = s.directives },
})

// Defects are what a browser forgives in the response. A scan finds those of the
// encoding, and [WithDefects] adds those that the transport met.
var Defects = define(10, "defects", asNumber[wire.Defects](), extractor[wire.Defects]{
	atEnd: func(s *Scanner, defects *wire.Defects) { *defects = s.defects },
})

// Hash covers the title, the visible text and the addresses of images, videos and frames,
// so two pages that differ only in markup or link targets have the same one. It is 0 with no HTML.
var Hash = define(11, "hash", asNumber[uint64](), extractor[uint64]{
	atEnd: func(s *Scanner, sum *uint64) {
		if s.body != nil {
			*sum = s.hashWith(s.title)
		}
	},
})

func (s *Scanner) hashWith(title []byte) uint64 {
	var hash xxhash.Digest
	hash.Reset()
	for _, part := range [...][]byte{title, {0}, trimSpace(s.text), {0}, s.media} {
		_, _ = hash.Write(part)
	}
	return hash.Sum64()
}

// Main is what the page shows apart from its menus and footer.
var Main = define(12, "main content", asContent, extractor[Content]{
	atEnd: func(s *Scanner, content *Content) { *content = s.mainContent() },
})

// LateDirectives is how many of the last [Directives] lie past [GooglebotLimit].
var LateDirectives = define(13, "directives past 2 MB", asNumber[int](), extractor[int]{
	atEnd: func(s *Scanner, n *int) { *n = s.lateDirectives },
})

// Titles counts the <title> elements.
var Titles = define(16, "number of titles", asNumber[int](), countTags(elementTitle, func(*Scanner) bool { return true }))

// Descriptions counts the meta descriptions that are not empty.
var Descriptions = define(17, "number of descriptions", asNumber[int](), countTags(elementMeta, func(s *Scanner) bool {
	return s.isMeta("name", "description")
}))

// H1s counts the <h1> elements.
var H1s = define(18, "number of headings", asNumber[int](), countTags(elementH1, func(s *Scanner) bool { return !s.inNoscript }))

// HeadingImages counts the images with alt text in an <h1> that may have no other, as a logo is.
var HeadingImages = define(19, "images in headings", asNumber[int](), countTags(elementImg, func(s *Scanner) bool {
	return s.h1.open && len(s.attributeText("alt", maxLinkText)) > 0
}))

// Viewports counts the meta viewports that are not empty.
var Viewports = define(20, "viewport", asNumber[int](), countTags(elementMeta, func(s *Scanner) bool { return s.isMeta("name", "viewport") }))

// ImagesWithoutAlt are the addresses of the first few images that are shown, and have no
// alt attribute. An empty one marks a decoration, and so does a role or aria-hidden.
var ImagesWithoutAlt = define(21, "images without alt text", asTexts, extractor[[]string]{
	elements: []element{elementImg},
	onTag: func(s *Scanner, images *[]string) {
		const most = 4
		if len(*images) == most || !s.lacksAlt() {
			return
		}
		if address := string(s.imageAddress()); address != "" && !slices.Contains(*images, address) {
			*images = append(*images, address)
		}
	},
})

// MainWords is the length and a sketch of the main text.
var MainWords = define(22, "main text", asWords, extractor[Words]{
	atEnd: func(s *Scanner, words *Words) { *words = s.mainWords() },
})

// Anchors are the places on the page that a fragment can lead to.
var Anchors = define(23, "anchors", asBytes[AnchorSet](), extractor[AnchorSet]{
	atEnd: func(s *Scanner, set *AnchorSet) { *set = s.anchorSet() },
})

// Fragments are the links to such places. They are read after [Anchors].
var Fragments = define(24, "links to fragments", asBytes[FragmentList](), extractor[FragmentList]{
	atEnd: func(s *Scanner, list *FragmentList) { *list = s.fragmentList() },
})

// Base is the first <base href>, against which the references in other facts are resolved.
var Base = define(25, "base URL", asText, extractor[string]{
	atEnd: func(s *Scanner, base *string) { *base = s.doc.Base },
})

// FalseLinks are the first few links that a crawler cannot follow.
var FalseLinks = define(26, "links made by scripts", asFalseLinks, extractor[[]FalseLink]{
	atEnd: func(s *Scanner, links *[]FalseLink) { *links = s.notes.falseLinks },
})

// NextPage is the reference of the first <link rel=next>.
var NextPage = define(27, "next page", asText, extractor[string]{
	elements: []element{elementLink},
	onTag: func(s *Scanner, ref *string) {
		if rel, _ := s.tokens.attribute("rel"); *ref == "" && hasWord(rel, "next") {
			*ref = string(s.attributeText("href", maxFact))
		}
	},
})

// Upgrades counts the content security policies that have a browser ask for http URLs by https.
var Upgrades = define(28, "content security policy", asNumber[int](), extractor[int]{
	elements: []element{elementMeta},
	onTag: func(s *Scanner, n *int) {
		if s.isMeta("http-equiv", "content-security-policy") {
			*n += upgradesIn(string(s.attributeText("content", math.MaxInt)))
		}
	},
	atEnd: func(s *Scanner, n *int) {
		for _, policy := range s.header["Content-Security-Policy"] {
			*n += upgradesIn(policy)
		}
	},
})

func upgradesIn(policy string) int { return strings.Count(policy, "upgrade-insecure-requests") }

// StructuredData is the shape of the page's JSON-LD and microdata.
var StructuredData = define(29, "structured data", codec[schema.Data]{
	encode: func(dst []byte, data schema.Data) []byte { return data.Append(dst) },
	decode: schema.Decode,
}, extractor[schema.Data]{
	atEnd: func(s *Scanner, data *schema.Data) {
		if *data = s.notes.structured; s.notes.hasMicrodata {
			s.readMicrodata(data)
		}
	},
})

// WithDefects returns the record with more defects.
func WithDefects(record Facts, more wire.Defects) Facts {
	if more == 0 {
		return record
	}
	return Defects.With(record, Defects.Of(record)|more)
}
