package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func TestSitemapAndWorkbookForAClient(t *testing.T) {
	t.Parallel()
	site := Start(t, Routes{
		"/robots.txt": Text("User-agent: *", "Disallow: /closed"),
		"/":           Links("/a?x=1&amp;y=2", "/closed", "/gone", "/moved", "/hidden", "/copy", "/i.png"),
		"/a?x=1&y=2":  HTML("Text"), "/moved": Redirect("/"), "/i.png": Answer(200, "", "Content-Type: image/png"),
		"/hidden": HTML(`<meta name=robots content=noindex>Text`), "/copy": HTML(`<link rel=canonical href=/>Text`),
	})
	dir := t.TempDir()
	crawlInto(t, dir, "a.db", site)
	sitemap := run(t, dir, "export", "sitemap", "--db=a.db").expect(t, 0).stdout
	if got := regexp.MustCompile(`[^>]+</loc>`).FindAllString(strings.ReplaceAll(sitemap, site.URL, ""), -1); !slices.Equal(got, []string{"/</loc>", "/a?x=1&amp;y=2</loc>"}) {
		t.Errorf("the sitemap is\n%s", sitemap)
	}
	run(t, dir, "export", "sitemap", "--db=a.db", "-o", "s.csv").expect(t, 2, "XML")

	run(t, dir, "report", "--db=a.db", "-o", "audit.xlsx").expect(t, 0)
	book, err := excelize.OpenFile(filepath.Join(dir, "audit.xlsx"))
	must(t, err)
	defer book.Close()
	summary, _ := book.GetRows("Summary")
	for _, f := range run(t, dir, "export", "findings", "--db=a.db", "--each-url", "--format=jsonl").jsonRows(t) {
		sheet, _ := book.GetRows(f["code"].(string))
		if !slices.ContainsFunc(summary, func(row []string) bool { return row[5] == f["code"] }) ||
			!slices.ContainsFunc(sheet, func(row []string) bool { return row[1] == f["url"] && row[3] == f["evidence"] }) {
			t.Errorf("the workbook lacks %v", f)
		}
	}
	if len(summary) < 2 {
		t.Errorf("the summary is %q", summary)
	}
}

func TestASplitSitemapHasAnIndex(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, writeSplitSitemap(filepath.Join(dir, "my map.xml"), "https://a.test", [][]string{{"https://a.test/1"}, {"https://a.test/2"}}))
	if index, _ := os.ReadFile(filepath.Join(dir, "my map.xml")); !strings.HasSuffix(string(index), "<loc>https://a.test/my%20map-2.xml</loc></sitemap>\n</sitemapindex>\n") {
		t.Errorf("the index is\n%s", index)
	}
	if parts, _ := filepath.Glob(filepath.Join(dir, "my map-[12].xml")); len(parts) != 2 {
		t.Errorf("the parts are %q", parts)
	}
}

func TestReportLeavesOutWhatTheProjectIgnores(t *testing.T) {
	t.Parallel()
	site, dir := smallSite(t), t.TempDir()
	crawlInto(t, dir, "a.db", site).expect(t, 0)
	project := "url = '" + site.URL + "'\ndb = 'a.db'\nignore = ['broken-link']\n"
	if err := os.WriteFile(filepath.Join(dir, "p.toml"), []byte(project), 0o600); err != nil {
		t.Fatal(err)
	}
	for source, isIgnored := range map[string]bool{"--db=a.db": false, "--config=p.toml": true} {
		const note = "left out: broken-link."
		html := run(t, dir, "report", source, "-o", "-").expect(t, 0).stdout
		if strings.Contains(html, "Links lead to an error") == isIgnored || strings.Contains(html, note) != isIgnored {
			t.Errorf("%s: the report's broken link, or its note, is wrong", source)
		}
		run(t, dir, "report", source, "-o", "a.xlsx").expect(t, 0)
		book, err := excelize.OpenFile(filepath.Join(dir, "a.xlsx"))
		if err != nil {
			t.Fatal(err)
		}
		about, _ := book.GetRows("About")
		if slices.Contains(book.GetSheetList(), "broken-link") == isIgnored || strings.Contains(fmt.Sprint(about), note) != isIgnored {
			t.Errorf("%s: the workbook has %v, and says %v", source, book.GetSheetList(), about)
		}
	}
	run(t, dir, "export", "pages", "--config=p.toml").expect(t, 0, "/gone")
	run(t, dir, "report", "--db=a.db", "--ignore=broken-links").expect(t, 2, "--ignore")
}
