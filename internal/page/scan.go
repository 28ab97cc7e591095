package page

import (
	"bytes"
	"net/http"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/encoding"
)

// Bounds on the text that is kept, in bytes, and on a page's directives.
const (
	maxFact       = 1000
	maxLead       = 300
	maxLinkText   = 200
	maxDirectives = 100
)

// Document is a scanned response. It lasts until the Scanner's next Scan, but
// a copy of its Facts or Base may be kept.
type Document struct {
	Facts
	// Links holds the headers' links, then the page's in source order.
	Links []Link
	// Base is the first <base href>. It does not apply to links FromHeader.
	Base string
	// Encoding is what a browser would encode the links' queries in; nil for UTF-8.
	Encoding encoding.Encoding
}

// Scanner reads responses one after another and reuses its buffers. The zero
// value is ready. It is not safe for concurrent use.
type Scanner struct {
	doc        Document
	tokens     tokenizer
	text       []byte // the visible text
	images     []byte // the image addresses, for the hash
	values     []byte // decoded values that links point into
	decoded    []byte // one run of text, between decoding and folding
	references references
	declared   declaration
	position
}

// position is what the scan knows of the elements around the current token.
type position struct {
	inBody     bool
	inNoscript bool
	inSVGLabel bool // an SVG's title, style or script
	templates  int
	svgs       int
	htmlInSVG  int // open foreignObject elements

	anchor, h1 span
	anchorLink int    // the open anchor's index in Links
	anchorAlt  []byte // the alt text of the first image in it

	sawTitle, sawBase, sawRefresh bool
}

// span marks where an open element's text starts in the visible text.
type span struct {
	open  bool
	start int
}

// Scan reads a response's headers and, unless it is nil, its HTML body.
// The Document's links point into the body.
func (s *Scanner) Scan(header http.Header, body []byte) *Document {
	s.doc = Document{Links: s.doc.Links[:0]}
	s.text, s.images, s.values = s.text[:0], s.images[:0], s.values[:0]
	s.position = position{}
	if s.references == nil {
		s.references = references{}
	}

	s.readHeader(header)
	if body != nil {
		body, s.doc.Encoding = s.decode(body, firstValue(header, "Content-Type"))
		s.readHTML(body)
		s.summarize()
	}
	if s.doc.Language == "" {
		s.doc.Language = string(s.headerText(firstValue(header, "Content-Language")))
	}
	s.doc.Challenge = challengeOf(header, body, s.text)
	return &s.doc
}

func (s *Scanner) readHTML(body []byte) {
	s.tokens.reset(body)
	for {
		kind := s.tokens.next()
		if len(s.tokens.text) > 0 {
			s.addText(s.tokens.text)
		}
		if s.tokens.element == otherElement && s.inBody && kind != endOfInput {
			continue
		}
		switch kind {
		case startTag:
			s.open(s.tokens.element)
		case endTag:
			s.close(s.tokens.element)
		case endOfInput:
			s.closeAnchor()
			s.closeH1()
			return
		}
	}
}

func (s *Scanner) summarize() {
	text := trimSpace(s.text)
	s.doc.TextBytes = len(text)
	s.doc.Lead = string(clip(text, maxLead))

	var hash xxhash.Digest
	hash.Reset()
	_, _ = hash.WriteString(s.doc.Title)
	for _, part := range [...][]byte{{0}, text, {0}, s.images} {
		_, _ = hash.Write(part)
	}
	s.doc.Hash = hash.Sum64()
}

func (s *Scanner) addText(raw []byte) {
	if s.templates > 0 || s.inNoscript || s.inSVGLabel {
		return
	}
	s.text = s.appendText(s.text, raw, false)
	s.inBody = s.inBody || len(s.text) > 0
}

// appendText appends raw as a person reads it: decoded and folded.
func (s *Scanner) appendText(dst, raw []byte, inAttribute bool) []byte {
	folded, hasAmpersand := appendFolded(dst, raw)
	if hasAmpersand {
		s.decoded = s.references.appendUnescaped(s.decoded[:0], raw, inAttribute)
		folded, _ = appendFolded(dst, s.decoded)
	}
	return folded
}

func (s *Scanner) breakText() {
	if n := len(s.text); n > 0 && s.text[n-1] != ' ' {
		s.text = append(s.text, ' ')
	}
}

func (s *Scanner) inSVG() bool { return s.svgs > s.htmlInSVG }

func (s *Scanner) open(e element) {
	if s.inSVG() && s.openInSVG(e) {
		return
	}
	if s.templates == 0 {
		// Googlebot runs scripts, so a tracking pixel in <noscript> does not end its head.
		if !s.inBody && !s.inNoscript && !e.staysInHead() {
			s.inBody = true
		}
		s.readElement(e)
	} else if e == elementTemplate {
		s.templates++
	}
	if e.holdsRawText() {
		content := s.tokens.rawText()
		if e == elementTitle && !s.sawTitle && s.templates == 0 {
			s.sawTitle, s.doc.Title = true, string(s.label(content, false, maxFact))
		}
	}
}

