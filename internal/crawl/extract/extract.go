package extract

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"github.com/gocolly/colly/v2"
	"golang.org/x/net/html"

	"github.com/crawlvet/crawlvet/internal/read/page"
)

// What one rule may take from one page.
const (
	maxValues = 1000
	maxBytes  = 25_000 // with their separators they fit a spreadsheet's cell
	// cutMark is the last value of a list that reached a limit.
	cutMark = "[cut]"
)

// Apply returns a page's record with [page.Extracted] taken from its HTML, which is
// UTF-8: [page.Scanner.HTML], or a rendered page. If there are no rules, or the page
// cannot be parsed, the record is returned as it is, and the values stay unknown.
func (r *Rules) Apply(record page.Facts, document []byte) page.Facts {
	if r == nil {
		return record
	}
	e := r.extractors.Get().(*extractor)
	lists, ok := e.run(document)
	if !ok {
		return record // and the extractor is dropped, in whatever state it is
	}
	r.extractors.Put(e)
	return page.Extracted.With(record, lists)
}

// extractor runs the selectors as callbacks of a collector that has no network:
// its one transport answers with the page in hand. So the callbacks get the page
// in the encoding that a browser would choose, or as a browser rendered it.
type extractor struct {
	rules     []rule
	collector *colly.Collector // nil if no rule is a selector
	document  []byte
	failure   error
	found     []values // by rule
}

func newExtractor(rules []rule) *extractor {
	e := &extractor{rules: rules}
	for i, r := range rules {
		switch r.kind {
		case cssText:
			e.selectors().OnHTML(r.query, func(element *colly.HTMLElement) { e.found[i].add(folded(element.Text)) })
		case cssAttribute:
			e.selectors().OnHTML(r.query, func(element *colly.HTMLElement) {
				for _, a := range element.DOM.Nodes[0].Attr {
					if strings.EqualFold(a.Key, r.attribute) {
						e.found[i].add(strings.TrimSpace(a.Val))
						return
					}
				}
			})
		case xpathNodes:
			e.selectors().OnXML(r.query, func(element *colly.XMLElement) {
				if node := element.DOM.(*html.Node); node.Type == html.CommentNode {
					element.Text = node.Data
				}
				e.found[i].add(folded(element.Text))
			})
		case xpathValue:
			expr := xpath.MustCompile(r.query) // its own, since evaluating changes it
			e.selectors().OnXML("/html", func(element *colly.XMLElement) {
				value := expr.Evaluate(htmlquery.CreateXPathNavigator(element.DOM.(*html.Node).Parent))
				if number, is := value.(float64); is {
					value = strconv.FormatFloat(number, 'f', -1, 64)
				}
				e.found[i].add(folded(fmt.Sprint(value)))
			})
		}
	}
	return e
}

func (e *extractor) selectors() *colly.Collector {
	if e.collector == nil {
		e.collector = new(colly.Collector) // NewCollector would obey COLLY_* variables
		e.collector.Init()
		e.collector.AllowURLRevisit, e.collector.MaxBodySize = true, 0
		e.collector.SetClient(&http.Client{Transport: e})
		e.collector.OnError(func(_ *colly.Response, err error) { e.failure = err }) // Visit loses an error of OnHTML's parser
	}
	return e.collector
}

// RoundTrip is the collector's transport.
func (e *extractor) RoundTrip(req *http.Request) (*http.Response, error) {
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}},
		Body: io.NopCloser(bytes.NewReader(e.document)), Request: req,
	}, nil
}

func (e *extractor) run(document []byte) (lists [][]string, ok bool) {
	e.document, e.found = document, make([]values, len(e.rules))
	defer func() {
		e.document, e.found = nil, nil
		if recover() != nil { // XPath panics at a value that does not suit a function
			ok = false
		}
	}()
	if e.collector != nil {
		e.failure = nil
		if err := e.collector.Visit("http://page.invalid/"); err != nil || e.failure != nil {
			return nil, false
		}
	}
	for i, r := range e.rules {
		switch r.kind {
		case regexMatches:
			for _, match := range r.pattern.FindAllSubmatch(document, maxValues+1) {
				e.found[i].add(string(firstGroup(match)))
			}
		case regexCount:
			n := 0
			r.pattern.ReplaceAllFunc(document, func([]byte) []byte { n++; return nil }) // FindAll would keep every match
			e.found[i].add(strconv.Itoa(n))
		}
		lists = append(lists, e.found[i].list)
	}
	return lists, true
}

// firstGroup returns the first group that took part in a match, or else the whole.
func firstGroup(match [][]byte) []byte {
	for _, group := range match[1:] {
		if group != nil {
			return group
		}
	}
	return match[0]
}

func folded(text string) string { return strings.Join(strings.Fields(text), " ") }

// values are what one rule has found in one page.
type values struct {
	list  []string
	bytes int
	cut   bool
}

func (v *values) add(value string) {
	switch room := maxBytes - v.bytes; {
	case v.cut:
	case len(v.list) == maxValues:
		v.list, v.cut = append(v.list, cutMark), true
	case len(value) > room:
		v.list, v.cut = append(v.list, strings.ToValidUTF8(value[:room], ""), cutMark), true
	default:
		v.list, v.bytes = append(v.list, value), v.bytes+len(value)
	}
}
