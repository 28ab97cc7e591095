// Package demosite is a small coffee shop to crawl. [Sound] has nothing wrong
// with it, and [Faulty] is the same shop with every kind of finding planted.
package demosite

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

// Site is a shop and its content network, which is another origin.
type Site struct {
	robots    string
	pages     map[string]*page // by path and query
	answers   map[string]answer
	listed    []string // in the sitemap
	sitemaps  []string // in the index
	cdnRobots int      // the status of the content network's robots.txt
	endless   string   // a path beneath which every path gives that page
}

// page is one page of the shop, inside its layout. In any text, {site}, its twin {https} and {cdn} stand for the origins.
type page struct {
	title, heading string
	description    string
	head, body     string
	canonical      string // a path
	header         []string
}

// answer is a response that is not in the shop's layout.
type answer struct {
	status int
	body   string
	header []string // each "Name: value"
}

func redirect(status int, to string) answer {
	return answer{status: status, header: []string{"Location: " + to}}
}

func file(contentType, body string) answer {
	return answer{http.StatusOK, body, []string{"Content-Type: " + contentType}}
}

// Server is a site that is being served.
type Server struct {
	// URL and CDN are origins, with no final slash.
	URL, CDN string
	// Authority is the certificate, in PEM, to trust for the shop's https twin.
	Authority []byte
	servers   []*http.Server
}

// Serve serves the site on two free loopback ports, until Close.
func (s *Site) Serve() (*Server, error) {
	config, authority, err := newCertificate()
	if err != nil {
		return nil, fmt.Errorf("cannot make a certificate for the built-in site: %w", err)
	}
	server := &Server{Authority: authority}
	var listeners []net.Listener
	for _, origin := range []*string{&server.URL, &server.CDN} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			for _, earlier := range listeners {
				earlier.Close()
			}
			return nil, fmt.Errorf("cannot serve the built-in site: %w", err)
		}
		*origin, listeners = "http://"+listener.Addr().String(), append(listeners, twinListener{listener, config})
	}
	origins := strings.NewReplacer("{site}", server.URL, "{https}", strings.Replace(server.URL, "http", "https", 1), "{cdn}", server.CDN)
	for i, respond := range []func(target string) answer{s.shop, s.cdn} {
		handler := func(w http.ResponseWriter, r *http.Request) { respond(r.RequestURI).send(w, origins) }
		running := &http.Server{Handler: http.HandlerFunc(handler), ReadHeaderTimeout: time.Minute}
		server.servers = append(server.servers, running)
		go running.Serve(listeners[i]) //nolint:errcheck // it ends with Close
	}
	return server, nil
}

// Close stops serving.
func (s *Server) Close() {
	for _, running := range s.servers {
		running.Close()
	}
}

func (a answer) send(w http.ResponseWriter, origins *strings.Replacer) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	for _, line := range a.header {
		name, value, _ := strings.Cut(line, ": ")
		w.Header().Set(name, origins.Replace(value))
	}
	w.WriteHeader(a.status)
	_, _ = io.WriteString(w, origins.Replace(a.body))
}

func (s *Site) shop(target string) answer {
	if s.endless != "" && strings.HasPrefix(target, s.endless) {
		target = s.endless
	}
	if fixed, found := s.answers[target]; found {
		return fixed
	}
	if p := s.pages[target]; p != nil {
		return answer{http.StatusOK, p.html(), p.header}
	}
	switch target {
	case "/robots.txt":
		return file("text/plain", s.robots)
	case "/sitemap.xml":
		return sitemap("sitemapindex", "sitemap", s.sitemaps)
	case "/sitemap-pages.xml":
		return sitemap("urlset", "url", s.listed)
	}
	return answer{status: http.StatusNotFound, body: notFound().html()}
}

func (s *Site) cdn(target string) answer {
	if target == "/robots.txt" {
		return answer{status: s.cdnRobots}
	}
	return file("text/css", "body { font-family: serif }")
}

func sitemap(root, entry string, paths []string) answer {
	var b strings.Builder
	fmt.Fprintf(&b, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<%s xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n", root)
	for _, path := range paths {
		fmt.Fprintf(&b, "<%s><loc>{site}%s</loc></%[1]s>\n", entry, path)
	}
	return file("application/xml", b.String()+"</"+root+">\n")
}

func notFound() *page {
	return &page{title: "Page not found", body: "<p>Try the shop.</p>"}
}

func (p *page) html() string {
	head := p.head
	if p.canonical != "" {
		head += `<link rel="canonical" href="{site}` + p.canonical + `">`
	}
	if p.description != "" {
		head += `<meta name="description" content="` + p.description + `">`
	}
	if p.title != "" {
		head += "<title>" + p.title + " | Tidewater Coffee</title>"
	}
	return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">` + head + `
<link rel="stylesheet" href="/static/shop.css"><script src="/static/shop.js" defer></script></head>
<body><nav><a href="/">Tidewater Coffee</a> <a href="/coffee/">Coffee</a> <a href="/gear/">Gear</a> <a href="/guides/">Guides</a>
<a href="/blog/">Blog</a> <a href="/cart">Cart</a></nav>
<main><h1>` + cmp.Or(p.heading, p.title) + `</h1>
` + p.body + `</main>
<footer><a href="/about">About</a> <a href="/shipping">Shipping</a> <a href="/returns">Returns</a> <a href="/account/login" rel="nofollow">Sign in</a></footer>
</body></html>
`
}