// openInSVG handles a start tag inside an SVG, and reports whether that is all.
func (s *Scanner) openInSVG(e element) bool {
	switch e {
	case elementA, elementSVG:
		return false
	case blockElement, elementBody, elementH1, subheading, elementImg, elementMeta:
		s.svgs, s.inSVGLabel = s.htmlInSVG, false // HTML ends an SVG that was left open
		return false
	case elementTitle, elementStyle, elementScript:
		s.inSVGLabel = !s.tokens.selfClosing
	case foreignObject:
		if !s.tokens.selfClosing {
			s.htmlInSVG = s.svgs
		}
	}
	return true
}

func (s *Scanner) readElement(e element) {
	switch e {
	case otherElement:
	case blockElement:
		s.breakText()
	case subheading:
		s.breakText()
		s.closeH1()
	case elementH1:
		s.breakText()
		s.closeH1()
		s.h1 = span{open: s.doc.H1 == "", start: len(s.text)}
	case elementBody:
		s.inBody, s.inNoscript = true, false
	case elementNoscript:
		s.inNoscript = true
	case elementTemplate:
		// A declarative shadow root is shown; any other template is inert.
		if _, shown := s.tokens.attribute("shadowrootmode"); !shown {
			s.templates++
		}
	case elementSVG:
		if !s.tokens.selfClosing {
			s.svgs++
		}
	case elementHTML:
		if s.doc.Language == "" {
			s.doc.Language = string(s.attributeText("lang", maxLinkText))
		}
	case elementMeta:
		s.readMeta()
	default:
		s.readLinks(e)
	}
}

func (s *Scanner) close(e element) {
	if s.templates > 0 {
		if e == elementTemplate {
			s.templates--
		}
		return
	}
	switch e {
	case blockElement:
		s.breakText()
	case elementH1, subheading:
		s.breakText()
		s.closeH1()
	case elementA:
		s.closeAnchor()
	case elementNoscript:
		s.inNoscript = false
	case elementTitle, elementStyle, elementScript:
		s.inSVGLabel = false
	case foreignObject:
		s.htmlInSVG = max(0, s.htmlInSVG-1)
	case elementSVG:
		s.svgs, s.inSVGLabel = max(0, s.svgs-1), false
		s.htmlInSVG = min(s.htmlInSVG, s.svgs)
	case elementBody, elementHTML:
		s.inBody = true
	}
}

func (s *Scanner) closeH1() {
	if s.h1.open {
		s.doc.H1 = string(clip(s.text[s.h1.start:], maxFact))
		s.h1.open = false
	}
}

func (s *Scanner) readMeta() {
	content, ok := s.value("content")
	if !ok {
		return
	}
	if pragma, _ := s.value("http-equiv"); equalFold(pragma, "refresh") && !s.inNoscript {
		s.addRefresh(content, 0)
	}
	switch name, _ := s.value("name"); {
	case len(name) == 0, equalFold(name, "viewport"), equalFold(name, "keywords"):
	case equalFold(name, "description"):
		if s.doc.Description == "" {
			s.doc.Description = string(s.attributeText("content", maxFact))
		}
	case equalFold(name, "robots") || holdsRule(content):
		// Any name may be an agent's, so the content decides.
		s.addDirective(string(bytes.ToLower(clip(name, maxLinkText))), s.attributeText("content", maxFact))
	}
}

// addDirective drops repeats, so that they cannot crowd out a later noindex.
func (s *Scanner) addDirective(name string, value []byte) {
	for _, d := range s.doc.Directives {
		if d.Name == name && d.Value == string(value) {
			return
		}
	}
	if len(s.doc.Directives) < maxDirectives {
		s.doc.Directives = append(s.doc.Directives, Directive{Name: name, Value: string(value)})
	}
}

// value returns an attribute of the current tag, decoded and trimmed.
func (s *Scanner) value(name string) ([]byte, bool) {
	value, ok := s.tokens.attribute(name)
	if bytes.IndexByte(value, '&') >= 0 {
		start := len(s.values)
		s.values = s.references.appendUnescaped(s.values, value, true)
		value = s.values[start:]
	}
	return trimSpace(value), ok
}

func (s *Scanner) attributeText(name string, limit int) []byte {
	raw, _ := s.tokens.attribute(name)
	return s.label(raw, true, limit)
}

// label returns raw decoded, folded and clipped. It lasts until the next Scan.
func (s *Scanner) label(raw []byte, inAttribute bool, limit int) []byte {
	if len(raw) == 0 {
		return nil
	}
	start := len(s.values)
	s.values = s.appendText(s.values, raw, inAttribute)
	return clip(s.values[start:], limit)
}
