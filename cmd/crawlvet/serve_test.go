package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/testbrowser"
	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// startServe runs serve until the test ends, and returns the page's address.
func startServe(t *testing.T, dir string, args ...string) string {
	t.Helper()
	return serveAt(t, dir, "", args...).address
}

func catalogueSite(t *testing.T) *testserver.Server {
	var items []string
	for i := range 30 {
		items = append(items, fmt.Sprintf("/item/%02d", i))
	}
	return testserver.Start(t, testserver.Routes{
		"/robots.txt": testserver.Text("User-agent: *", "Disallow: /cart/", "", "User-agent: GPTBot", "Disallow: /"),
		"/":           testserver.Links("/catalogue", "/cart/a"),
		"/catalogue":  testserver.Links(items...),
		"*":           testserver.HTML("<title>An item</title>It is sturdy."),
	})
}

func TestServeBrowsesACrawlAndTriesADraft(t *testing.T) {
	browser, site, dir := testbrowser.Start(t), catalogueSite(t), t.TempDir()
	crawl := []string{"crawl", site.URL, "--db", "site.db", "--rate", "0", "--no-sitemaps"}
	run(t, dir, crawl...).expect(t, 0)
	site.Forget()
	tab := browser.Open(t, startServe(t, dir, "--db", "site.db"))
	const table = "[data-name=urls] "

	tab.Shows(table+".place", "Rows 1–25 of 33.")
	tab.Click(table + "[name=next]")
	tab.Shows(table+".place", "Rows 26–33 of 33.")
	tab.Fill(table+"input", "item/29")
	tab.ShowsOnly(table+"td:first-child a", "/item/29")
	tab.Fill("#crawl-agent", "GPTBot")
	tab.Press("\r")
	tab.Shows(".losses", "33 blocked by robots.txt")
	tab.Fill("#crawl-agent", "")
	tab.Press("\r")

	tab.Click(`a[href="#tester"]`)
	tab.Shows("#robots", "Disallow: /cart/")
	tab.Fill("#robots", "User-agent: *\nDisallow: /cart/\nDisallow: /catalogue\n")
	tab.Click("#try-draft")
	tab.Shows("#draft", "blocks 1 URL (1 indexable) and cuts off 30 pages for Googlebot")
	if file := tab.Download("#crawl-download", "report.html"); !strings.Contains(file, "cuts off 30 pages") {
		t.Error("the download is not the report that is shown")
	}
	tab.FitsPhone()
	if got := site.Targets(); len(got) > 0 {
		t.Errorf("browsing requested %v", got)
	}

	// A second crawl that hangs shows beside the whole one.
	hanging := make(chan struct{})
	site.Set("/catalogue", func(w http.ResponseWriter, r *http.Request) {
		close(hanging)
		testserver.Hang(w, r)
	})
	running := exec.CommandContext(t.Context(), "crawlvet", crawl...)
	running.Dir = dir
	if err := running.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = running.Wait() })
	<-hanging
	tab.Click("#crawl-form button")
	tab.Shows(".report header", "is not finished")
	tab.Click("#crawl-newest")
	tab.Shows(".report header", "so the results are partial")
}

func TestServeFollowsANewCrawlsRobotsAndKeepsEdits(t *testing.T) {
	browser, site, dir := testbrowser.Start(t), catalogueSite(t), t.TempDir()
	crawlWith := func(rule string) {
		site.Set("/robots.txt", testserver.Text("User-agent: *", rule))
		run(t, dir, "crawl", site.URL, "--db", "site.db", "--rate", "0", "--no-sitemaps").expect(t, 0)
	}
	crawlWith("Disallow: /first")
	address := startServe(t, dir, "--db", "site.db") + "#tester"
	crawlWith("Disallow: /second")
	tab := browser.Open(t, address)
	tab.Shows("#robots", "/second")

	tab.Fill("#robots", "User-agent: *\nDisallow: /mine\n")
	tab.Shows("#saved[aria-busy=false]", "Saved")
	crawlWith("Disallow: /third")
	tab = browser.Open(t, address)
	tab.Shows("#document-notes", "has changed since")
	tab.Shows("#robots", "/mine")
	tab.Click("#document-notes button")
	tab.Shows("#robots", "/third")
}

func TestReportCommand(t *testing.T) {
	site, dir := catalogueSite(t), t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "staging.txt"), []byte("User-agent: *\nDisallow: /item/1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	run(t, dir, "crawl", site.URL, "--db", "site.db", "--rate", "0", "--no-sitemaps", "--robots", "staging.txt", "--obey", "bingbot").expect(t, 0)
	run(t, dir, "report", "--db", "site.db", "-o", "./site.db").expect(t, 2, "would replace the file of --db")
	run(t, dir, "report", "--db", "site.db").expect(t, 0, "Report: site.html")
	piped := run(t, dir, "report", "--db", "site.db", "-o", "-").expect(t, 0,
		"obeyed staging.txt in place of the site", "obeyed the rules for bingbot", "Decided by line 2: Disallow: /item/1")
	if file, _ := os.ReadFile(filepath.Join(dir, "site.html")); string(file) != piped.stdout {
		t.Error("two reports of one crawl differ")
	}
	run(t, dir, "serve", "--db", "none.db").expect(t, 2, "none.db")
	run(t, dir, "serve", "--addr", "0.0.0.0:0").expect(t, 2, "not a loopback address")
}
