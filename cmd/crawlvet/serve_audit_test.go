package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/testbrowser"
	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func TestServeTakesLogsTrafficAndARedirectMap(t *testing.T) {
	browser, site, dir := testbrowser.Start(t), manualSite(t), t.TempDir()
	site.Set("/tutorial-old", testserver.Answer(301, "", "Location: /tutorial.html"))
	run(t, dir, "crawl", site.URL, "--db", "manual.db", "--rate", "0").expect(t, 0)
	tab := browser.Open(t, serveAt(t, dir, "").address)
	tab.Click("#folder-crawls a")
	tab.Shows("#crawl .report header", "127.0.0.1")
	tab.Click(`a[href="#data"]`)

	tab.Drop("#drop-traffic", "pages.csv", "Page,Colour\n/tutorial.html,red\n")
	tab.Shows(".task .notice", "pages.csv has no column of traffic")
	tab.Drop("#drop-traffic", "pages.csv", "Page,Clicks\n/tutorial.html,30\n/sql-select.html,70\n")
	tab.ShowsOnly("#drop-tasks .task .badge", "complete")
	run(t, dir, "traffic", "--db", "manual.db").expect(t, 0, "100 clicks, from pages.csv")

	const line = `192.0.2.1 - - [01/Jan/2026:10:00:0%d +0000] "GET %s HTTP/1.1" 200 512 "-" "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"` + "\n"
	log := fmt.Sprintf(line+line, 1, "/tutorial.html", 2, "/ddl.html")
	tab.Drop("#drop-logs", "access.log", log)
	tab.ShowsOnly("#drop-tasks .task .badge", "complete", "complete")

	const redirects = "Old URL,New URL\n/tutorial-old,/tutorial.html\n/tutorial-gone,/tutorial.html\n/sql-old,/sql.html\n"
	site.Forget()
	tab.Drop("#drop-redirects", "map.csv", redirects)
	tab.ShowsOnly("#drop-tasks .task .badge", "complete", "complete", "complete")
	if site.Count("/sql-old") > 0 {
		t.Error("a URL that robots.txt forbids was requested")
	}
	lookAt(t, tab, "data")

	for name, content := range map[string]string{"access.log": log, "map.csv": redirects} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var results []string
	for _, row := range run(t, dir, "redirects", "map.csv", "--base", site.URL, "--rate", "0", "--format", "jsonl").expect(t, 1).jsonRows(t) {
		results = append(results, row["result"].(string))
	}
	tab.ShowsOnly("#redirected .badge", results...)
	bot := regexp.MustCompile(`(?m)^Googlebot .*`).FindString(run(t, dir, "logs", "access.log", "--db", "manual.db").expect(t, 0, "Googlebot ").stdout)
	tab.Shows("#drop-tasks .summary", strings.Join(strings.Fields(bot), " "))
	tab.FitsPhone()

	tab.Click(`a[href="#crawl"]`)
	tab.Shows("#crawl", "traffic-at-risk")
}

func TestServeIgnoresAFindingAndTriesARule(t *testing.T) {
	browser, dir := testbrowser.Start(t), t.TempDir()
	site := catalogueSite(t)
	site.Set("*", testserver.HTML(`<title>An item</title><meta name="robots" content="noindex">It is sturdy.`))
	run(t, dir, "crawl", site.URL, "--db", "site.db", "--rate", "0", "--no-sitemaps").expect(t, 0, "crawl-waste")
	tab := browser.Open(t, serveAt(t, dir, "").address)
	tab.Click("#folder-crawls a")
	const waste = `a[data-panel=finding][data-name^="crawl-waste"]`
	openWaste := func() {
		tab.Fill("[data-name=findings] input", "crawl-waste")
		tab.Shows("[data-name=findings] .place", "Rows 1–1 of 1")
		testbrowser.Eval[bool](tab, "document.querySelector(%s).focus(), true", "[data-name=findings] "+waste)
		tab.Press("\r")
		tab.Shows("button.ignore", "Ignore")
		lookAt(t, tab, "finding")
	}

	openWaste()
	tab.Click(".try-rule")
	tab.Shows("#robots", "User-agent: * Disallow: /item/ Disallow: /cart/")
	tab.ShowsOnly(":focus", "Try on the crawl")
	tab.Press("\r")
	tab.Shows("#draft", "blocks 30 URLs")
	tab.Click("#crawl-draft")
	tab.ShowsOnly("#draft")

	openWaste()
	tab.Click("button.ignore")
	tab.Press("Items are thin on purpose")
	lookAt(t, tab, "ignore")
	tab.Press("\r")
	tab.Shows("#crawl .report header", "crawl-waste")
	tab.ShowsOnly(waste)
	if project, _ := os.ReadFile(filepath.Join(dir, "crawlvet.toml")); !strings.Contains(string(project), "'crawl-waste', # Items are thin on purpose") {
		t.Errorf("the project is:\n%s", project)
	}
	if findings := run(t, dir, "export", "findings", "--config", "crawlvet.toml").expect(t, 0).stdout; strings.Contains(findings, "crawl-waste") {
		t.Errorf("the command still finds:\n%s", findings)
	}
}

func TestServeIgnoresOneBrokenLinkAndTakesItBack(t *testing.T) {
	browser, site, dir := testbrowser.Start(t), smallSite(t), t.TempDir()
	site.Set("/old", testserver.Answer(410, ""))
	crawlInto(t, dir, "site.db", site).expect(t, 0)
	tab := browser.Open(t, serveAt(t, dir, "").address)
	tab.Click("#folder-crawls a")
	const brokenLinks = ".problems li:has(.error) .num"
	tab.ShowsOnly(brokenLinks, "2 URLs")
	tab.Click(`#first a[data-name="broken-link at /gone"]`)
	tab.Click("button.ignore")
	tab.Press("Comes back in May\r")
	tab.Shows("#crawl .report header", "left out: broken-link=/gone$.")
	tab.ShowsOnly(brokenLinks, "1 URL")
	lookAt(t, tab, "ignored")

	tab.Click("button.unignore")
	tab.ShowsOnly(brokenLinks, "2 URLs")
	tab.ShowsOnly("button.unignore")
}

func TestServeRendersWithTheBrowserThatItWasGiven(t *testing.T) {
	options, dir := testbrowser.RenderOptions(t), t.TempDir()
	site := testserver.Start(t, testserver.Routes{
		"/":       testserver.HTML(`<title>App</title><body><script>document.body.innerHTML = '<a href="/routed">Next</a>'</script>`),
		"/routed": testserver.HTML("<title>Routed</title>Words."),
	})
	server := serveAt(t, dir, "", "--browser", options.Browser, fmt.Sprint("--no-sandbox=", options.NoSandbox))
	server.post(t, true, "begin", `{"url": "`+site.URL+`", "values": {"render": "true", "device": "desktop"}}`)
	server.awaitTasks(t, 1)
	if _, form := server.post(t, true, "again", `{"db": "127.0.0.1.db"}`); site.Count("/routed") != 1 || !strings.Contains(form, `"device":"desktop","render":"true"`) {
		t.Errorf("the site got %v, and the form to crawl it again is %s", site.Targets(), form)
	}
}
