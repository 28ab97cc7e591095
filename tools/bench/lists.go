package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"strings"

	"github.com/xuri/excelize/v2"
)

// listFormat writes size URLs of the shop as some tool exports them.
type listFormat struct {
	name, file string
	size       int // the usual one
	encode     func(size int) ([]byte, error)
}

func listFormats() []listFormat {
	return []listFormat{
		{"text", "urls.txt", 100_000, func(size int) ([]byte, error) { return joinLines(size, shopURL), nil }},
		{"CSV", "urls.csv", 100_000, func(size int) ([]byte, error) { return trafficTable(size, ","), nil }},
		{"TSV", "urls.tsv", 100_000, func(size int) ([]byte, error) { return trafficTable(size, "\t"), nil }},
		{"gzip", "urls.txt.gz", 100_000, gzipList},
		{"zip", "urls.zip", 100_000, zipList},
		{"xlsx", "urls.xlsx", 20_000, xlsxList},
		{"sitemap", "sitemap.xml", 5000, sitemapList},
		{"access log", "access.log", 100_000, accessLog},
	}
}

func trafficTable(size int, separator string) []byte {
	header := strings.Join([]string{"Top pages", "Clicks", "Position\n"}, separator)
	return append([]byte(header), joinLines(size, func(n int) string {
		return fmt.Sprint(shopURL(n), separator, n%1000, separator, "4.2")
	})...)
}

func gzipList(size int) ([]byte, error) {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(joinLines(size, shopURL))
	err = cmp.Or(err, w.Close())
	return out.Bytes(), err
}

func zipList(size int) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	w, err := archive.Create("Pages.csv")
	if err != nil {
		return nil, err
	}
	_, err = w.Write(trafficTable(size, ","))
	err = cmp.Or(err, archive.Close())
	return out.Bytes(), err
}

// xlsxList keeps its URLs as shared strings, as Excel does.
func xlsxList(size int) ([]byte, error) {
	book := excelize.NewFile()
	defer book.Close()
	for n := range size {
		if err := book.SetCellStr("Sheet1", fmt.Sprint("A", n+1), shopURL(n)); err != nil {
			return nil, err
		}
	}
	out, err := book.WriteToBuffer()
	if err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

func sitemapList(size int) ([]byte, error) {
	entries := joinLines(size, func(n int) string {
		return "<url><loc>" + strings.ReplaceAll(shopURL(n), "&", "&amp;") + "</loc><lastmod>2026-01-02</lastmod></url>"
	})
	return fmt.Appendf(nil, "<urlset xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n%s</urlset>\n", entries), nil
}

func accessLog(size int) ([]byte, error) {
	return joinLines(size, func(n int) string {
		return `192.0.2.1 - - [02/Jan/2026:10:00:00 +0000] "GET ` + shopPath(n) + ` HTTP/1.1" 200 512 "-" "Mozilla/5.0 (compatible; Googlebot/2.1)"`
	}), nil
}

// ruleFile returns a robots.txt of size rules, a fifth of them with wildcards.
// Another edition changes one rule in fifty.
func ruleFile(size, edition int) []byte {
	return append([]byte("User-agent: *\n"), joinLines(size, func(n int) string {
		if n%50 == 0 {
			n += edition * size
		}
		switch n % 10 {
		case 0:
			return fmt.Sprintf("Disallow: /*?filter%d=", n)
		case 1:
			return fmt.Sprintf("Disallow: /archive/%d/*.pdf$", n)
		case 2:
			return fmt.Sprintf("Allow: /section-%d/public/", n+1)
		}
		return fmt.Sprintf("Disallow: /section-%d/", n)
	})...)
}
