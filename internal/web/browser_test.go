package web

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/crawlvet/crawlvet/internal/testkit/testbrowser"
)

func TestPage(t *testing.T) {
	browser := testbrowser.Start(t)
	for name, test := range map[string]func(*testing.T, *testbrowser.Tab){
		"typing": typingFlipsAVerdict, "long": aLongFileIsEditedInParts, "keyboard": theGridWorksByKeyboard, "markup": markupStaysText,
		"files": filesAreDroppedAndReviewed, "builder": aPresetIsBuiltOnAndDownloaded,
		"agents": agentsAreReadAsTyped, "undo": theBuildersFormComesBack, "rows": pastedRowsAreNotJudgedWhole,
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(New(Config{})) // its own, since the tabs of one address share their work
			defer server.Close()
			tab := browser.Open(t, server.URL)
			tab.Shows("#explanation", "/admin/help/start is allowed for Googlebot")
			test(t, tab)
			tab.FitsPhone()
		})
	}
}

const firstAgent = "#grid tbody td:nth-child(2)"

func typingFlipsAVerdict(_ *testing.T, tab *testbrowser.Tab) {
	tab.Fill("#urls", "/shop/a\nhttps://example.com/%E7%AE%A1%E7%90%86/x")
	tab.Fill("#robots", "# 管理画面\nDisallow: /early\n")
	tab.ShowsOnly(firstAgent, "allowed", "allowed")
	tab.ShowsOnly("#robots-editor .lines div:has(.error)", "2")

	tab.Press("User-agent: *\rDisallow: /管理/\rDisallow: /shop")
	tab.ShowsOnly(firstAgent, "blocked line 5", "blocked line 4")
	tab.ShowsOnly("#robots-editor .lines .blocked", "5")
	tab.Shows("#grid", "https://example.com/管理/x")

	tab.Press("\rAllow: /shop/")
	tab.ShowsOnly("#robots-editor .lines .allowed", "6")
	tab.ShowsOnly("#explanation tr", "line 6 Allow: /shop/ wins, length 6", "line 5 Disallow: /shop length 5")

	reload(tab)
	tab.ShowsOnly(firstAgent, "allowed line 6", "blocked line 4")
}

func theGridWorksByKeyboard(_ *testing.T, tab *testbrowser.Tab) {
	tab.Fill("#robots", "User-agent: ClaudeBot\n"+strings.Repeat("# far down\n", 500)+"Disallow: /administrator")
	tab.Click("#agent")
	tab.Press("claudebot\r")
	tab.Shows(".totals", "ClaudeBot 1 blocked")
	for range 20 { // past the totals, the table's tools and its headings
		if tab.Text(".cell:focus") == "" {
			tab.Press("\t")
		}
	}
	tab.Press(kb.ArrowDown + strings.Repeat(kb.ArrowRight, 3))
	tab.Shows("#explanation", "/administrator-jobs is blocked for ClaudeBot")
	tab.ShowsOnly(":focus", "blocked line 502")
	tab.ShowsOnly("#robots-editor .lines .blocked", "502")
}

