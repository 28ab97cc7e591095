package fetch

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"
)

func newJar(held []*http.Cookie) *cookiejar.Jar {
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // never fails
	for _, given := range held {
		cookie := *given
		host, withSubdomains := strings.CutPrefix(cookie.Domain, ".")
		if cookie.Domain = ""; withSubdomains {
			cookie.Domain = host
		}
		jar.SetCookies(&url.URL{Scheme: "https", Host: host}, []*http.Cookie{&cookie})
	}
	return jar
}

// addCookies sends values as they are, as a browser does. Request.AddCookie
// would drop the quotes inside one, and put others around one with a comma.
func addCookies(header http.Header, cookies []*http.Cookie) {
	if len(cookies) == 0 {
		return
	}
	pairs := append([]string(nil), header["Cookie"]...)
	for _, c := range cookies {
		value := c.Value
		if c.Quoted {
			value = `"` + value + `"`
		}
		pairs = append(pairs, strings.TrimPrefix(c.Name+"="+value, "="))
	}
	header.Set("Cookie", strings.Join(pairs, "; "))
}
