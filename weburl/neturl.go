package weburl

import (
	"net/url"
	"strings"
)

// NetURL returns the value for an http.Request's URL field with which net/http
// sends exactly u.Target(). Parsing u.String() with net/url does not: it
// refuses /50%-off, and sends /x%2Fy|z as /x/y%7Cz, another resource.
//
// For such paths the result has Opaque set, and its String method is of no
// use: call [FromNetURL]. A plain http request that goes through an HTTP proxy
// needs [URL.ProxyNetURL].
func (u URL) NetURL() *url.URL {
	out := &url.URL{
		Scheme:     u.Scheme(),
		Host:       u.Host(),
		Path:       unescape(u.Path()),
		RawPath:    u.Path(),
		RawQuery:   u.Query(),
		ForceQuery: u.text[u.pathEnd:] == "?",
	}
	if out.EscapedPath() != u.Path() {
		out.Opaque = u.Path()
		if strings.HasPrefix(out.Opaque, "//") {
			// net/http would take the first segment for a host, so name the real one.
			out.Opaque = "//" + out.Host + out.Opaque
		}
	}
	return out
}

// ProxyNetURL is NetURL for a plain http request to an HTTP proxy, whose
// request line must name the origin. net/http leaves that out when Opaque is set.
func (u URL) ProxyNetURL() *url.URL {
	out := u.NetURL()
	if out.Opaque != "" {
		out.Opaque = "//" + out.Host + u.Path()
	}
	return out
}

// FromNetURL prepares the URL that net/http would request for u.
func FromNetURL(u *url.URL) (URL, error) {
	if err := checkScheme(u.Scheme); err != nil {
		return URL{}, err
	}
	origin := u.Scheme + "://" + u.Host
	target := strings.TrimPrefix(u.RequestURI(), origin)
	if u.Host == "" || !strings.HasPrefix(target, "/") {
		return URL{}, ErrRelative
	}
	return Parse(origin + target)
}

// unescape decodes s, or leaves it alone if it has a stray percent sign.
func unescape(s string) string {
	if decoded, err := url.PathUnescape(s); err == nil {
		return decoded
	}
	return s
}
