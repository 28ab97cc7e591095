package trapsite

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Large returns sites with many URLs of one kind, all of which are real.
func Large() []Site {
	return []Site{
		chain("a catalogue", "/item?id=%d", 20_000, 100, func(n int) page { return page{title: fmt.Sprint("Item ", n), text: "In stock." + renderTime()} }),
		chain("a list", "/news?page=%d", 2000, 1, func(n int) page { return page{title: "News", text: fmt.Sprint("Page ", n)} }),
		chain("a catalogue with one title, that differs in a number", "/item?art=%d", 600, 2, func(n int) page {
			return page{title: "Item", text: fmt.Sprint("Part ", 7*n, renderTime())}
		}),
		chain("a gallery, that differs in its picture", "/view?photo=%d", 600, 2, func(n int) page {
			return page{title: "Photo", text: fmt.Sprintf(`<img src="/img.php?n=%d">`, n)}
		}),
		chain("a catalogue whose first items are sold", "/item?art=%d", 700, 700, func(n int) page {
			if n < 600 {
				return page{title: "Sold", text: "This item is sold."}
			}
			return page{title: fmt.Sprint("Item ", n), text: "In stock."}
		}),
		grid("books, chapters and verses", "/read?book=%d&chapter=%d&verse=%d", false),
		grid("a staging site, all noindex", "/index.php?cat=%d&shelf=%d&item=%d", true),
		manual(), places(), shortAndLongLists(), sections("/law?section=%d"), sections("/law/%d"), downloads("a hub of like pages, each with its own file", 600), downloads("a row of like pages, each with its own file", 1),
		chain("a row of records that differ in their number", "/item?id=%d", 2300, 1, func(n int) page { return page{title: "Item", text: fmt.Sprint("Item ", n)} }),
		chain("a tree of pages that differ in their number", "/view?n=%d", 4600, 2, func(n int) page { return page{title: "Item", text: fmt.Sprint("Item ", n)} }),
		chain("a long list", "/blog/page/%d", 2300, 1, func(n int) page { return page{title: "Blog", text: "A post on " + spelled(n)} }),
		chain("a list of figures, with an introduction", "/rates?page=%d", 700, 1, func(n int) page {
			if n == 1 {
				return page{title: "Rates", text: strings.Repeat("An introduction. ", 20)}
			}
			return page{title: "Rates", text: fmt.Sprint(101*n, 103*n, 107*n, 109*n, 113*n, 127*n)}
		}),
		chain("a diary by timestamp", "/day?ts=17%04d0000", 900, 1, func(n int) page { return page{title: "Diary", text: "A talk on " + spelled(n)} }),
		chain("records with random names", "/record/a1b2c3d4e%d/view", 600, 5, func(int) page { return page{title: "Record", text: "Sign in to see it."} }),
	}
}

// chain is n pages in a tree, of which each has that many children.
func chain(name, format string, n, children int, content func(n int) page) Site {
	all := numbered(format, n)
	return Site{Name: name, Real: all, serve: func(r *http.Request) page {
		var own int
		_, _ = fmt.Sscanf(r.RequestURI, format, &own) // 0 is the home page
		p := content(own)
		p.links = append(p.links, all[min(own*children, n):min((own+1)*children, n)]...)
		return p
	}}
}

// spelled is a word of its own for each number.
func spelled(n int) string {
	return strings.Map(func(digit rune) rune { return digit - '0' + 'k' }, fmt.Sprint(n))
}

func downloads(name string, children int) Site {
	const documents = 600
	site := chain(name, "/v?doc=%d", documents, children, func(n int) page {
		return page{title: "Download", text: "Here is your file.", links: []string{fmt.Sprint("/files/", n)}}
	})
	site.Real = slices.Concat(site.Real, numbered("/files/%d", documents))
	return site
}

