package page

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/read/schema"
)

func mainTextOf(s *Scanner, body []byte) string {
	s.Scan(utf8Header, body)
	var passages []string
	s.eachMainPassage(func(passage []byte) { passages = append(passages, strings.Fields(string(passage))...) })
	return strings.Join(passages, " ")
}

func TestMainText(t *testing.T) {
	const row = `<a href=/a>One</a> | <a href=/b>Two</a> | <a href=/c>Three</a> | <a href=/d>Four</a>`
	for html, want := range map[string]string{
		`<header>Shop</header><p>Cookies<main><header>Boots</header><nav>Back</nav>Warm and dry</main>`: "Boots Warm and dry",
		`<div role=navigation><div>Up</div>Next</div><p>Own text<div class="x footer">Copyright</div>`:  "Own text",
		`<DIV id=site-header><div>Shop</div></Div><div class=has-sidebar>Own text</div>`:                "Own text",
		`<main><div class=header>Boots</div>` + row + `</main>`:                                         "Boots One | Two | Three | Four",
		row + `<p>See <a href=/e>this</a> and also <a href=/f>that</a>`:                                 "See this and also that",
		`<input role=search><p>Own text<div class=footer>Copyright</div>`:                               "Own text",
		`<div class=nav>Left open<p>Own text`:                                                           "Left open Own text",
	} {
		var s Scanner
		if got := mainTextOf(&s, []byte(html)); got != want || MainWords.Of(s.doc.Facts).Count != len(strings.Fields(want)) {
			t.Errorf("%s: got %q, and %d words", html, got, MainWords.Of(s.doc.Facts).Count)
		}
	}
}

func TestCountedTags(t *testing.T) {
	facts := scan(`<title>A</title><title>B</title><meta name=description content=" "><meta name=Description content=d>
		<meta name=viewport content=x><h1><img src=logo.png alt=Shop></h1><svg><title>Icon</title></svg><template><h1>No</h1></template>
		<img src=a.jpg><img src=a.jpg><img src=b.jpg alt><img src=c.jpg role=presentation><img src=p.gif width=1 height=1>
		<noscript><img src=n.jpg></noscript><img src="data:," data-src=lazy.jpg><link rel=next href=?page=2>`).Facts
	got := fmt.Sprint(Titles.Of(facts), Descriptions.Of(facts), Viewports.Of(facts), H1s.Of(facts), HeadingImages.Of(facts), ImagesWithoutAlt.Of(facts), NextPage.Of(facts))
	if want := "2 1 1 1 1 [a.jpg lazy.jpg]?page=2"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	policy := http.Header{"Content-Security-Policy": {"default-src *; upgrade-insecure-requests"}}
	if Upgrades.Of(facts) != 0 || Upgrades.Of(new(Scanner).Scan(policy, []byte("a")).Facts) != 1 {
		t.Error("the policy is misread")
	}
}

