package logs

import (
	"net/netip"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/accesslog"
	"github.com/crawlvet/crawlvet/weburl"
)

// unknownOrigin stands in for the site of a log that names none.
const unknownOrigin = "https://site.invalid"

// Shown returns a hit's URL, or only its path if the site is not known.
func Shown(u weburl.URL) string {
	if u.Origin() == unknownOrigin {
		return u.Target()
	}
	return u.String()
}

type site struct {
	root    weburl.URL
	isOther bool // than Config.Base
}

type siteKey struct {
	scheme, host  string
	hostIsServers bool
}

// sites gives each line its site.
type sites struct {
	base     weburl.URL
	fallback *site
	known    map[siteKey]*site
}

const rememberedSites = 10_000

func newSites(base weburl.URL) sites {
	root := base
	if base.IsZero() {
		root, _ = weburl.Parse(unknownOrigin) // cannot fail
	}
	return sites{base, &site{root: root}, map[siteKey]*site{}}
}

func (s *sites) of(e *accesslog.Entry) *site {
	const longestHost = 300
	if e.Host == "" || len(e.Host)+len(e.Scheme) > longestHost {
		return s.fallback
	}
	found := s.known[siteKey{e.Scheme, e.Host, e.HostIsServers}]
	if found != nil {
		return found
	}
	if len(s.known) == rememberedSites {
		clear(s.known)
	}
	found = s.find(e)
	s.known[siteKey{strings.Clone(e.Scheme), strings.Clone(e.Host), e.HostIsServers}] = found
	return found
}

func (s *sites) find(e *accesslog.Entry) *site {
	root, err := weburl.Parse(e.Origin(s.base.Scheme()))
	switch {
	case err != nil:
		return s.fallback
	case s.base.IsZero():
		return &site{root: root}
	case isMachineName(root.Hostname()):
		return s.fallback
	case bareName(root) != bareName(s.base):
		return &site{root: root, isOther: true}
	case e.HostIsServers: // whose port and scheme may be those behind a proxy
		return s.fallback
	}
	return &site{root: root}
}

func bareName(u weburl.URL) string { return strings.TrimPrefix(u.Hostname(), "www.") }

// isMachineName is true of what names the server that holds a site, and not the site.
func isMachineName(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || !strings.Contains(host, ".") || strings.HasSuffix(host, ".amazonaws.com") || strings.HasSuffix(host, ".cloudfront.net") ||
		strings.HasSuffix(host, ".internal") || strings.HasSuffix(host, ".local")
}