func aLongFileIsEditedInParts(t *testing.T, tab *testbrowser.Tab) {
	const download = "#robots-editor [name=download]"
	filler := strings.Repeat("# 埋め草\n", 4000)
	tab.Fill("#robots", "User-agent: *\nDisallow: /admin\n"+filler+"Allow: /admin/")
	tab.Shows(".parts", "Lines 3,504–4,003 of 4,003")
	tab.Press("x")
	tab.Shows("#explanation", "is blocked")
	tab.Click(`#explanation [data-line="2"]`)
	tab.Shows(".parts", "Lines 1–500 of 4,003")
	tab.Press("#\r#")
	tab.Shows("#explanation", "is allowed")
	tab.ShowsOnly("[aria-busy=true]") // the button moves as the findings come
	if tab.Download(download, "robots.txt") != "User-agent: *\n#\n#Disallow: /admin\n"+filler+"Allow: /admin/x" {
		t.Error("the parts do not add up to the text")
	}
	tab.Click("#robots")
	tab.Do(chromedp.KeyEvent("a", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	tab.Press("#")
	tab.ShowsOnly("[aria-busy=true]")
	if got := tab.Download(download, "robots.txt"); got != "#" {
		t.Errorf("typing over all of the text left %d bytes", len(got))
	}
}

func markupStaysText(t *testing.T, tab *testbrowser.Tab) {
	const markup = "<img/src=x/onerror=alert(1)><script>"
	tab.Fill("#urls", "/"+markup+"\n"+markup)
	tab.Fill("#robots", "User-agent: *\nDisallow: /\nDisallow: "+markup+"\nSitemap: "+markup)
	tab.Fill("#agent", markup)
	tab.Press("\r")
	tab.Shows("#agents button", markup)
	tab.ShowsOnly("#grid td.is-url", "/"+markup, markup)
	tab.Shows("#explanation", markup)
	tab.Shows("#robots-lint", markup)
	tab.Click(`a[href="#review"]`)
	tab.Shows(".patch", markup)
	if n := testbrowser.Eval[int](tab, "document.querySelectorAll('body img, body script').length"); n > 0 {
		t.Errorf("text became %d elements", n)
	}
}

func filesAreDroppedAndReviewed(t *testing.T, tab *testbrowser.Tab) {
	tab.Fill("#urls", "")
	tab.Drop("#urls", "Seiten.csv", "\uFEFFDie häufigsten Seiten;Klicks\r\nhttps://example.com/a;75\r\nhttps://example.com/b/1;25\r\n")
	tab.Shows("#list", "2 rows read: 2 URLs")
	tab.Drop("#robots", "live.txt", "User-agent: *\r\nDisallow: /b/\r\n")
	tab.ShowsOnly("#grid tbody td:nth-child(3)", "allowed", "blocked line 2")

	tab.Fill("#robots", "User-agent: *\nDisallow: /b/\nDisallow: /b/c\n")
	tab.Click(`a[href="#review"]`)
	tab.Shows("#review", "Equivalent")
	tab.Click(`a[href="#tester"]`)
	tab.Fill("#robots", "User-agent: *\nDisallow: /b/\nDisallow: /a\n")
	if got := tab.Download("#robots-editor [name=download]", "robots.txt"); got != "User-agent: *\r\nDisallow: /b/\r\nDisallow: /a\r\n" {
		t.Errorf("the download lost its line ends: %q", got)
	}
	tab.Click(`a[href="#review"]`)
	tab.Shows("#review", "blocks 1 URL with 75% of clicks for Googlebot")
	tab.Shows("#flips tr", "https://example.com/a 75 now blocked Googlebot no rule line 3: Disallow: /a")
}

func aPresetIsBuiltOnAndDownloaded(t *testing.T, tab *testbrowser.Tab) {
	const download = "#built-editor [name=download]"
	tab.Click(`a[href="#builder"]`)
	for _, preset := range presets() {
		want := preset.Form.Write(nil).Text
		tab.Click("#presets [value=" + preset.Name + "]")
		tab.ShowsOnly("#built", strings.Join(strings.Fields(want), " "))
		if preset.Name == "shop" && tab.Download(download, "robots.txt") != want {
			t.Errorf("the download is not what generate writes")
		}
	}
	tab.Shows("#built-lint", "clean")

	tab.Click("#add-group")
	tab.Press("bingbot")
	tab.Fill(".group:last-child [name=value]", "admin")
	tab.Shows(".group:last-child .note", "A bare /admin would also catch your /administrator-jobs.")
	tab.Shows("#built", "User-agent: bingbot Disallow: /admin/ Disallow: /admin$ # Repeated from *, which a named group replaces: Disallow: /cart/")
	tab.Shows(".totals", "Googlebot 1 blocked bingbot 2 blocked")
	tab.Click(".group:last-child [name=inherit]")
	tab.Shows("#built-lint", "group-drops-rules")
}

// reload waits for the work to be saved, as the page would otherwise ask before leaving.
func reload(tab *testbrowser.Tab) {
	tab.Shows("#saved[aria-busy=false]", "Saved")
	tab.Do(chromedp.Reload())
}

func agentsAreReadAsTyped(_ *testing.T, tab *testbrowser.Tab) {
	tab.Fill("#robots", "User-agent: CCBot\nUser-agent: Googlebot\nDisallow: /shoes")
	tab.Click("#agents button")
	tab.Press("ClaudeBot, CCBot\rGoogelbot\r")
	tab.Shows(".totals", "ClaudeBot 0 blocked CCBot 1 blocked Googelbot 0 blocked")
	tab.Click("[name=meant]")
	tab.Shows(".totals", "CCBot 1 blocked Googlebot 1 blocked")
	reload(tab)
	tab.ShowsOnly("#agents button", "bingbot", "GPTBot", "ClaudeBot", "CCBot", "Googlebot")
}

func pastedRowsAreNotJudgedWhole(_ *testing.T, tab *testbrowser.Tab) {
	tab.Fill("#urls", "/a.pdf,120,4\n/b,3,1")
	tab.ShowsOnly(firstAgent, "invalid", "invalid")
	testbrowser.Eval[bool](tab, "!document.querySelector('#urls-column').focus()")
	tab.Press(kb.ArrowDown)
	tab.ShowsOnly(firstAgent, "blocked line 6", "allowed")
}

func theBuildersFormComesBack(_ *testing.T, tab *testbrowser.Tab) {
	const own = "Disallow: /cart/ Disallow: /cart$"
	tab.Click(`a[href="#builder"]`)
	tab.Click("[name=add-rule]")
	tab.Press("shop.example.com/cart")
	tab.Shows("#built", own)
	tab.Click("[name=remove-group]")
	tab.ShowsOnly("#built", "")
	tab.Click("#undo")
	tab.Shows("#built", own)
	tab.Click("#presets [value=wordpress]")
	tab.Click("#presets [value=block-all]")
	reload(tab)
	tab.Shows("#built", "closed to crawlers")
	tab.Click("#open-earlier")
	tab.Click("#earlier .row:nth-child(2) button")
	tab.Shows("#built", own)
}