func TestFragments(t *testing.T) {
	facts := scan(`<span class="a" ID=one></span><a name=two></a><h2 id="caf&eacute;"></h2><svg><g id=three /></svg><p data-id=no name=no>
		<a href=#one></a><a href=#gone></a><a href=#gone></a><a href=/b#x></a><a href=/b#y></a><a href=#late></a><b id=late></b>
		<a href=#></a><a href=#Top></a><a href="#:~:text=a"></a><a href=#tab data-bs-toggle=tab></a><a href=#/route></a>`).Facts
	for fragment, want := range map[string]bool{"one": true, "two": true, "three": true, "caf%C3%A9": true, "One": false, "no": false} {
		if Anchors.Of(facts).Has(fragment) != want {
			t.Errorf("#%s: want %v", fragment, want)
		}
	}
	var got []string
	for ref, fragment := range Fragments.Of(facts).All {
		got = append(got, ref+"#"+fragment)
	}
	if want := []string{"#gone", "/b#x", "/b#y"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFalseLinks(t *testing.T) {
	for html, want := range map[string]FalseLink{
		`<div class="card" onclick="window.location.href = '/a';">`: {ByOnclick, "/a"},
		`<a href=# onclick="goto(&quot;/a&quot;); return false">`:   {ByOnclick, "/a"},
		`<a onclick="go('/a')">`:                                    {ByOnclick, "/a"},
		`<a href="javascript:goTo('products')">`:                    {ByScriptURL, "products"},
		`<a href="/app#!/shoes">`:                                   {ByRoute, "/app#!/shoes"},
		`<a routerLink="/a">`:                                       {ByRouterLink, "/a"},
		`<span href=/a>`:                                            {ByStrayHref, "/a"},

		`<a href=/a onclick="location='/a'"><a href=/a routerLink=/a>`:           {},
		`<a href="javascript:void(0)" onclick="show('menu')"><a href="#!">`:      {},
		`<b onclick="location.href='/p/'+id"><b onclick="track('view', '/a')">`:  {},
		`<svg><use href=/icons.svg /></svg><sl-button href=/a></sl-button>`:      {},
		`<b onclick="if (location == '/a') f()"><b onclick="location.reload()">`: {},
	} {
		got := FalseLinks.Of(scan(html).Facts)
		if want.Way == "" && got != nil || want.Way != "" && !slices.Equal(got, []FalseLink{want}) {
			t.Errorf("%s: got %q", html, got)
		}
	}
}

func TestMicrodata(t *testing.T) {
	scope := func(name string) string { return ` itemscope itemtype="https://schema.org/` + name + `"` }
	const crumb = `<meta itemprop=position content=1><span itemprop=name>A</span>`
	for name, c := range map[string]struct{ html, want string }{
		"whole":                  {`<div` + scope("Recipe") + `><div><h1 itemprop="name headline">A</h1></div><img itemprop=image src=a></div>`, ""},
		"property after the end": {`<div` + scope("Recipe") + `><b itemprop=name>A</b></div><img itemprop=image src=a>`, "Recipe image"},
		"property of an inner item": {
			`<div` + scope("Recipe") + `><p itemprop=author` + scope("Person") + `><b itemprop=name>A</b></p><img itemprop=image src=a>`, "Recipe name",
		},
		"empty meta": {`<div` + scope("Recipe") + `><meta itemprop=name content=""><link itemprop=image href=a>`, "Recipe name"},
		"itemref":    {`<div itemref=x` + scope("Recipe") + `></div>`, ""},
		"template":   {`<template><div` + scope("Recipe") + `></div></template><p` + scope("Thing") + `>`, ""},
		"implied end tags": {
			`<ol` + scope("BreadcrumbList") + `><li itemprop=itemListElement` + scope("ListItem") + `>` + crumb + `<li itemprop=itemListElement` + scope("ListItem") + `>` + crumb + `</ol>`,
			"ListItem item",
		},
	} {
		data := StructuredData.Of(scan(c.html).Facts)
		var got []string
		for _, gap := range data.Gaps() {
			got = append(got, gap.Type+" "+gap.Property)
		}
		if strings.Join(got, ", ") != c.want || len(data.Types()) == 0 {
			t.Errorf("%s: %q lack %q", name, data.Types(), got)
		}
	}
}

func FuzzNotableTags(f *testing.F) {
	f.Add(`<ol itemscope itemtype=http://schema.org/BreadcrumbList><li itemprop=itemListElement itemscope><meta itemprop=name content=a></ol>`)
	f.Add(`<div class=nav><a href=/a#b id=c>a</a></div><main>日本語<nav>b</nav><p onclick="location='/a'" style="a:url(b)">c</main>`)
	f.Add(`<script type=application/ld+json>{"@context":"http://schema.org","@type":"Product"}</script>`)
	f.Fuzz(func(t *testing.T, html string) {
		s := Scanner{AllAssets: true}
		text := mainTextOf(&s, []byte(html))
		facts := s.doc.Facts
		if words := MainWords.Of(facts).Count; words > len(text)+len(html) || words == 0 && strings.ContainsAny(text, "abc") {
			t.Errorf("%d words in %q", words, text)
		}
		for ref, fragment := range Fragments.Of(facts).All {
			if fragment == "" || strings.Contains(ref, "#") {
				t.Errorf("a link to %q, %q", ref, fragment)
			}
		}
		data := StructuredData.Of(facts)
		for _, item := range data.Items {
			for _, p := range item.Properties {
				if p.Item < schema.Plain || p.Item >= len(data.Items) {
					t.Errorf("%s is item %d of %d", p.Name, p.Item, len(data.Items))
				}
			}
		}
		if again := s.Scan(utf8Header, []byte(html)).Facts; again != facts {
			t.Error("a second scan differs")
		}
	})
}
