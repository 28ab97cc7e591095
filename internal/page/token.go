package page

import (
	"bytes"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/html"
)

type tokenKind uint8

const (
	endOfInput tokenKind = iota
	textToken
	startTag
	endTag
)

// attribute is a name in lower case and a value whose entities are not yet decoded.
type attribute struct{ name, value []byte }

// tokenizer yields the text and the tags of a page, and drops its comments.
type tokenizer struct {
	input *parse.Input
	lexer *html.Lexer

	text        []byte
	element     element
	attributes  []attribute
	selfClosing bool
}

func (t *tokenizer) reset(src []byte) {
	t.input = parse.NewInputBytes(src)
	t.lexer = html.NewLexer(t.input)
}

func (t *tokenizer) next() tokenKind {
	for {
		// A new lexer forgets that raw text follows, which only the caller can know.
		*t.lexer = *html.NewLexer(t.input)
		foreign := t.hideForeignTag()
		switch kind, _ := t.lexer.Next(); kind {
		case html.ErrorToken:
			return endOfInput
		case html.TextToken:
			t.text = t.lexer.Text()
			return textToken
		case html.EndTagToken:
			t.element = elementNamed(t.lexer.Text())
			return endTag
		case html.StartTagToken:
			t.element = max(foreign, elementNamed(t.lexer.Text()))
			return t.readAttributes()
		}
	}
}

// hideForeignTag renames a start tag whose whole element the lexer would
// swallow, with the rest of the page if the tag closes itself.
func (t *tokenizer) hideForeignTag() element {
	rest := t.input.Bytes()[t.input.Offset():]
	for _, tag := range [...]string{"<svg", "<math", "<xml"} {
		if n := len(tag); len(rest) > n && equalFold(rest[:n], tag) && endsName(rest[n]) {
			hidden := elementNamed(bytes.ToLower(rest[1:n]))
			rest[1] = 'z'
			return hidden
		}
	}
	return otherElement
}

func endsName(c byte) bool { return isSpace(c) || c == '/' || c == '>' }

func (t *tokenizer) readAttributes() tokenKind {
	t.attributes = t.attributes[:0]
	for {
		switch kind, _ := t.lexer.Next(); kind {
		case html.AttributeToken:
			value := t.lexer.AttrVal()
			if len(value) > 1 && (value[0] == '"' || value[0] == '\'') {
				value = value[1 : len(value)-1]
			}
			t.attributes = append(t.attributes, attribute{t.lexer.AttrKey(), value})
		case html.ErrorToken:
			return endOfInput
		default:
			t.selfClosing = kind == html.StartTagVoidToken
			return startTag
		}
	}
}

// rawText returns the content of the element just opened, which holds no markup.
func (t *tokenizer) rawText() []byte {
	rest := t.input.Bytes()[t.input.Offset():]
	if len(rest) > 1 && rest[0] == '<' && rest[1] == '/' {
		return nil
	}
	_, text := t.lexer.Next()
	return text
}

// attribute returns the first attribute of that name, as a browser does.
func (t *tokenizer) attribute(name string) (value []byte, ok bool) {
	for i := range t.attributes {
		if string(t.attributes[i].name) == name {
			return t.attributes[i].value, true
		}
	}
	return nil, false
}
