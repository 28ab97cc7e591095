package main

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/output/sitemaps"
	"github.com/crawlvet/crawlvet/internal/plain"
)

func (f *exportFlags) sitemap(cmd *cobra.Command, view *audit.View) error {
	choice, path := sitemaps.Choose(view), f.out.path
	printNotices(cmd, leftOutOfSitemap(view, choice))
	var err error
	switch files := choice.Files; {
	case len(files) == 0:
		return errors.New("the crawl has no page that is known to be indexable, and a sitemap cannot be empty; 'crawlvet export pages' says why")
	case len(files) == 1 && !f.out.toFile():
		err = sitemaps.WritePages(cmd.OutOrStdout(), files[0])
	case len(files) == 1:
		err = writeFile(path, func(w io.Writer) error { return sitemaps.WritePages(w, files[0]) })
	case !f.out.toFile():
		return fmt.Errorf("the pages need %d sitemaps and an index: add -o sitemap.xml", len(files))
	default:
		if err = writeSplitSitemap(path, view.Home().Name, files); err == nil {
			say(cmd.OutOrStdout(), "%s is the index of %d sitemaps beside it. Serve them all from %s/.", path, len(files), view.Home().Name)
		}
	}
	if err != nil {
		return err
	}
	return outcome(!view.Status.Finished(), false)
}

// writeSplitSitemap writes the index last, so that it never names a file that is missing.
func writeSplitSitemap(path, origin string, files [][]string) error {
	var addresses []string
	for i, pages := range files {
		part := fmt.Sprintf("%s-%d.xml", strings.TrimSuffix(path, filepath.Ext(path)), i+1)
		if err := writeFile(part, func(w io.Writer) error { return sitemaps.WritePages(w, pages) }); err != nil {
			return err
		}
		addresses = append(addresses, origin+"/"+url.PathEscape(filepath.Base(part)))
	}
	return writeFile(path, func(w io.Writer) error { return sitemaps.WriteIndex(w, addresses) })
}

func leftOutOfSitemap(view *audit.View, c sitemaps.Choice) (notices []string) {
	add := func(n int, why string) {
		if n > 0 {
			notices = append(notices, "The sitemap leaves out "+plain.Count(n, "URL")+" "+why)
		}
	}
	add(c.NotKnown, "that may or may not be indexable")
	add(c.Copies, "with the same content as one that it lists")
	add(c.TooLong, "longer than a sitemap allows")
	if c.Elsewhere > 0 {
		add(c.Elsewhere, "on other origins than "+view.Home().Name+", since a sitemap is for one")
	}
	return notices
}
