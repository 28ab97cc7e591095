package page

import (
	"slices"
	"testing"
	"unicode/utf8"
)

func cssLinks(css string) []Link {
	var s Scanner
	doc := s.Scan(nil, nil)
	s.ScanCSS([]byte(css))
	return doc.Links
}

func TestCSS(t *testing.T) {
	for css, want := range map[string][]string{
		`@charset "utf-8"; @import "a.css" print; @IMPORT url( 'b.css' ); p { background: URL( c.png ) }`:     {"style a.css", "style b.css", "image c.png"},
		`@font-face { font-family: "A"; src: url(a.woff2) format("woff2"), url("a.woff") } p { x: url(b) }`:   {"font a.woff2", "font a.woff", "image b"},
		`@media (min-width: 1px) { p { background: image-set("a.avif" type("image/avif"), url(b.png) 2x) } }`: {"image a.avif", "image b.png"},
		`p { background: url(a\ \28 1\).png); content: "url(no.png)" } /* url(no.png) */`:                     {"image a (1).png"},
		`p { a: url("data:image/svg+xml,<svg a='url(#b)'/>"); b: url(#c); c: url(); d: my-url(no) }`:          nil,
		`@namespace svg url(http://www.w3.org/2000/svg); @supports (mask: url(no)) { p { mask: url(a) } }`:    {"image a"},
		"p { content: 'left open\n } a { b: url(a) } c { d: url(cut":                                          {"image a"},
	} {
		if got := describe(cssLinks(css)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", css, got, want)
		}
	}
}

func TestAllAssets(t *testing.T) {
	const html = `<link rel=preload as=font href=f.woff2><style>p { a: url(s.png) }</style><div class="a" style="b: url(&quot;d.png&quot;)">
		<video src=v.mp4><source src=v.webm></video><audio src=a.mp3></audio>`
	want := []string{"font f.woff2", "image s.png", "image d.png", "media v.mp4", "media v.webm", "media a.mp3"}
	if got := describe((&Scanner{AllAssets: true}).Scan(nil, []byte(html)).Links); !slices.Equal(got, want) || len(scan(html).Links) > 0 {
		t.Errorf("got %q, and unasked %q", got, describe(scan(html).Links))
	}
}

func FuzzCSS(f *testing.F) {
	f.Add(`@import "a\62 .css"; @font-face { src: url( b ) } p { c: image-set('d' 1x) } /* e`)
	f.Fuzz(func(t *testing.T, css string) {
		for _, link := range cssLinks(css) {
			if len(link.Ref) == 0 || !utf8.Valid(link.Ref) || !link.Kind.IsAsset() {
				t.Errorf("%s %q", link.Kind, link.Ref)
			}
		}
	})
}
