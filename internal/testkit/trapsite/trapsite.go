// Package trapsite has sites on both sides of each rule about traps: those that
// make up URLs without end, and large ones that only look as if they did.
package trapsite

import (
	"crypto/sha256"
	"fmt"
	"html"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
)

// Site is served from any origin, and starts at "/".
type Site struct {
	Name string
	// Param is one of the parameters that make the trap, if it is one that a crawl learns.
	Param string
	// Rule is the pattern for robots.txt that closes one of the [Series], if a safe one does.
	Rule string
	// Real are paths and queries that a crawl must fetch.
	Real []string

	serve func(r *http.Request) page
}

type page struct {
	title, text string
	noindex     bool
	links       []string
}

// Handler serves the site.
func (s Site) Handler() http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p := s.serve(r)
		var body strings.Builder
		fmt.Fprintf(&body, "<!doctype html><title>%s</title>", p.title)
		if p.noindex {
			body.WriteString(`<meta name="robots" content="noindex">`)
		}
		fmt.Fprintf(&body, "<p>%s</p>", p.text)
		for _, href := range p.links {
			fmt.Fprintf(&body, "<a href=\"%s\">link</a>\n", html.EscapeString(href))
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, body.String())
	}
}

var serial atomic.Int64

func token() string { return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, serial.Add(1)))) }

func renderTime() string {
	return fmt.Sprintf(" Rendered in %d.%02d ms.", serial.Add(1), serial.Load()%97)
}

// numbered fills a format with each number from 1 to n.
func numbered(format string, n int) (all []string) {
	for i := 1; i <= n; i++ {
		all = append(all, fmt.Sprintf(format, i))
	}
	return all
}

func number(r *http.Request, name string) int {
	n, _ := strconv.Atoi(r.URL.Query().Get(name))
	return n
}
