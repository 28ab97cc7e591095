package report

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/crawler"
	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/robots"
)

const markup = `</script><script>document.title='run'</script><img src=x onerror=alert(1)>`

// shop has 37 pages: 2 blocked, 1 missing, 1 noindex, 1 redirect and 32 indexable.
func shop() testserver.Routes {
	links := []string{"/admin/a", "/admin/b", "/gone", "/hidden", "/old", "/%E7%AE%A1%E7%90%86/"}
	routes := testserver.Routes{
		"/robots.txt":          testserver.Answer(200, "# "+markup+"\r\nUser-agent: *\rDisallow: /admin/\nAllow: /shop/a/\n\nUser-agent: GPTBot\nDisallow: /shop/\n"),
		"/hidden":              testserver.HTML("<title>Hidden</title>Hidden", "X-Robots-Tag: noindex"),
		"/old":                 testserver.Redirect("/"),
		"/%E7%AE%A1%E7%90%86/": testserver.HTML("<meta charset=utf-8><title>" + markup + "</title>管理"),
	}
	for i := range 30 {
		path := fmt.Sprintf("/shop/%c/%d", 'a'+i%2, i)
		routes[path], links = testserver.HTML(fmt.Sprintf("<title>Item %d</title>Item %[1]d", i)), append(links, path)
	}
	routes["/"] = testserver.Links(links...)
	return routes
}

func crawl(t *testing.T, routes testserver.Routes, config crawler.Config) *audit.Crawl {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	config.Seeds, config.Store = []string{testserver.Start(t, routes).URL}, filepath.Join(t.TempDir(), "crawl.db")
	config.Limits.Rate = fetch.Unlimited
	_, err := crawler.Crawl(t.Context(), config)
	if _, deferred := errors.AsType[*fetch.DeferredError](err); !deferred {
		must(err)
	}
	db, err := store.ReadFile(t.Context(), config.Store)
	must(err)
	defer db.Close()
	snapshot, err := db.Snapshot(t.Context(), "")
	must(err)
	defer snapshot.Close()
	loaded, err := audit.Load(snapshot)
	must(err)
	return loaded
}

func forGoogle(c *audit.Crawl, draft *audit.Draft) *Report {
	return New(c.View(robots.LookupAgent("Googlebot"), draft))
}

