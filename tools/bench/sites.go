package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/net/html"
)

// sourcesPath is the one folder that the manuals' robots.txt forbids. Links to it are
// nofollow, which some crawlers heed and some do not, so forbidding it evens the work.
const sourcesPath = "/python/_sources/"

// writeManuals returns a folder that holds installed manuals, each under its name.
func (b *bench) writeManuals(name string, manuals map[string]string) (string, error) {
	root := b.path(name)
	if err := writeFile(filepath.Join(root, "robots.txt"), []byte("User-agent: *\nDisallow: "+sourcesPath+"\n")); err != nil {
		return "", err
	}
	index := "<!doctype html><title>Manuals</title>\n"
	for name, dir := range manuals {
		if !exists(filepath.Join(dir, "index.html")) {
			return "", fmt.Errorf("%s: %w", dir, fs.ErrNotExist)
		}
		if err := os.Symlink(dir, filepath.Join(root, name)); err != nil && !os.IsExist(err) {
			return "", err
		}
		index += fmt.Sprintf("<a href=\"/%s/index.html\">%[1]s</a>\n", name)
	}
	return root, writeFile(filepath.Join(root, "index.html"), []byte(index))
}

// linkedPages finds, from the files and with none of the crawlers' code, the
// pages that anchors lead to. They are the job that each crawler must do.
func linkedPages(root string) []string {
	var pages []string
	seen := map[string]bool{"/index.html": true}
	for queue := []string{"/index.html"}; len(queue) > 0; queue = queue[1:] {
		body, err := os.ReadFile(filepath.Join(root, queue[0]))
		if err != nil {
			continue // a broken link
		}
		pages = append(pages, queue[0])
		base := &url.URL{Path: queue[0]}
		for _, href := range anchors(body) {
			link, err := base.Parse(href)
			if err == nil && link.Scheme == "" && link.Host == "" && strings.HasSuffix(link.Path, ".html") && !seen[link.Path] {
				seen[link.Path] = true
				queue = append(queue, link.Path)
			}
		}
	}
	return pages
}

func anchors(body []byte) (hrefs []string) {
	tokens := html.NewTokenizer(bytes.NewReader(body))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		name, more := tokens.TagName()
		for more && string(name) == "a" {
			var key, value []byte
			if key, value, more = tokens.TagAttr(); string(key) == "href" {
				hrefs = append(hrefs, string(value))
			}
		}
	}
	return hrefs
}
