package urllist

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/xuri/excelize/v2"

	"github.com/crawlvet/crawlvet/internal/read/textfile"
	"github.com/crawlvet/crawlvet/weburl"
)

// summarize gives each row as its URL less https://example.com, with =weight,
// or as !number if it is invalid.
func summarize(r io.Reader, opts Options) (string, Stats, error) {
	var got []string
	stats, err := Read("list", r, opts, func(row *Row) error {
		text := strings.TrimPrefix(row.URL.String(), "https://example.com")
		if row.Err != nil {
			text = fmt.Sprint("!", row.Number)
		} else if row.Weighted {
			text += fmt.Sprint("=", row.Weight)
		}
		got = append(got, text)
		return nil
	})
	return strings.Join(got, " "), stats, err
}

func withBase(opts Options) Options {
	opts.Base, _ = weburl.Parse("https://example.com")
	return opts
}

func sampleFile(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("../../../testdata/lists", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

const (
	clean    = "/ /admin/users?page=2 /a,b/%E3%83%84"
	weighted = "/=1200 /admin/users?page=2=30 /a,b/%E3%83%84=4"
	hits     = "/=1 /admin/users?page=2=1 /a,b/%E3%83%84=1"
)

func TestExportsGiveTheCleanList(t *testing.T) {
	for name, want := range map[string]string{
		"plain.txt": clean, "sitemap.xml": clean, "screaming-frog.csv": clean, "search-console-indexing.zip": clean,
		"ahrefs-backlinks.csv": clean, "semrush-backlinks.csv": clean,
		"search-console.csv": weighted, "search-console.zip": weighted, "search-console-de.zip": weighted,
		"search-console-comparison.csv": weighted, "ga4.csv": weighted, "ga4-landing.csv": weighted,
		"ahrefs-pages.csv": weighted, "ahrefs-keywords.csv": weighted, "semrush-positions.csv": weighted, "semrush-pages.csv": weighted,
		"combined.log": hits, "vhost-combined.log": hits, "cloudfront.gz": hits,
	} {
		content := sampleFile(t, name)
		opts := Options{}
		if strings.HasPrefix(name, "ga4") || name == "combined.log" {
			opts = withBase(opts)
		}
		for form, r := range map[string]io.Reader{
			"as it is":     strings.NewReader(content),
			"byte by byte": iotest.OneByteReader(strings.NewReader(content)),
			"gzipped":      strings.NewReader(gzipped(content)),
		} {
			if got, _, err := summarize(r, opts); got != want || err != nil {
				t.Errorf("%s, %s: got %q, %v; want %q", name, form, got, err, want)
			}
		}
	}
}

type scenario struct {
	name, file, want string // U stands for https://example.com; a want of "error: x" is an error with x
	opts             Options
}

func scenarios() []scenario {
	return []scenario{
		{name: "semicolons, CR", file: "URL;Clicks\rU/a,b;1.200\r\rU/c;3", want: "/a,b=1200 /c=3"},
		{name: "decimal comma", file: "URL;Traffic\nU/a;1,200\nU/b;0,5\n", want: "/a=1.2 /b=0.5"},
		{name: "thousands", file: "url,clicks\nU/a,\"1,200\"\nU/b,n/a\nU/c,1 234\n", want: "/a=1200 /b=0 /c=1234"},
		{name: "thousands among whole numbers", file: "```\nURL\tTraffic\nU/a\t1.200\nU/b\t30\n```\n", want: "/a=1200 /b=30"},
		{name: "titles", file: "sep=,\nReport for,U/\nJanuary, all devices,\n,,\nClicks,URL,Note\n,,\n5,U/a,x\n", want: "/a=5"},
		{name: "title with a URL", file: "Site,U/\nURL,Clicks\nU/a,5\n", want: "/a=5"},
		{name: "pipes", file: "n|Seite\n1|U/a\n", want: "/a"},
		{name: "unknown headings", file: "Sivut,Klikkaukset\nU/a,5\n", want: "/a"},
		{name: "joined files", file: "URL,Clicks\nU/a,1\n\uFEFFURL,Clicks\nU/b,2\nTotal,3\n", want: "/a=1 /b=2"},
		{name: "bad rows go on", file: "URL,Clicks\nnonsense,1\nU/a,1\nU/b,c,2\nmailto:a@b.test,1\n\noops,x\nU/d,4\n", want: "!2 /a=1 !4 !5 !7 /d=4"},
		{name: "stray quote", file: "Title,URL\n\"5 inch,U/a\nx,U/b\n\"y\",U/c\n", want: "/a /b /c"},
		{name: "two stray quotes", file: "Title\tURL\n\"Cut title\tU/a\nx\tU/b\nTV 27\"\tU/c\ny\tU/d\n", want: "/a /b /c /d"},
		{name: "two stray quotes, last column", file: "URL\tTitle\nU/a\tx\nU/b\t\"Cut title\n\tno page\nU/c\tTV 27\"\n", want: "/a /b /c"},
		{name: "two stray quotes, commas", file: "URL,Title,Clicks\nU/a,\"Cut,1\nU/b,TV 27\",2\n", want: "/a=1 /b=2"},
		{name: "two stray quotes in a row", file: "Title\tURL\tH1\nx\tU/a\ty\n\"Cut\tU/b\tTV 27\"\n", want: "/a /b"},
		{name: "a cell of several lines", file: "URL,Note,Clicks\nU/a,\"see\nU/x\nand, then\",1\nU/b,\"a\nb\",2\n", want: "/a=1 /b=2"},
		{name: "several lines, first column", file: "Title,URL\n\"Lamp, oak\nlarge\",U/a\n\"Lamp, ash\nsmall\",U/b\n", want: "/a /b"},
		{name: "several lines, tabs", file: "Title\tURL\tH1\tLink\n\"a\nb\"\tU/a\tx\ty\nc\tU/b\t\"d\ne\"\tU/x\n", want: "/a /b"},
		{name: "stray quotes, title first", file: "Title,URL\n\"Cut,U/a\nTV 27\",U/b\n", want: "/a /b"},
		{name: "Thai, with a column added", file: "หน้ายอดนิยม,การคลิก,การแสดงผล,CTR,อันดับ,x\nU/a,５,10,50%,1,\n", want: "/a=5"},
		{name: "JSON Lines with traffic", file: `{"url":"U/a","weight":3}`, want: "/a=3"},
		{name: "rank tracker", file: "Keyword,URL,Traffic\na,--,--\nb,—,1\nc,N/A,\nd,U/a,--\ne,U/b,1.2K\n", want: "/a=0 /b=1200"},
		{name: "Russian", file: "Популярные страницы,Клики,Показы,CTR,Позиция\nU/a,998,5000,\"19,96 %\",\"1,5\"\nU/b,2,9,22%,3\n", want: "/a=998 /b=2"},
		{name: "a rate by another name", file: "Sayfalar;Tıklama;Gösterim;TO;Pozisyon\nU/a;1.200;5.000;%24;1,5\n", want: "/a=1200"},
		{name: "Chinese, compared", file: "排名靠前的网页,点击,点击2,展示,展示2,点击率,点击率2,排名,排名2\nU/a,5,90,50,100,0.1,0.9,1,1\n", want: "/a=5"},
		{name: "unknown numbers", file: "URL,Besuche,Dauer\nU/a,5,7\n", opts: Options{NeedsTraffic: true}, want: `error: column 2 ("Besuche"), column 3 ("Dauer"): choose one with --weight`},
		{name: "unknown numbers, five columns", file: "URL,a,b,c,d\nU/a,5,7,9,1\n", opts: Options{NeedsTraffic: true}, want: "error: --weight"},
		{name: "unknown numbers, declined", file: "URL,Besuche\nU/a,5\n", opts: Options{NeedsTraffic: true, Weight: "none"}, want: "/a"},
		{name: "no numbers", file: "URL,Title\nU/a,x\n", opts: Options{NeedsTraffic: true}, want: "/a"},
		{name: "traffic is no number", file: "URL,Clicks\nU/a,many\nU/b,2\n", want: "/a /b=2"},
		{name: "traffic is no number, and needed", file: "URL,Clicks\nU/a,many\nU/b,2\n", opts: Options{NeedsTraffic: true}, want: "!2 /b=2"},
		{name: "host column", file: "Hostname,Page path\nshop.test,/a\n", want: "https://shop.test/a"},
		{name: "plain with commas", file: "U/a,b\nU/w_400,h_300/a.jpg\nU/c;d\n", want: "/a,b /w_400,h_300/a.jpg /c;d"},
		{name: "heading and commas", file: "URL\nU/a,1\nU/b,2\n", want: "/a,1 /b,2"},
		{name: "plain, title", file: "All we have today\n\n# note\n \"U/a\" \r\n", want: "/a"},
		{name: "plain, bad rows", file: "not a url\nU/a\nindex.html\n/b\nU/caf\xe9\nU/a U/b\nexample.com/c", want: "!1 /a !3 !4 !5 !6 /c"},
		{name: "tabs, no header", file: "U/a\t1\nU/b\t2\n", want: "/a /b"},
		{name: "numbers, no header", file: "U/a,1\nU/b,2\n", want: "error: --column 1"},
		{name: "numbers, column", file: "U/a,1\nU/b,2\n", opts: Options{Column: "1", Weight: "2"}, want: "/a=1 /b=2"},
		{name: "numbers, whole", file: "U/a,1\nU/b,2\n", opts: Options{Column: "line"}, want: "/a,1 /b,2"},
		{name: "two columns", file: "Source URL,Target URL\nU/a,U/b\n", want: `error: column 1 ("Source URL"), column 2 ("Target URL")`},
		{name: "two columns, chosen", file: "Old,New\nU/a,U/b\n", opts: Options{Column: "new"}, want: "/b"},
		{name: "no such column", file: "Old,New\nU/a,U/b\n", opts: Options{Column: "x"}, want: `error: "x" is not among column 1 ("Old")`},
		{name: "no such weight", file: "URL,n\nU/a,1\n", opts: Options{Weight: "x"}, want: "error: --weight"},
		{name: "paths need a base", file: "/a\n/b\n", want: "error: --base"},
		{name: "paths", file: "/a\n//b\n", opts: withBase(Options{}), want: "/a //b"},
		{name: "ranked hosts", file: "1,a.test\n2,127.0.0.1:81\n", opts: Options{Hosts: true}, want: "https://a.test/ https://127.0.0.1:81/"},
		{name: "hosts", file: "Domain\na.corp\nbücher.de\n", opts: Options{Hosts: true}, want: "https://a.corp/ https://xn--bcher-kva.de/"},
		{name: "one origin, spelled oddly", file: "HTTP://É.test:80/a\nHTTP://É.test:80//b/../c\nb.test/d\nb.test/e\n",
			want: "http://xn--9ca.test/a http://xn--9ca.test//c https://b.test/d https://b.test/e"},
		{name: "W3C, quoted", file: "#Fields: cs-uri-stem cs(Cookie) cs-host\n/a \"x=1; y=\"\"2\"\"\" shop.test\n/b x=1; y=2 shop.test\n", want: "https://shop.test/a=1 !3"},
		{name: "CloudFront's escapes", file: "#Fields: x-host-header cs-uri-stem\nexample.com\t/%7Ejo/a\nexample.com\t/%257Ejo/%5B1%5D%2520\n", want: "/~jo/a=1 /%7Ejo/[1]%20=1"},
		{name: "our own rows", file: `{"url":"U/a","agent":"Googlebot","status":200}`, want: "/a"},
		{name: "JSON Lines", file: `{"url":"U/a"}` + "\n{\n", want: "/a !2"},
		{name: "bad sitemap entry", file: "<urlset>\n<url><loc>U/&eacute;</loc></url><url><loc>U/a</loc></url></urlset>", want: "!2 /a"},
		{name: "sitemap index", file: "<sitemapindex><sitemap><loc>U/s.xml</loc></sitemap></sitemapindex>", want: "error: lists sitemaps"},
		{name: "HTML", file: "<!doctype html><html>", want: "error: HTML page"},
		{name: "empty", file: "\n\n", want: "error: no URL"},
		{name: "header alone", file: "URL,Clicks\n", want: "error: no URL"},
		{name: "binary", file: "\x89PNG\x00\x00", want: "error: not text"},
	}
}

func (c scenario) check(t *testing.T, file string) {
	t.Helper()
	got, _, err := summarize(strings.NewReader(file), c.opts)
	if want, wantErr := strings.CutPrefix(c.want, "error: "); wantErr && (err == nil || !strings.Contains(err.Error(), want)) || !wantErr && (got != want || err != nil) {
		t.Errorf("%s: got %.200q, %v; want %q", c.name, got, err, c.want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, c := range scenarios() {
		c.check(t, strings.ReplaceAll(c.file, "U/", "https://example.com/"))
	}
}

func TestEveryRowIsAccountedFor(t *testing.T) {
	for name, want := range map[string]string{
		"ga4.csv":      "8 rows read: 3 URLs, 5 skipped (3 in tables without URLs, 2 with no URL), 0 invalid",
		"combined.log": "5 rows read: 2 URLs, 3 skipped (1 of other agents, 2 with no request for a URL), 0 invalid",
	} {
		_, stats, err := summarize(strings.NewReader(sampleFile(t, name)), Options{Paths: true, Bot: "googlebot"})
		if stats.String() != want || err != nil {
			t.Errorf("%s: %s, %v; want %s", name, stats, err, want)
		}
	}
}

func TestTrafficIsNamed(t *testing.T) {
	var total Stats
	for name, want := range map[string]string{"search-console-de.zip": "clicks", "ga4.csv": "views", "combined.log": "requests", "plain.txt": ""} {
		_, stats, _ := summarize(strings.NewReader(sampleFile(t, name)), Options{Paths: true})
		if total.Add(stats); stats.Traffic != want {
			t.Errorf("%s counts %q, want %q", name, stats.Traffic, want)
		}
	}
	if total.Traffic != "traffic" {
		t.Errorf("together they count %q", total.Traffic)
	}
}

func gzipped(s string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, s)
	w.Close()
	return out.String()
}

func zipped(namesAndContents ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i := 0; i < len(namesAndContents); i += 2 {
		f, _ := w.Create(namesAndContents[i])
		_, _ = io.WriteString(f, namesAndContents[i+1])
	}
	w.Close()
	return out.String()
}

func sampleWorkbook(t *testing.T) string {
	book := excelize.NewFile()
	_ = book.SetSheetRow("Sheet1", "A1", &[]string{"Top queries", "Clicks"})
	_, _ = book.NewSheet("Pages")
	_ = book.SetSheetRow("Pages", "B1", &[]string{"January"})
	_ = book.SetSheetRow("Pages", "B3", &[]string{"Top pages", "Clicks"})
	_ = book.SetSheetRow("Pages", "B4", &[]any{"https://example.com/a", 1200})
	_ = book.SetSheetRow("Pages", "B6", &[]any{"oops", 1})
	out, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func overviewWorkbook(t *testing.T) string {
	book := excelize.NewFile()
	_ = book.SetSheetName("Sheet1", "Critical issues")
	_, _ = book.NewSheet("Metadata")
	_ = book.SetSheetRow("Metadata", "A1", &[]string{"Property", "Value"})
	_ = book.SetSheetRow("Metadata", "A2", &[]string{"Sitemap", "https://example.com/sitemap.xml"})
	out, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestArchivesAndLimits(t *testing.T) {
	const a, b = "https://example.com/a\n", "https://example.com/b\n"
	two := zipped("a.txt", a, "logs/b.txt.gz", gzipped(b), "__MACOSX/._a.txt", "\x00")
	long := gzipped(strings.Repeat(a, 500))
	for _, c := range []scenario{
		{name: "workbook", file: sampleWorkbook(t), want: "/a=1200 !6"},
		{name: "workbook in a zip", file: zipped("x.xlsx", sampleWorkbook(t)), want: "/a=1200 !6"},
		{name: "no such sheet", file: sampleWorkbook(t), opts: Options{Sheet: "x"}, want: `error: not among "Sheet1", "Pages"`},
		{name: "overview", file: sampleFile(t, "search-console-overview.zip"), want: "error: Search Console's overview"},
		{name: "overview of a sitemap", file: zipped("Critical issues.csv", "Reason,Pages\nx,3\n", "Metadata.csv", "Sitemap,"+a), want: "error: Search Console's overview"},
		{name: "a page filter alone", file: zipped("Pages.csv", "Top pages,Clicks\n", "Filters.csv", "Filter,Value\nPage,"+a), want: "error: no URL found"},
		{name: "settings, unpacked", file: "Property,Value\nSitemap," + a, want: "error: settings of an export"},
		{name: "overview workbook", file: overviewWorkbook(t), want: "error: Search Console's overview"},
		{name: "queries like domains", file: zipped("Abfragen.csv", "Häufigste Suchanfragen,Klicks\nexample.com,5\nshop.de,1\n",
			"Sivut.csv", "Sivut,Klicks\nhttps://example.com/a,2\n"), want: "/a=2"},
		{name: "German export", file: zipped("Suchanfragen.csv", "Häufigste Suchanfragen,Klicks\nexample.com,5\n",
			"Seiten.csv", "Die häufigsten Seiten,Klicks\nhttps://example.com/a,2\n"), want: "/a=2"},
		{name: "Russian export", file: zipped("Запросы.csv", "Популярные запросы,Клики,Показы,CTR,Позиция\nexample.com,5,10,50%,1\n",
			"Страницы.csv", "Популярные страницы,Клики,Показы,CTR,Позиция\nhttps://example.com/a,2,10,20%,1\n",
			"Фильтры.csv", "Фильтр,Значение\nТип поиска,Веб\nДата,3 месяца\nСтраница,"+a), want: "/a=2"},
		{name: "OpenDocument", file: zipped("mimetype", "x", "content.xml", "<a/>"), want: "error: save it as .xlsx"},
		{name: "two lists", file: two, want: `error: "a.txt", "logs/b.txt.gz": choose`},
		{name: "one of two", file: two, opts: Options{Sheet: "A"}, want: "/a"},
		{name: "both", file: two, opts: Options{Sheet: "*"}, want: "/a /b"},
		{name: "cut gzip", file: long[:len(long)-10], want: "error: cut short"},
		{name: "cut zip", file: two[:60], want: "error: damaged zip"},
		{name: "nesting", file: gzipped(gzipped(gzipped(gzipped(a)))), want: "error: nested over"},
		{name: "long line", file: a + strings.Repeat("x", 3*textfile.MaxLine), want: "error: line 2 is over"},
		{name: "columns", file: "URL,a\nhttps://example.com/" + strings.Repeat(",", maxColumns), want: "error: 16384 columns"},
		{name: "size", file: gzipped(strings.Repeat(a, 100_000)), opts: Options{MaxBytes: 1 << 20}, want: "error: limit of 1 MiB"},
		{name: "bomb", file: zipped("a.txt", strings.Repeat("\n", 64<<20+1)), want: "error: expands"},
	} {
		c.check(t, c.file)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range scenarios() {
		f.Add(strings.ReplaceAll(c.file, "U/", "http://a.test/"))
	}
	for _, name := range []string{"ga4.csv", "screaming-frog.csv", "vhost-combined.log", "search-console.zip"} {
		f.Add(sampleFile(f, name))
	}
	f.Add("#Fields: cs-uri-stem cs-uri-query cs-host\n/a b a.test\n")
	f.Fuzz(func(t *testing.T, file string) {
		delivered := 0
		stats, err := Read("list", strings.NewReader(file), Options{Paths: true, MaxBytes: 1 << 20}, func(row *Row) error {
			if delivered++; row.URL.IsZero() == (row.Err == nil) {
				t.Errorf("row %+v", row)
			}
			if alone := Argument(row.Text, Options{}); row.Err == nil && !row.NoOrigin && alone.URL != row.URL {
				t.Errorf("%q is %q in the list and %q alone", row.Text, row.URL, alone.URL)
			}
			return nil
		})
		if err == nil && (delivered != stats.Valid+stats.Invalid || stats.Valid == 0) {
			t.Errorf("%d rows delivered, but %s", delivered, stats)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const url, rows = "https://www.example.com/shop/shoes/item-1234.html?colour=red", 200_000
	for name, file := range map[string]string{
		"plain": strings.Repeat(url+"\n", rows),
		"csv":   "Top pages,Clicks,Impressions,CTR\r\n" + strings.Repeat(`"`+url+`",12,340,3.5%`+"\r\n", rows),
		"log":   strings.Repeat(`192.0.2.1 - - [02/Jan/2026:10:00:00 +0000] "GET /shop/item-1234 HTTP/1.1" 200 512 "-" "Mozilla/5.0"`+"\n", rows),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = Read("list", strings.NewReader(file), Options{Paths: true}, func(*Row) error { return nil })
			}
			b.ReportMetric(float64(b.N*rows)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
