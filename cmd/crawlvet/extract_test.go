package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// inEachStore runs a test with a file, and with PostgreSQL.
func inEachStore(t *testing.T, test func(t *testing.T, dir, db string)) {
	for name, store := range map[string]func(*testing.T) string{
		"file":     func(*testing.T) string { return "a.db" },
		"postgres": func(t *testing.T) string { return testpg.Start(t).Database(t) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, t.TempDir(), "--db="+store(t))
		})
	}
}

func TestExtractionIsCheckedStoredAndExported(t *testing.T) {
	t.Parallel()
	inEachStore(t, func(t *testing.T, dir, db string) {
		site := Start(t, Routes{
			"/":      HTML("<h1>=1+1</h1><b>1</b><b>2</b><a href=/sjis></a><a href=/moved></a>"),
			"/sjis":  Answer(200, "<meta charset=shift_jis><h1>\x93\xfa\x96\x7b</h1>", "Content-Type: text/html"),
			"/moved": Redirect("/sjis"),
		})
		crawl := []string{"crawl", site.URL, db, "--rate=0", "--extract=title=xpath://h1"}
		if run(t, dir, append(crawl, "--extract=n=css:b[")...).expect(t, 2, "not a CSS selector"); len(site.Targets()) > 0 {
			t.Errorf("a bad rule let %q through", site.Targets())
		}
		run(t, dir, append(crawl, "--extract=n=css:b, i", "--max-pages=1")...)
		run(t, dir, append(crawl, "--resume")...).expect(t, 2, "another --extract")
		run(t, dir, append(crawl, "--extract=n=css:b, i", "--resume")...).expect(t, 0)
		got := ""
		for _, row := range run(t, dir, "export", "pages", db, "--format=jsonl").jsonRows(t) {
			got += fmt.Sprintln(row["extracted"], row["hops"], row["final_status"], strings.TrimPrefix(row["final_url"].(string), site.URL))
		}
		if got != "map[n:[1 2] title:[=1+1]] 0 200 /\n<nil> 1 200 /sjis\nmap[n:[] title:[日本]] 0 200 /sjis\n" {
			t.Errorf("got\n%s", got)
		}
		run(t, dir, "export", "pages", db, "--format=csv").expect(t, 0, ",extracted_title,n\n", ",'=1+1,1 | 2\n")
	})
}

func TestCookiesOfAFileGoOnlyWhereTheySayAndAreNotStored(t *testing.T) {
	t.Parallel()
	inEachStore(t, func(t *testing.T, dir, db string) {
		site := Start(t, Routes{"*": Links()})
		home, resolveHome := named(site, "a.test")
		sub, resolveSub := named(site, "sub.a.test")
		other, resolveOther := named(site, "b.test")
		site.Set("/", Links("/shop/x", sub+"/s", other+"/o"))
		must(t, os.WriteFile(filepath.Join(dir, "c.txt"), []byte(strings.ReplaceAll(`#HttpOnly_.a.test TRUE / FALSE 0 all {"s3cret",1}
a.test FALSE /shop FALSE 0 shop 2
a.test FALSE / TRUE 0 secure 3
a.test FALSE / FALSE 1000 expired 4
.b.test TRUE / FALSE 0 elsewhere 5`, " ", "\t")), 0o600))
		got := run(t, dir, "crawl", home, db, "--rate=0", "--external", "--cookie-file=c.txt", resolveHome, resolveSub, resolveOther).expect(t, 0)
		const all = `all={"s3cret",1}`
		want := map[string]string{"/": all, "/shop/x": "shop=2; " + all, "/s": all, "/o": ""}
		for _, r := range site.Requests() {
			if cookie, asked := want[r.Target]; asked && r.Header.Get("Cookie") == cookie {
				delete(want, r.Target)
			}
		}
		if len(want) > 0 {
			t.Errorf("no request had %q: %v", want, site.Requests())
		}
		if stored, _ := os.ReadFile(filepath.Join(dir, "a.db")); strings.Contains(string(stored)+got.stdout+got.stderr, "s3cret") {
			t.Error("a cookie was stored or shown")
		}
		run(t, dir, "crawl", site.URL, "--cookie-file=c.txt").expect(t, 2, "no cookie for this site")
	})
}
