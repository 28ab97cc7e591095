package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/weburl"
)

func newWhyCommand() *cobra.Command {
	var flags viewFlags
	var all bool
	cmd := &cobra.Command{
		Use:   "why URL|PATH --db PATH",
		Short: "Tell everything that a crawl knows about one URL",
		Long: `Tell everything that a stored crawl knows about one URL: the verdict and line
for each agent, whether it can be indexed, the shortest click path, redirects,
directives, canonical, sitemaps, and the pages that link to it.`,
		Example: `  crawlvet why https://example.com/shop/boots --db example.com.db
  crawlvet why /shop/boots --db example.com.db --agent bingbot --robots draft.txt`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one URL or path: crawlvet why URL --db PATH")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return flags.with(cmd, func(view *audit.View, snapshot *store.Snapshot) error {
				u, err := locate(view.Crawl, args[0])
				if err != nil {
					return err
				}
				var text strings.Builder
				w := &whyWriter{out: &text, view: view, snapshot: snapshot, all: all}
				if err := w.write(u); err != nil {
					return err
				}
				_, err = io.WriteString(cmd.OutOrStdout(), text.String())
				return err
			})
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "list every agent and every link, not the first few")
	return cmd
}

// locate reads a path as one on the site, and a bare host in the scheme that the crawl knows.
func locate(crawl *audit.Crawl, arg string) (weburl.URL, error) {
	if strings.HasPrefix(arg, "/") && !strings.HasPrefix(arg, "//") {
		arg = crawl.Home().Name + arg
	}
	u, err := weburl.ParseInput(arg)
	if asPath, isPath := pathWithoutSlash(crawl, arg); isPath {
		u, err = asPath, nil
	}
	if err != nil {
		return u, fmt.Errorf("%s is neither a URL nor a path: %w", arg, err)
	}
	if plainHTTP, err := weburl.Parse("http://" + arg); err == nil && !strings.Contains(arg, "://") && plainHTTP.Origin() == crawl.Home().Name {
		u = plainHTTP
	}
	if crawl.Find(u.String()) == nil {
		u = u.WithoutParams(crawl.Settings.Scope.DropParams)
	}
	return u, nil
}

// pathWithoutSlash reads blog/ as /blog/, unless its first part names a host.
func pathWithoutSlash(crawl *audit.Crawl, arg string) (weburl.URL, bool) {
	first, _, _ := strings.Cut(arg, "/")
	u, err := weburl.Parse(crawl.Home().Name + "/" + strings.TrimPrefix(arg, "./"))
	isHost := slices.ContainsFunc(crawl.Origins, func(o *audit.Origin) bool { return strings.HasSuffix(o.Name, "://"+strings.ToLower(first)) })
	if err != nil || isHost || first == "" {
		return u, false
	}
	return u, first == "." || !strings.ContainsAny(first, ".:") || crawl.Find(u.String()) != nil
}
