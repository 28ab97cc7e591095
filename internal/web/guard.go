package web

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/crawlvet/crawlvet/internal/wire"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
	"img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Listen binds a loopback address, and refuses any other: the secret would cross
// the network in the clear, and the Tester fetches for whoever reaches it.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%q is not HOST:PORT, such as 127.0.0.1:8080", address)
	case host == "" || strings.EqualFold(host, "localhost"):
		host = "127.0.0.1"
	case !isLoopback(host):
		return nil, fmt.Errorf("%s is not a loopback address, and the page is not safe on any other. To reach it from another machine, forward the port with ssh -L", host)
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port))
}

func isLoopback(host string) bool {
	return wire.IsLoopbackLiteral(host) || strings.EqualFold(host, "localhost")
}

// guard keeps other sites' pages from using the server through the user's browser.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer") // the page's first address holds the secret
		h.Set("Cache-Control", "no-store")

		origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
		switch {
		// Any port will do, since a tunnel changes it. A name that was rebound to loopback will not.
		case !isLoopback((&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "crawlvet answers only to localhost and loopback addresses.", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host,
			r.URL.Path != "/" && site != "" && site != "same-origin" && site != "none":
			http.Error(w, "crawlvet answers only its own page.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
