package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/verdict"
	"github.com/crawlvet/crawlvet/internal/testkit/testbrowser"
	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// restartable is a server that can go away, and come back at its address with no memory.
type restartable struct {
	*httptest.Server
	handler atomic.Pointer[http.Handler]
}

func startOn(t *testing.T, file string) *restartable {
	s := new(restartable)
	s.restartOn(file)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler := s.handler.Load()
		if handler == nil {
			panic(http.ErrAbortHandler)
		}
		(*handler).ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *restartable) restartOn(file string) {
	handler := New(Config{Start: &Document{Name: "robots.txt", Text: file}})
	s.handler.Store(&handler)
}

func TestWorkOutlastsTheServerAndTheTab(t *testing.T) {
	browser, server := testbrowser.Start(t), startOn(t, "User-agent: *\nDisallow: /a\n")
	tab := browser.Open(t, server.URL)
	tab.Shows(".totals", "Googlebot")
	tab.Drop("#urls", "list.csv", "url,clicks\n/a,1\n/b,3\n")
	tab.ShowsOnly("#grid .cell.blocked", "blocked line 2", "blocked line 2", "blocked line 2")

	server.handler.Store(nil)
	tab.Fill("#robots", "User-agent: *\nDisallow: /b\n")
	tab.ShowsOnly("#grid .notice, .cell, .totals, #explanation", "There is no answer from the server. Try again")
	server.restartOn("User-agent: *\nDisallow: /c\n")
	tab.Shows(".totals", "Googlebot 1 blocked: 3 clicks, 75.0%")
	tab.Shows("#document-notes", "has changed since")

	reload(tab)
	tab.ShowsOnly("#robots", "User-agent: * Disallow: /b")
	tab.Shows(".totals", "Googlebot 1 blocked: 3 clicks")

	second := browser.Open(t, server.URL+"/#review")
	second.Shows(".patch", "-Disallow: /c +Disallow: /b")
	second.Click(`a[href="#tester"]`)
	large := "User-agent: *\nDisallow: /\n" + strings.Repeat("# "+strings.Repeat("x", 97)+"\n", 30_000)
	second.Drop("#robots", "large.txt", large)
	second.Shows("#document-name", "large.txt")
	tab.Shows(".totals", "Googlebot 2 blocked")
	reload(second)
	second.Shows(".totals", "Googlebot 2 blocked")
	second.ShowsOnly("[aria-busy=true]")
	if second.Download("#robots-editor [name=download]", "robots.txt") != large {
		t.Error("the reload changed a text of 3 MB")
	}
	second.Click("#undo")
	second.ShowsOnly("#robots", "User-agent: * Disallow: /b")
}

func TestFetchesAreExplainedAndCanBeUndone(t *testing.T) {
	sites := testserver.InMemory(t, testserver.Routes{
		"a.test/robots.txt":     testserver.Text("User-agent: *", "Disallow: /admin"),
		"down.test/robots.txt":  testserver.Answer(503, ""),
		"moved.test/robots.txt": testserver.Redirect("http://a.test/robots.txt"),
	})
	base, err := fetch.NewBase(fetch.Options{LookupIP: sites.LookupIP, Dial: sites.Dial})
	if err != nil {
		t.Fatal(err)
	}
	defer base.CloseIdleConnections()
	server := httptest.NewServer(New(Config{Transport: base}))
	defer server.Close()
	tab := testbrowser.Start(t).Open(t, server.URL)
	tab.Shows("#explanation", "Googlebot")
	tab.Fill("#robots", "# my draft")

	for _, site := range []string{"down", "moved", "none"} {
		address, _ := weburl.Parse("http://" + site + ".test/robots.txt")
		result, err := robotscache.Fetch(t.Context(), base, address, robotscache.Options{})
		if err != nil {
			t.Fatal(err)
		}
		judge := verdict.ForFetch(result, robots.LookupAgent(defaultAgent))
		steps := judge.Explain("/admin/help/start")
		tab.Fill("#site", address.Origin())
		tab.Press("\r")
		tab.Shows("#explanation, #loading-note", steps.Fetch)
		tab.Shows("#explanation, #loading-note", steps.Why)
	}
	tab.Shows("#document-notes", "everything is allowed")
	tab.Fill("#robots", "User-agent: *\nDisallow: /")
	tab.Shows("#explanation", "is blocked")
	if said := tab.Text("#tester-view"); strings.Contains(said, "everything is allowed") {
		t.Errorf("the note on the fetch outlived its text: %s", said)
	}
	tab.Click("#open-earlier")
	tab.Click("#earlier .row:last-child button")
	tab.ShowsOnly("#robots", "# my draft")
}

func TestAListIsCountedOnceAndRankedByItsLoss(t *testing.T) {
	// The two largest losses come last, both in the list and by rule.
	list, lost, all := "Page,Clicks\n", 0, 0
	for i := range 1000 {
		folder, clicks := []string{"kept", "tag"}[i%2], 20
		if i >= 998 {
			folder, clicks = "shop", i
		}
		if all += clicks; folder != "kept" {
			lost += clicks
		}
		list += fmt.Sprintf("https://a.test/%s/%d,%d\n", folder, i, clicks)
	}
	server := startOn(t, "User-agent: *\nDisallow:\n")
	tab := testbrowser.Start(t).Open(t, server.URL)
	tab.Shows(".totals", "Googlebot")
	tab.Fill("#robots", "User-agent: Googlebot\nDisallow: /tag/\nDisallow: /shop/\n")
	tab.Click(`a[href="#review"]`)
	tab.Drop("#review-headline h2", "pages.csv", list)
	tab.Shows("#flips-summary", "blocks 501 URLs with "+plain.Percent(lost, all)+" of clicks for Googlebot")
	tab.Shows("#original-name", "robots.txt")
	tab.ShowsOnly("#flips tbody tr:nth-child(-n+2) .url", "https://a.test/shop/999", "https://a.test/shop/998")

	tab.Click(`a[href="#tester"]`)
	tab.Shows("#grid .place", "of 1,000.")
	tab.Fill("#urls", "/tag/1\nhttps://a.test/tag/3\n/new")
	tab.Shows("#grid .place", "of 1,001.")
	tab.Click(".totals button")
	reload(tab)
	tab.Shows("#grid tbody tr:first-child", "/shop/999 999 blocked line 3")
	tab.Shows("#grid tfoot", "Total of 501 "+plain.Number(lost))
	if got := strings.Split(tab.Download("#grid [name=csv]", "verdicts.csv"), "\r\n"); len(got) != 503 || got[1] != "https://a.test/shop/999,999,blocked,3,,allowed,,,allowed,," {
		t.Errorf("the download has %d lines, such as %q", len(got), got[1])
	}
	testbrowser.Eval[bool](tab, "!history.back()")
	tab.Shows("#grid .place", "of 1,001.")
}
