package page

import (
	"net/http"
	"strings"
	"testing"
)

func TestMainContent(t *testing.T) {
	const menu, app = `<header><h1>Shop</h1><nav><a href=/>Home</a></nav></header>`, `<script src=a.js></script>`
	const root = HasEmptyContainer | HasEmptyRoot
	for html, want := range map[string]Content{
		menu + `<p>Hello</p><footer>Ours</footer>`:                                                {Text: "Hello"},
		`<div>Menu</div><main><nav>Up</nav><header><h1>A</h1></header>B</main>`:                   {Text: "A B", Marks: HasHeading},
		`<header>Left open<p>Hello`:                                                               {Text: "Left open Hello"},
		`<video src=a.mp4></video>`:                                                               {Marks: HasMedia},
		`<img src=p width=1><noscript><iframe src=t></iframe></noscript>`:                         {},
		menu + `<div id="root"></div>` + app:                                                      {Marks: root},
		`<div class=a id=app> <div class=spinner><p>Loading…</p></div></div>` + app:               {Text: "Loading…", Marks: root},
		`<app-root></app-root><footer>Ours</footer>` + app:                                        {Marks: root},
		`<div id='root'><noscript>Sorry</noscript></div>` + app:                                   {Marks: root},
		`<main></main><footer>Ours</footer>` + app:                                                {Marks: HasEmptyContainer},
		`<div id=shop></div>` + app:                                                               {Marks: HasEmptyContainer},
		`<div id=root></div>`:                                                                     {},
		`<div data-id=root></div>` + app:                                                          {},
		`<div id=root><div></div><!-- a --><p>Served</p></div>` + app:                             {Text: "Served"},
		`<div id=root>Loading bays are at the back of the building</div>` + app + `<nav>Up</nav>`: {Text: "Loading bays are at the back of the building"},
	} {
		got := Main.Of(scan(html).Facts)
		if want.TextBytes, got.BodyHash = len(want.Text), 0; got != want {
			t.Errorf("%s: %+v, want %+v", html, got, want)
		}
	}
}

func TestHashTellsMediaFromPixels(t *testing.T) {
	for html, counts := range map[string]bool{
		`<video src=/N.mp4></video>`:                                         true,
		`<video><source src=/N.webm></video>`:                                true,
		`<audio src=/play?track=N></audio>`:                                  true,
		`<iframe src="//video.test/embed?v=N"></iframe>`:                     true,
		`<object data=/N.pdf></object>`:                                      true,
		`<lite-youtube videoid=N></lite-youtube>`:                            true,
		`<img src="/photo.php?id=N&amp;t=5">`:                                true,
		`<img src=/N.gif>`:                                                   true,
		`<img width=1 src=/blank.gif data-src=/photo?id=N>`:                  true,
		`<img src=/p?u=N width=1 height=1>`:                                  false,
		`<img src=/p?u=N style="border:0; display: none">`:                   false,
		`<img src=//stats.test/pixel?u=N>`:                                   false,
		`<img src=/a.gif?u=N>`:                                               false,
		`<img src="/photo.php?id=1&amp;cb=N">`:                               false,
		`<img src=/a.jpg?170000000N>`:                                        false,
		`<noscript><iframe src=//tags.test/ns.html?u=N></iframe></noscript>`: false,
	} {
		hash := func(n string) uint64 { return Hash.Of(scan(strings.ReplaceAll(html, "N", n)).Facts) }
		if (hash("1") != hash("2")) != counts {
			t.Errorf("%s: that N counts should be %t", html, counts)
		}
	}
}

func TestTheLimitCountsBytesAsSent(t *testing.T) {
	// Each of these bytes is two once it is decoded.
	for size, late := range map[int]int{GooglebotLimit - 200: 0, GooglebotLimit: 1} {
		body := `<meta name=robots content=nofollow><a href=/early></a>` + strings.Repeat("\xe9", size) + `<meta name=robots content=noindex><a href=/late></a>`
		doc := new(Scanner).Scan(http.Header{"Content-Type": {"text/html; charset=latin1"}}, []byte(body))
		if LateDirectives.Of(doc.Facts) != late || doc.Links[0].Flags != 0 || doc.Links[1].Flags != Late*Flags(late) {
			t.Errorf("after %d bytes: %d late directives, and the flags %b", size, LateDirectives.Of(doc.Facts), doc.Links[1].Flags)
		}
	}
}
