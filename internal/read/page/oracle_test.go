package page

import (
	"bytes"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
)

var utf8Header = http.Header{"Content-Type": {"text/html; charset=utf-8"}}

// outline is what the scanner and a full HTML parser must agree on.
type outline struct {
	title, text string
	refs        []string // of anchors, frames and scripts, sorted: a parser repeats misnested anchors
}

func scannedOutline(body []byte) outline {
	var s Scanner
	doc := s.Scan(utf8Header, bytes.Clone(body))
	o := outline{title: squeeze(Title.Of(doc.Facts)), text: squeeze(string(s.text))}
	for _, l := range doc.Links {
		if l.Kind == Anchor || l.Kind == Frame {
			o.refs = append(o.refs, string(l.Ref))
		}
	}
	slices.Sort(o.refs)
	o.refs = slices.Compact(o.refs)
	return o
}

func parsedOutline(t *testing.T, body []byte) outline {
	root, err := html.ParseWithOptions(bytes.NewReader(body), html.ParseOptionEnableScripting(false))
	if err != nil {
		t.Fatal(err)
	}
	var o outline
	var text strings.Builder
	var walk func(n *html.Node, shown bool)
	walk = func(n *html.Node, shown bool) {
		if n.Type == html.TextNode && shown {
			text.WriteString(n.Data)
		}
		if n.Type == html.ElementNode {
			for _, a := range n.Attr {
				switch n.Data + " " + a.Key {
				case "a href", "area href", "iframe src":
					o.refs = append(o.refs, strings.Trim(a.Val, " \t\n\f\r"))
				}
			}
			switch n.Data {
			case "template":
				return
			case "title":
				if n.Namespace == "" && o.title == "" && n.FirstChild != nil {
					o.title = squeeze(n.FirstChild.Data)
				}
				shown = false
			case "script", "style", "noscript", "textarea", "iframe":
				shown = false
			}
		}
		for child := range n.ChildNodes() {
			walk(child, shown)
		}
	}
	walk(root, true)
	slices.Sort(o.refs)
	o.text, o.refs = squeeze(text.String()), slices.Compact(o.refs)
	return o
}

// squeeze drops white space, which the scanner folds and adds between blocks.
func squeeze(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r <= ' ' }), "")
}

// manualPages returns the HTML files of the Debian manuals that are installed.
func manualPages(tb testing.TB) []string {
	var paths []string
	for _, root := range []string{"/usr/share/doc/python3.11/html", "/usr/share/doc/postgresql-doc-15/html"} {
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(path, ".html") {
				paths = append(paths, path)
			}
			return nil
		})
	}
	if len(paths) == 0 {
		testenv.Missing(tb, "python3.11-doc or postgresql-doc-15")
	}
	return paths
}

func readFile(tb testing.TB, path string) []byte {
	body, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return body
}

func TestManualsAgreeWithAParser(t *testing.T) {
	for _, path := range manualPages(t) {
		body := readFile(t, path)
		got, want := scannedOutline(body), parsedOutline(t, body)
		if got.title != want.title || got.text != want.text || !slices.Equal(got.refs, want.refs) {
			t.Errorf("%s: got %q, %d bytes of text and %d links, want %q, %d and %d",
				path, got.title, len(got.text), len(got.refs), want.title, len(want.text), len(want.refs))
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add([]byte(`<title>a&amp</title><svg><title>b</title></svg><a href=/a><h1>c<img srcset="a 1x,b"></a>`), `<a>; rel="canonical", <b>`)
	f.Add([]byte("<meta charset=gbk><meta http-equiv=refresh content=\"0;url='\xd6\xd0\"><meta name=x content=none>"), "1;url=a")
	f.Fuzz(func(t *testing.T, body []byte, line string) {
		doc := new(Scanner).Scan(http.Header{"Link": {line}, "Refresh": {line}, "X-Robots-Tag": {line}}, bytes.Clone(body))
		texts := []string{Title.Of(doc.Facts), Description.Of(doc.Facts), H1.Of(doc.Facts), Language.Of(doc.Facts), Lead.Of(doc.Facts), doc.Base}
		for _, l := range doc.Links {
			texts = append(texts, string(l.Ref), string(l.Text), string(l.Rel))
		}
		for _, d := range Directives.Of(doc.Facts) {
			texts = append(texts, d.Name, d.Value)
			d.rules()
		}
		for _, text := range texts {
			if !utf8.ValidString(text) {
				t.Errorf("%q is not UTF-8", text)
			}
		}
	})
}

func BenchmarkScanManuals(b *testing.B) {
	var pages [][]byte
	var size int64
	for _, path := range manualPages(b) {
		pages = append(pages, readFile(b, path))
		size += int64(len(pages[len(pages)-1]))
	}
	header := http.Header{"Content-Type": {"text/html"}}
	var s Scanner
	var body []byte
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		for _, page := range pages {
			body = append(body[:0], page...)
			s.Scan(header, body)
		}
	}
}
