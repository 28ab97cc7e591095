// Package sitemaps writes the indexable pages of a crawl as XML sitemaps.
package sitemaps

import (
	"bufio"
	"html"
	"io"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/wire"
)

// The limits of sitemaps.org.
const (
	maxURLs    = 50_000
	maxBytes   = 50_000_000 - 1000 // less room for the frame
	longestURL = 2047
)

// Choice is the pages that a sitemap should list.
type Choice struct {
	// Files has the addresses for each file, in order of URL.
	Files [][]string
	// Indexable pages that a sitemap of the site cannot list, and pages that may be indexable.
	Elsewhere, TooLong, NotKnown int
	// Copies have the same content as a page that is listed.
	Copies int
}

// Choose takes the HTML pages and PDFs of the site's main origin that are known to be indexable.
func Choose(v *audit.View) (c Choice) {
	var pages []*audit.Page
	isListed := make([]bool, len(v.Pages))
	for p := range v.All {
		switch {
		case !p.IsPage() || p.Indexable == audit.No || p.Verdict == audit.Blocked || p.IsOnlyFramed() && !p.Given:
		case p.Indexable == audit.NotKnown:
			c.NotKnown++
		case !p.Response.HTML && wire.ParseContentType(p.Response.ContentType).MediaType != "application/pdf":
		case p.Origin != v.Home():
			c.Elsewhere++
		case len(p.Address) > longestURL:
			c.TooLong++
		default:
			pages, isListed[p.Ref] = append(pages, p), true
		}
	}
	var addresses []string
	originals := checks.Originals(v)
	for _, p := range pages {
		if original := originals[p]; original != nil && isListed[original.Ref] {
			c.Copies++
		} else {
			addresses = append(addresses, p.Address)
		}
	}
	c.Files = split(addresses)
	return c
}

func split(addresses []string) (files [][]string) {
	for len(addresses) > 0 {
		n := 0
		for size := 0; n < min(len(addresses), maxURLs); n++ {
			if size += len(entry("url", addresses[n])); size > maxBytes {
				break
			}
		}
		files, addresses = append(files, addresses[:n]), addresses[n:]
	}
	return files
}

// entry relies on a prepared URL being printable ASCII.
func entry(element, address string) string {
	return "<" + element + "><loc>" + html.EscapeString(address) + "</loc></" + element + ">\n"
}

// WritePages writes one sitemap.
func WritePages(out io.Writer, addresses []string) error {
	return write(out, "urlset", "url", addresses)
}

// WriteIndex writes the index of the sitemaps at some addresses.
func WriteIndex(out io.Writer, addresses []string) error {
	return write(out, "sitemapindex", "sitemap", addresses)
}

func write(out io.Writer, root, element string, addresses []string) error {
	w := bufio.NewWriter(out) // which keeps its first error for Flush
	_, _ = w.WriteString(`<?xml version="1.0" encoding="UTF-8"?>` + "\n<" + root + ` xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">` + "\n")
	for _, address := range addresses {
		_, _ = w.WriteString(entry(element, address))
	}
	_, _ = w.WriteString("</" + root + ">\n")
	return w.Flush()
}
