package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/weburl"
)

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
