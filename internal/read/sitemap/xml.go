package sitemap

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"time"
)

const (
	namespace     = "http://www.sitemaps.org/schemas/sitemap/0.9"
	maxDepth      = 64
	maxAlternates = 2000
)

// layout names the elements that hold an entry and its URL in one format.
type layout struct{ entry, loc string }

func layoutOf(root string) (layout, bool) {
	switch root {
	case "urlset":
		return layout{"url", "loc"}, true
	case "sitemapindex":
		return layout{"sitemap", "loc"}, true
	case "rss", "RDF":
		return layout{"item", "link"}, true
	case "feed":
		return layout{"entry", "link"}, true
	}
	return layout{}, false
}

// document is the state of one XML file.
type document struct {
	*parser
	tokens *tokens
	layout layout
	open   []xml.Name
	done   bool
	stray  bool // something stood before the root element

	entryDepth int // len(open) just inside the current entry; 0 outside one
	entryLine  int
	isSitemap  bool
	locs       []Entry
	alternates []Alternate
	lostLoc    bool

	field     string // the entry's child whose text is being gathered
	fieldLine int
	text      []byte
}

func (p *parser) readXML(in *bufio.Reader) {
	d := &document{parser: p, tokens: newTokens(in)}
	for !d.done && p.err == nil {
		line := d.tokens.line
		token, err := d.tokens.next()
		switch token := token.(type) {
		case xml.StartElement:
			d.start(token, line)
		case xml.EndElement:
			d.end(token.Name, line)
		case xml.CharData:
			d.gather(token)
		case xml.ProcInst:
			if token.Target == "xml" && d.stray {
				d.problem(line, "the XML declaration is not at the very start of the file")
			}
		}
		if err != nil {
			d.recover(err)
		}
	}
}

func (d *document) recover(err error) {
	line := d.tokens.currentLine()
	if failed := d.tokens.failed; failed != nil {
		d.done, d.lostLoc = true, true
		d.finishEntry()
		if !errors.Is(failed, io.EOF) || len(d.open) > 0 {
			d.stop(line, failed)
		} else if d.layout == (layout{}) {
			d.lose(line, "this is not a sitemap: it has no urlset, sitemapindex or feed")
		}
		return
	}
	message := err.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		message = syntax.Msg
	}
	if d.field == d.layout.loc && d.field != "" {
		d.lose(line, "bad XML: %.100s; this entry was left out", message)
		d.lostLoc = true
	} else {
		d.problem(line, "bad XML: %.100s", message)
	}
	d.field = ""
	d.tokens.restart()
}

func (d *document) start(element xml.StartElement, line int) {
	name := element.Name
	switch {
	case d.layout == layout{}:
		d.startRoot(element, line)
	case len(d.open) >= maxDepth:
		d.lose(line, "elements are nested over %d deep; the rest was not read", maxDepth)
		d.done = true
	case d.field == "loc" && name.Local == "loc":
		d.lose(d.fieldLine, "<loc> is not closed; this entry was left out")
		d.open = d.open[:d.entryDepth]
		d.startField(element, line)
	case d.field != "":
		d.problem(line, "<%.40s> stands inside <%s>", name.Local, d.field)
	case d.startsEntry(name):
		if d.entryDepth > 0 {
			d.problem(d.entryLine, "<%s> is not closed", name.Local)
			d.open = d.open[:d.entryDepth-1]
			d.finishEntry()
		}
		d.entryDepth, d.entryLine, d.isSitemap = len(d.open)+1, line, name.Local == "sitemap"
	case d.entryDepth > 0 && len(d.open) == d.entryDepth:
		d.startField(element, line)
	case name.Local == "loc" && len(d.open) == 1:
		d.lose(line, "<loc> stands outside any <%s>; it was left out", d.layout.entry)
	}
	d.open = append(d.open, name)
}

func (d *document) startRoot(root xml.StartElement, line int) {
	var known bool
	if d.layout, known = layoutOf(root.Name.Local); !known {
		if d.done = true; strings.EqualFold(root.Name.Local, "html") {
			d.lose(line, "this is an HTML page, not a sitemap")
		} else {
			d.lose(line, "this is not a sitemap: its first element is <%.40s>", root.Name.Local)
		}
		return
	}
	if d.tokens.encoding != "" {
		d.problem(1, "the file declares the encoding %.40q; a sitemap must be UTF-8", d.tokens.encoding)
	}
	if d.layout.loc == "loc" && !slices.ContainsFunc(root.Attr, func(a xml.Attr) bool { return a.Value == namespace }) {
		d.problem(line, "<%s> lacks the namespace %s", root.Name.Local, namespace)
	}
}