func expect(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func each[T any](items []T, word func(T) string) (words []string) {
	for _, item := range items {
		if w := word(item); w != "" {
			words = append(words, w)
		}
	}
	return words
}

func TestStatusesExplainPagesThatTheFunnelLeavesOut(t *testing.T) {
	c := crawl(t, shop(), crawler.Config{})
	expect(t, "notes", []string{forGoogle(c, nil).body.Statuses.Note, New(c.View(robots.LookupAgent("GPTBot"), nil)).body.Statuses.Note},
		"", "Counted here, but not under Fetched above: 30 pages open to our crawler but not crawlable for GPTBot.")
}

func TestFigures(t *testing.T) {
	b := forGoogle(crawl(t, shop(), crawler.Config{}), nil).body
	counted := func(s set) string { return fmt.Sprint(s.Count, " ", s.Label) }
	expect(t, "funnel", each(b.Funnel, func(s stage) string {
		return fmt.Sprint(counted(s.set), " ", each(s.Lost, func(l toned) string { return counted(l.set) }))
	}), "37 Found []", "35 Crawlable [2 blocked by robots.txt]", "35 Fetched []", "32 Indexable [1 client error 1 noindex 1 redirect]")
	expect(t, "statuses", each(b.Statuses.Bars, func(b bar) string { return counted(b.set) }),
		"33 200 OK", "1 301 Moved Permanently", "1 404 Not Found", "2 Not fetched")
	expect(t, "depths", each(b.Depths.Bars, func(b bar) string { return counted(b.set) }), "1 Depth: Start", "36 Depth: 1 click")
	expect(t, "sections", each(b.Sections, func(s section) string { return fmt.Sprint(s.Level, " ", s.Name, " ", s.tally) }),
		"0 All pages {32 3 2 0}", "1 /shop/ {30 0 0 0}", "2 /shop/a/ {15 0 0 0}", "2 /shop/b/ {15 0 0 0}",
		"1 /admin/ {0 0 2 0}", "1 /管理/ {1 0 0 0}", "1 Pages at the top level {1 3 0 0}")
	gpt := slices.IndexFunc(b.Access.Agents, func(a accessAgent) bool { return a.Token == "GPTBot" })
	expect(t, "access", each(b.Access.Rows, func(r accessRow) string { return r.Cells[0].Text + " " + r.Cells[gpt].Text }),
		"94.6% 18.9%", "all none", "none all", "all all", "all all")
	expect(t, "robots.txt", each(b.Robots.Files[0].Lines, func(l robotsLine) string {
		if l.Decides.Count == 0 {
			return ""
		}
		return fmt.Sprint(l.Number, " ", l.Text, " ", l.Decides.Tone, " ", l.Decides.Count)
	}), "3 Disallow: /admin/ blocked 2", "4 Allow: /shop/a/ allowed 15")
	if b.First[0].Lead.Code != "broken-link" || b.First[0].Where != "/gone" {
		t.Errorf("first to fix: %+v", b.First[0])
	}
}

func TestASmallBlockedFolderIsNotLostAmongMany(t *testing.T) {
	links := []string{"/private/a"}
	for i := range 30 {
		links = append(links, fmt.Sprintf("/f%02d/a", i), fmt.Sprintf("/f%02d/b", i))
	}
	routes := testserver.Routes{"/robots.txt": testserver.Text("User-agent: *", "Disallow: /private/"), "*": testserver.Links(links...)}
	sections := forGoogle(crawl(t, routes, crawler.Config{}), nil).body.Sections
	expect(t, "the last rows", each(sections[len(sections)-4:], func(s section) string { return fmt.Sprint(s.Name, " ", s.Count) }),
		"/f13/ 2", "/private/ 1", "16 other folders 32", "Pages at the top level 1")
}

func TestWhatIsNotTheWholeLiveSiteIsSaid(t *testing.T) {
	long := "User-agent: *\n" + strings.Repeat("Disallow: /unused/\n", 400) + "Disallow: /shop/b/\n"
	down := testserver.Routes{"*": testserver.Answer(503, "")}
	for want, r := range map[string]*Report{
		"so the results are partial":                  forGoogle(crawl(t, shop(), crawler.Config{MaxPages: 1}), nil),
		"obeyed the rules for GPTBot":                 forGoogle(crawl(t, shop(), crawler.Config{Agent: "GPTBot"}), nil),
		"The draft blocks 15 URLs (15 indexable)":     forGoogle(crawl(t, shop(), crawler.Config{}), &audit.Draft{Name: "new.txt", File: robots.Parse([]byte(long))}),
		"lines not shown":                             forGoogle(crawl(t, shop(), crawler.Config{}), &audit.Draft{Name: "new.txt", File: robots.Parse([]byte(long))}),
		`<td class="none" title="0 of 1 page allowed`: forGoogle(crawl(t, down, crawler.Config{MaxWait: 1}), nil),
	} {
		var html strings.Builder
		if err := r.WriteFile(&html); err != nil || !strings.Contains(html.String(), want) || strings.Contains(html.String(), "Nothing to fix") {
			t.Errorf("the report lacks %q, or calls the site sound (%v)", want, err)
		}
	}
}

func TestAFullFileKeepsTheRowsWithFaults(t *testing.T) {
	r := forGoogle(crawl(t, shop(), crawler.Config{}), nil)
	var text strings.Builder
	out := bufio.NewWriter(&text)
	if err := r.urlTable.embed(out, 8); err != nil || out.Flush() != nil {
		t.Fatal(err)
	}
	var data struct {
		Size int
		Rows [][]string
		Sets []embeddedSet
	}
	_, content, _ := strings.Cut(text.String(), ">")
	if err := json.NewDecoder(strings.NewReader(content)).Decode(&data); err != nil {
		t.Fatal(err)
	}
	urls := each(data.Rows, func(row []string) string { return row[0] })
	found, missing := data.Sets[r.body.Funnel[0].ID], data.Sets[r.body.First[0].URLs.ID]
	if len(urls) != 8 || data.Size < 37 || !slices.Contains(urls, "/hidden") || found.Size != 37 || urls[missing.Gaps[0]] != "/gone" {
		t.Errorf("%d rows, of which it keeps %q; sets %v and %v", data.Size, urls, found, missing)
	}
}

func TestRowsRefusesWhatIsNotThere(t *testing.T) {
	r := forGoogle(crawl(t, shop(), crawler.Config{}), nil)
	for _, q := range []Query{{Table: "links"}, {Table: "urls", Set: 1e6}, {Table: "urls", Sort: 99}, {Table: "urls", Offset: -1}} {
		if _, err := r.Rows(q); err == nil {
			t.Errorf("%+v was answered", q)
		}
	}
}
