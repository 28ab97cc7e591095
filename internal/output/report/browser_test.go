package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/crawler"
	"github.com/crawlvet/crawlvet/internal/testkit/testbrowser"
)

func TestFileInChromium(t *testing.T) {
	browser := testbrowser.Start(t)
	r := forGoogle(crawl(t, shop(), crawler.Config{}), nil)
	var html strings.Builder
	path := filepath.Join(t.TempDir(), "report.html")
	if err := r.WriteFile(&html); err != nil || os.WriteFile(path, []byte(html.String()), 0o600) != nil {
		t.Fatal(err)
	}
	tab := browser.Open(t, "file://"+path)
	const table, search, urls = "[data-name=urls] ", "[data-name=urls] input", "[data-name=urls] td:first-child a"

	tab.Click(search)
	tab.Press("管理 SCRIPT")
	tab.ShowsOnly(table+"td:first-child", "/管理/ "+markup)
	tab.Shows("#robots-txt", markup)
	if testbrowser.Eval[bool](tab, `document.title === 'run' || document.images.length > 0 || performance.getEntriesByType('resource').length > 0`) {
		t.Error("the site's markup ran, or the report loaded something")
	}
	if href := testbrowser.Eval[string](tab, "document.querySelector(%s).href", urls); href != r.home.Name+"/%E7%AE%A1%E7%90%86/" {
		t.Errorf("the row links to %s", href)
	}

	tab.Click("#robots-txt .blocked .num button")
	tab.ShowsOnly(urls, "/admin/a", "/admin/b")
	tab.Click("[data-name=findings] td.count button")
	tab.ShowsOnly(urls, "/gone")
	tab.Click(table + ".chosen")
	tab.Click(table + "[name=next]")
	tab.Shows(table+".place", "Rows 21–38 of 38.")

	tab.Click(".tree [aria-expanded]")
	tab.ShowsOnly(`.tree [data-level="2"] th`, "/shop/a/", "/shop/b/")
	tab.Press("\r")
	tab.ShowsOnly(`.tree [data-level="2"] th`)
	tab.FitsPhone()

	// The script and the server each sort and search, and must agree.
	for _, words := range []string{"", r.home.Name + "/shop/ 1"} {
		tab.Fill(search, words)
		for c, column := range r.urlTable.Columns {
			for _, descending := range []bool{false, true} {
				if column.Under {
					continue
				}
				page, _ := r.Rows(Query{Table: "urls", Set: -1, Sort: c, Descending: descending, Search: words, Limit: 20})
				testbrowser.Eval[bool](tab, `![...document.querySelectorAll(%s)].find(b => b.textContent === %s).click()`, table+"th button", column.Name)
				tab.ShowsOnly(urls, each(page.Rows, func(row []string) string { return row[0] })...)
			}
		}
	}
}
