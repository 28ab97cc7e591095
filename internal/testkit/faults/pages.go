package faults

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const (
	children      = 10
	privatePrefix = "/private/"
	privatePaths  = 3
	pagePrefix    = "/page/"
)

// PagePath returns the path of page n. Paths sort in another order than pages
// are found in, as a real site's do, which is the hard case for an index.
func PagePath(n int) string {
	if n == 0 {
		return "/"
	}
	return fmt.Sprintf("%s%08x-%d", pagePrefix, uint32(n)*2654435761, n)
}

func (h *Host) pageAt(target string) (int, bool) {
	_, digits, _ := strings.Cut(target, "-")
	n, _ := strconv.Atoi(digits)
	return n, n < h.Pages && target == PagePath(n)
}

func (h *Host) parent(n int) int {
	if 0 < h.Width && h.Width <= n {
		return n - h.Width
	}
	return (n - 1) / children
}

func pageTitle(n int) string { return "Page " + strconv.Itoa(n) }

func (h *Host) writePage(w http.ResponseWriter, n int) {
	page := fmt.Appendf(nil, "<!doctype html><title>%s</title><h1>%[1]s</h1>", pageTitle(n))
	link := func(path string) { page = append(append(append(page, `<a href="`...), path...), `">more</a>`...) }
	for child := n*children + 1; child <= n*children+children && child < h.Pages && h.parent(child) == n; child++ {
		link(PagePath(child))
	}
	if h.Width > 0 && n+h.Width < h.Pages {
		link(PagePath(n + h.Width))
	}
	for item := range min(h.Menu, h.Pages) {
		link(PagePath(item))
	}
	link(PagePath(h.parent(n)))
	link(PagePath(int(uint32(n) * 2654435761 % uint32(n+1))))
	link(privatePrefix + strconv.Itoa(n%privatePaths))
	if n == 0 {
		for _, fault := range h.Faults {
			link(fault.Path)
		}
	}
	_, _ = w.Write(page)
}

func (h *Host) writeRobots(w http.ResponseWriter, answer *Robots) {
	w.Header().Set("Content-Type", "text/plain")
	if answer.MaxAge > 0 {
		w.Header().Set("Cache-Control", fmt.Sprintf("max-age=%.0f", answer.MaxAge.Seconds()))
	}
	if answer.Location != "" {
		w.Header().Set("Location", answer.Location)
		w.WriteHeader(http.StatusMovedPermanently)
		return
	}
	w.WriteHeader(cmp.Or(answer.Status, http.StatusOK))
	fmt.Fprintf(w, "User-agent: *\nDisallow: %s\n", privatePrefix)
	for _, prefix := range answer.Disallow {
		fmt.Fprintf(w, "Disallow: %s\n", prefix)
	}
	if h.Delay > 0 {
		fmt.Fprintf(w, "Crawl-delay: %g\n", h.Delay.Seconds())
	}
}

// allows is the site's own reading of its answer, so that the checks do not
// rest on the parser that they test. No answer, and a failure, allow nothing.
func (r *Robots) allows(target string) bool {
	under := func(prefix string) bool { return strings.HasPrefix(target, prefix) }
	return r != nil && r.Status == 0 && !under(privatePrefix) && !slices.ContainsFunc(r.Disallow, under)
}