// sections is a hierarchy of numbers that are joined by dashes, such as ?section=1-3-2.
func sections(first string) Site {
	const children = 8
	all := numbered(first, children)
	for i := range children + children*children {
		all = append(all, numbered(all[i]+"-%d", children)...)
	}
	return Site{Name: "sections joined by dashes, from " + all[0], Real: all, serve: func(r *http.Request) page {
		p := page{title: "Law", text: "Text of section" + r.RequestURI, links: numbered(first, children)}
		if r.RequestURI != "/" && strings.Count(r.RequestURI, "-") < 2 {
			p.links = numbered(r.RequestURI+"-%d", children)
		}
		return p
	}}
}

// grid has three numbers in each URL, and links that change any one of them.
func grid(name, format string, noindex bool) Site {
	const side = 10
	var all []string
	for n := range side * side * side {
		all = append(all, fmt.Sprintf(format, n/side/side, n/side%side, n%side))
	}
	return Site{Name: name, Real: all, serve: func(r *http.Request) page {
		var a, b, c int
		_, _ = fmt.Sscanf(r.RequestURI, format, &a, &b, &c) // the home page links as the first does
		return page{title: fmt.Sprint("Text ", a, b, c), text: "A text.", noindex: noindex, links: []string{
			all[0], fmt.Sprintf(format, (a+1)%side, b, c), fmt.Sprintf(format, a, (b+1)%side, c), fmt.Sprintf(format, a, b, (c+1)%side),
		}}
	}}
}

// manual has a language, a version and a topic in the path, each of which may be left out.
func manual() Site {
	parts := [][]string{{"", "/fr", "/de", "/pt-br"}, append(numbered("/v%d.0", 5), ""), append(numbered("/topic-%d", 40), "")}
	var all []string
	for _, language := range parts[0] {
		for _, version := range parts[1] {
			for _, topic := range parts[2] {
				all = append(all, language+version+topic+"/")
			}
		}
	}
	return Site{Name: "a manual in several languages and versions", Real: all, serve: func(r *http.Request) page {
		own := make([]string, len(parts))
		for i, options := range parts {
			for segment := range strings.SplitSeq(r.URL.Path, "/") {
				if slices.Contains(options, "/"+segment) {
					own[i] = "/" + segment
				}
			}
		}
		p := page{title: "Manual " + own[2], text: "A text."}
		for i, options := range parts {
			for _, option := range options {
				p.links = append(p.links, strings.Join(slices.Concat(own[:i], []string{option}, own[i+1:]), "")+"/")
			}
		}
		return p
	}}
}

// places is a hierarchy that is written as a list, such as ?in=r1,t2,s3.
func places() Site {
	const format = "/map?in=r%d"
	all := numbered(format, 8)
	for _, level := range []string{",t%d", ",s%d"} {
		for _, parent := range all[len(all)/9:] {
			all = append(all, numbered(parent+level, 8)...)
		}
	}
	return Site{Name: "a hierarchy in one parameter", Real: all, serve: func(r *http.Request) page {
		p := page{title: "Map", text: "About " + r.URL.RawQuery, links: numbered(format, 8)}
		if level := strings.Count(r.RequestURI, ","); r.URL.RawQuery != "" && level < 2 {
			p.links = numbered(r.RequestURI+[]string{",t%d", ",s%d"}[level], 8)
		}
		return p
	}}
}

// shortAndLongLists has six lists whose pages past the first are all empty, and
// then a long one. They page by a name that means nothing to us.
func shortAndLongLists() Site {
	const pages = 40
	return Site{Name: "empty pages of some lists, and full ones of another", Real: numbered("/long?seite=%d", pages), serve: func(r *http.Request) page {
		n := number(r, "seite")
		p := page{title: "List", text: "Nothing here.", links: []string{fmt.Sprint(r.URL.Path, "?seite=", min(n+1, pages))}}
		switch {
		case r.URL.Path == "/":
			p.links = append(numbered("/short%d", 6), "/hall1")
		case r.URL.Path == "/long":
			p.text = fmt.Sprint("Entries from ", 10*n)
		case strings.HasPrefix(r.URL.Path, "/hall"): // a long way to the long list
			_, _ = fmt.Sscanf(r.URL.Path, "/hall%d", &n)
			if p.links = []string{fmt.Sprint("/hall", n+1)}; n == pages {
				p.links = []string{"/long"}
			}
		}
		return p
	}}
}
