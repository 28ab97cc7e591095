package page

import (
	"bytes"
	"slices"

	"github.com/crawlvet/crawlvet/internal/read/schema"
)

// openElement is an element whose end has not come, with the item that its children describe.
type openElement struct {
	name tagName
	item int
}

// maxNesting is as deep as a browser nests elements.
const maxNesting = 512

// readMicrodata goes over a page again, since only microdata needs the nesting of every element.
func (s *Scanner) readMicrodata(data *schema.Data) {
	var open []openElement
	templates := 0
	for s.tokens.reset(s.body); ; {
		switch kind, e, name := s.tokens.next(), s.tokens.element, s.tokens.tagName; {
		case kind == endOfInput:
			return
		case e == elementTemplate && kind == startTag:
			templates++
		case e == elementTemplate:
			templates = max(0, templates-1)
		case kind == startTag && e.holdsRawText():
			if templates == 0 {
				s.readItemTag(data, open)
			}
			if !s.tokens.selfClosing || !s.isXHTML && e == elementScript { // <title/> is whole in an SVG
				s.tokens.rawText()
			}
		case templates > 0, kind == endTag && (e == elementBody || e == elementHTML):
		case kind == endTag:
			open = closeNearest(open, name)
		case len(open) == maxNesting:
			data.Partial = true
			return
		default:
			open = closeImplied(open, name)
			item := s.readItemTag(data, open)
			if !slices.Contains(voidElements, name) && (!s.isXHTML || !bytes.HasSuffix(s.body[:s.tokens.pos], []byte("/>"))) {
				open = append(open, openElement{name, item})
			}
		}
	}
}

var (
	voidElements = tagNames("meta", "link", "img", "br", "hr", "input", "source", "area", "base", "col", "embed", "track", "wbr")
	// selfEnding elements need no end tag before the next of their name within one of the containers.
	selfEnding = tagNames("li", "p", "td", "th", "tr", "dt", "dd", "option")
	containers = tagNames("ul", "ol", "menu", "dl", "table", "select")
)

// closeNearest ends the innermost element of a name, with all inside it. A stray end tag ends nothing.
func closeNearest(open []openElement, name tagName) []openElement {
	for i, element := range slices.Backward(open) {
		if element.name == name {
			return open[:i]
		}
	}
	return open
}

func closeImplied(open []openElement, next tagName) []openElement {
	if !slices.Contains(selfEnding, next) {
		return open
	}
	for i, element := range slices.Backward(open) {
		if element.name == next {
			return open[:i]
		} else if slices.Contains(containers, element.name) {
			break
		}
	}
	return open
}

// readItemTag returns the item that the children of the current tag describe.
func (s *Scanner) readItemTag(data *schema.Data, open []openElement) int {
	parent := schema.Plain
	if len(open) > 0 {
		parent = open[len(open)-1].item
	}
	if !s.tokens.isNotable() {
		return parent
	}
	s.tokens.keepAttributes()
	names, _ := s.value("itemprop")
	item, value := parent, schema.Plain
	if _, isItem := s.tokens.attribute("itemscope"); isItem {
		item = data.AddItem("", len(names) == 0 || parent == schema.Plain)
		value = item
		types, _ := s.value("itemtype")
		for name := range bytes.FieldsSeq(types) {
			data.AddType(item, string(name))
		}
		if _, refers := s.tokens.attribute("itemref"); refers && item != schema.Plain {
			data.Items[item].Partial = true
		}
	} else if content, has := s.value("content"); has && len(content) == 0 && s.tokens.element == elementMeta {
		return parent
	}
	for name := range bytes.FieldsSeq(names) {
		data.AddProperty(parent, string(name), value)
	}
	return item
}