// startsEntry takes <url> and <sitemap> under either root, as some files mix them.
func (d *document) startsEntry(name xml.Name) bool {
	if d.entryDepth > 0 {
		return len(d.open) == d.entryDepth && name == d.open[d.entryDepth-1]
	}
	return name.Local == d.layout.entry || d.layout.loc == "loc" && (name.Local == "url" || name.Local == "sitemap")
}

func (d *document) startField(element xml.StartElement, line int) {
	name, href, rel := element.Name.Local, attribute(element, "href"), attribute(element, "rel")
	switch {
	case name == "link" && d.layout.loc == "loc":
		if lang := attribute(element, "hreflang"); lang != "" && strings.EqualFold(rel, "alternate") && len(d.alternates) < maxAlternates {
			d.alternates = append(d.alternates, Alternate{lang, href})
		}
	case element.Name.Space != d.open[d.entryDepth-1].Space:
		// An extension, such as image:loc.
	case name == "link" && d.layout.entry == "entry":
		if href != "" && len(d.locs) == 0 && (rel == "" || rel == "alternate") {
			d.locs = append(d.locs, Entry{Loc: href, Line: line})
		}
	case name == d.layout.loc, name == "lastmod":
		d.field, d.fieldLine, d.text = name, line, d.text[:0]
	}
}

func (d *document) gather(text []byte) {
	switch {
	case d.layout == layout{}:
		d.stray = true
	case d.field == "":
	case len(d.text)+len(text) > maxToken:
		d.stop(d.fieldLine, errTokenTooBig)
		d.done = true
	default:
		d.text = append(d.text, text...)
	}
}

func (d *document) end(name xml.Name, line int) {
	at := len(d.open) - 1
	for at >= 0 && d.open[at] != name {
		at--
	}
	if at < 0 {
		d.problem(line, "bad XML: </%.40s> closes nothing", name.Local)
		return
	}
	if at < len(d.open)-1 {
		d.problem(line, "bad XML: <%.40s> is not closed", d.open[at+1].Local)
	}
	d.open = d.open[:at]
	if at == d.entryDepth && d.field != "" {
		d.finishField()
	} else if at < d.entryDepth {
		d.finishEntry()
	}
}

func (d *document) finishField() {
	text := string(bytes.TrimFunc(d.text, isBlank))
	switch {
	case d.field == "lastmod":
		if !isW3CDate(text) {
			d.problem(d.fieldLine, "lastmod %.40q is not a date such as 2026-01-31 or 2026-01-31T09:30:00Z", text)
		}
	case text != "":
		if len(d.locs) > 0 {
			d.problem(d.fieldLine, "the entry has more than one <%s>", d.field)
			d.emit(d.locs[0])
		}
		d.locs = append(d.locs[:0], Entry{Loc: text, Line: d.fieldLine, IsSitemap: d.isSitemap})
	}
	d.field = ""
}

func (d *document) finishEntry() {
	if len(d.locs) > 0 {
		d.locs[0].Alternates = d.alternates
		d.emit(d.locs[0])
	} else if !d.lostLoc {
		d.lose(d.entryLine, "the entry has no <%s> with a URL", d.layout.loc)
	}
	d.entryDepth, d.locs, d.alternates, d.lostLoc, d.field = 0, d.locs[:0], nil, false, ""
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return strings.TrimFunc(attr.Value, isBlank)
		}
	}
	return ""
}

func isW3CDate(s string) bool {
	layout := time.RFC3339
	if len(s) <= len(time.DateOnly) {
		layout = time.DateOnly[:len(s)]
		if len(s) != 4 && len(s) != 7 && len(s) != 10 {
			return false
		}
	} else if len(s) > 16 && s[16] != ':' {
		layout = "2006-01-02T15:04Z07:00"
	}
	_, err := time.Parse(layout, s)
	return err == nil
}
