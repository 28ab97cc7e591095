package trapsite

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Endless returns sites that a crawl would not finish without learning.
func Endless() []Site {
	counter := func() string { return fmt.Sprint(serial.Add(1)) }
	quote := func() string { return " Quote number " + counter() }
	return append(Series(), []Site{
		Sessions("PHPSESSID", false), Sessions("PHPSESSID", true), Sessions("visit", true),
		linksWith("a session in the path", "jsessionid", func() string { return ";jsessionid=" + token() }, renderTime),
		linksWith("a session that counts", "s", func() string { return "?s=" + counter() }, renderTime),
		linksWith("a session beside a text that rotates", "v", func() string { return "?v=" + token() }, quote),
		linksWith("a session of two parameters", "CFTOKEN", func() string { return "?CFID=" + counter() + "&CFTOKEN=" + token() }, renderTime),
		linksWith("a session with a random name", "sess_*", func() string { return "?sess_" + token()[:12] + "=1" }, renderTime),
		Checkboxes(),
		filters("checkboxes in the order clicked", "f1", numbered("f%d=on", 30), func(on []string) string { return "/shop?" + strings.Join(on, "&") }),
		filters("one parameter, repeated", "tag", numbered("tag=t%d", 30), func(on []string) string { return "/shop?" + joinSorted(on, "&") }),
		filters("a list in one parameter", "tags", numbered("t%d", 30), func(on []string) string { return "/shop?tags=" + joinSorted(on, ",") }),
		filters("filters in the path", "/tag-1", numbered("tag-%d", 30), func(on []string) string { return "/shop/" + joinSorted(on, "/") }),
		filters("filters joined by dashes", "tags", numbered("t%d", 30), func(on []string) string { return "/shop?tags=" + joinSorted(on, "-") }),
		filters("filters joined by dots, in the order clicked", "tags", numbered("t%d", 30), func(on []string) string { return "/shop?tags=" + strings.Join(on, ".") }),
		filters("filters joined by dashes in the path", "/t1", numbered("t%d", 30), func(on []string) string { return "/shop/" + joinSorted(on, "-") }),
		sessionFolder("ASP.NET's session in the path", "(S(*))", "/(S(%s))", fivePages),
		toggles(), sortedLists(), ReturnAddresses(),
	}...)
}

var fivePages = []string{"/", "/about", "/team", "/prices", "/contact"}

// Sessions has five pages whose links carry a new session id each time.
func Sessions(param string, timed bool) Site {
	name, footer := "a session in "+param, func() string { return "" }
	if timed {
		name, footer = name+", and a render time", renderTime
	}
	return linksWith(name, param, func() string { return "?" + param + "=" + token() }, footer)
}

func linksWith(name, param string, suffix, footer func() string) Site {
	return Site{Name: name, Param: param, Real: fivePages, serve: func(r *http.Request) page {
		path, _, _ := strings.Cut(r.URL.Path, ";")
		p, session := page{title: "Page " + path, text: "All about " + strings.Trim(path, "/") + "." + footer()}, suffix()
		for _, link := range fivePages {
			p.links = append(p.links, link+session)
		}
		return p
	}}
}

func joinSorted(parts []string, separator string) string {
	return strings.Join(slices.Sorted(slices.Values(parts)), separator)
}

// Checkboxes is a shop with 30 filters that combine.
func Checkboxes() Site {
	return filters("checkboxes", "f1", numbered("f%d=on", 30), func(on []string) string { return "/shop?" + joinSorted(on, "&") })
}

// filters shows other products, and another title, for each combination.
func filters(name, param string, boxes []string, address func(on []string) string) Site {
	products := numbered("/product/%d", 100)
	real := slices.Concat(products, []string{address(boxes[:1]), address(boxes[29:])})
	return Site{Name: name, Param: param, Real: real, serve: func(r *http.Request) page {
		if !strings.HasPrefix(r.URL.Path, "/shop") {
			return page{title: "Page " + r.URL.Path, text: "All about " + r.URL.Path, links: []string{"/", "/shop"}}
		}
		on := strings.FieldsFunc(r.RequestURI[len("/shop"):], func(r rune) bool { return strings.ContainsRune("?&,/", r) })
		if boxes[0] == "t1" { // all in one value
			on = strings.FieldsFunc(strings.TrimPrefix(strings.Join(on, ","), "tags="), func(r rune) bool { return strings.ContainsRune(",-.", r) })
		}
		p, first := page{title: "Shop: " + strings.Join(on, ", "), text: "Results for " + strings.Join(on, " and ") + renderTime()}, 0
		for i, box := range boxes {
			if slices.Contains(on, box) {
				first += 7 * i
			} else {
				p.links = append(p.links, address(append(slices.Clone(on), box)))
			}
		}
		for i := range 20 {
			p.links = append(p.links, products[(first+i)%len(products)])
		}
		return p
	}}
}

// sortedLists spells out sort, order, view and size in every link, those to later pages too.
func sortedLists() Site {
	const pages = 60
	options := url.Values{"sort": {"name", "price", "date", "rating"}, "order": {"asc", "desc"}, "view": {"grid", "list", "table"}, "size": {"s", "m", "l"}}
	return Site{Name: "sort, order and view in every link", Param: "sort", Real: numbered("/product/%d", pages), serve: func(r *http.Request) page {
		if r.URL.Path != "/list" {
			return page{title: "Page " + r.URL.Path, text: "All about " + r.URL.Path, links: []string{"/list?order=asc&page=1&size=s&sort=name&view=grid"}}
		}
		n := number(r, "page")
		p := page{title: "Products", text: "Products by " + r.URL.RawQuery, links: []string{fmt.Sprint("/product/", n)}}
		link := func(name, value string) {
			query := r.URL.Query()
			query.Set(name, value)
			p.links = append(p.links, "/list?"+query.Encode())
		}
		link("page", fmt.Sprint(min(n+1, pages)))
		for _, name := range slices.Sorted(maps.Keys(options)) {
			for _, value := range options[name] {
				link(name, value)
			}
		}
		return p
	}}
}

// ReturnAddresses has 500 pages that link to /login and /register with their own address, as those two do.
func ReturnAddresses() Site {
	articles := numbered("/article/%d", 500)
	return Site{Name: "return addresses", Param: "returnurl", Real: append(articles, "/login", "/register"), serve: func(r *http.Request) page {
		back := "?returnurl=" + url.QueryEscape(r.RequestURI)
		p := page{title: "Page " + r.URL.Path, text: "All about " + r.URL.Path[1:], links: []string{"/login" + back, "/register" + back}}
		if r.URL.Path == "/" {
			p.links = append(p.links, articles...)
		}
		return p
	}}
}

// calendar has a page for each day, with links to the days beside it.
func calendar(name string, real []string, entry func(day time.Time) string) Site {
	const layout = "/day/2006-01-02"
	return Site{Name: name, Real: real, serve: func(r *http.Request) page {
		day, err := time.Parse(layout, r.URL.Path)
		if err != nil {
			return page{title: "Diary", links: []string{"/day/2000-01-01"}}
		}
		date := day.Format("Monday, January 2, 2006")
		return page{title: date, text: date + " " + entry(day), links: []string{day.AddDate(0, 0, -1).Format(layout), day.AddDate(0, 0, 1).Format(layout)}}
	}}
}

// toggles has 30 filters that each link switches on or off, and that change nothing.
func toggles() Site {
	return Site{Name: "filters that change nothing", Param: "filter[a]", Real: []string{"/"}, serve: func(r *http.Request) page {
		p := page{title: "Shop", text: "All products."}
		for _, letter := range "abcdefghijklmnopqrstuvwxyzABCD" {
			query, name := r.URL.Query(), "filter["+string(letter)+"]"
			if query.Has(name) {
				query.Del(name)
			} else {
				query.Set(name, "yes")
			}
			p.links = append(p.links, strings.TrimSuffix("/?"+query.Encode(), "?"))
		}
		return p
	}}
}

func emptyCalendar() Site {
	return calendar("a calendar with an entry each month for two years", []string{"/day/1998-01-01"}, func(day time.Time) string {
		if day.Day() == 1 && 1998 <= day.Year() && day.Year() < 2000 {
			return fmt.Sprint("The board has its meeting no.", day.Year()*12+int(day.Month()))
		}
		return "Nothing is planned."
	})
}
