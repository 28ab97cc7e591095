package trapsite

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"
)

// Series returns those of the [Endless] sites that end page by page, with no parameter learnt.
func Series() []Site {
	return []Site{
		emptyCalendar(), timestamps(), priceRanges(), pastTheEnd("pages past the end of a list", "/blog"),
		pastTheEnd("pages past the ends of many lists", strings.Fields("/art /books /cars /dogs /eggs /film /golf /hats /ice /jazz")...),
		sessionFolder("a session as a folder", "", "/s/%s", []string{"/"}),
	}
}

// sessionFolder has five pages whose links start with a new session id each time.
func sessionFolder(name, param, folder string, real []string) Site {
	return Site{Name: name, Param: param, Real: real, serve: func(r *http.Request) page {
		_, own := path.Split(r.URL.Path)
		p := page{title: "Page " + own, text: "All about " + own + "." + renderTime()}
		for _, link := range fivePages {
			p.links = append(p.links, fmt.Sprintf(folder, token())+link)
		}
		return p
	}}
}

func timestamps() Site {
	const day = 24 * 60 * 60
	return Site{Name: "an empty calendar by timestamp", Rule: "/cal?ts=", Real: []string{"/"}, serve: func(r *http.Request) page {
		if r.URL.Path != "/cal" {
			return page{title: "Diary", links: []string{"/cal?ts=1798800000"}}
		}
		now := number(r, "ts")
		date := time.Unix(int64(now), 0).UTC().Format("Monday 02 January 2006")
		return page{title: date, text: date + " No events", links: []string{fmt.Sprint("/cal?ts=", now+day), fmt.Sprint("/cal?ts=", now-day)}}
	}}
}

func priceRanges() Site {
	const format = "/shop?min=%d&max=%d"
	items := []string{"/hat", "/cap"}
	return Site{Name: "ranges that step", Rule: "/shop?min=", Real: items, serve: func(r *http.Request) page {
		if r.URL.Path != "/shop" {
			return page{title: "Page " + r.URL.Path, text: "All about " + r.URL.Path, links: []string{fmt.Sprintf(format, 0, 100)}}
		}
		low, high := number(r, "min"), number(r, "max")
		return page{title: "Shop", text: fmt.Sprintf("From $%d to $%d", low, high),
			links: append([]string{fmt.Sprintf(format, low+10, high), fmt.Sprintf(format, low, high+10)}, items...)}
	}}
}

// pastTheEnd has lists of four pages, which link to a next page for ever.
func pastTheEnd(name string, lists ...string) Site {
	const pages = 4
	var firsts, real []string
	for _, list := range lists {
		firsts, real = append(firsts, list+"/page/1"), append(real, numbered(list+"/page/%d", pages)...)
	}
	return Site{Name: name, Real: real, serve: func(r *http.Request) page {
		folder, last := path.Split(r.URL.Path)
		var n int
		if _, err := fmt.Sscan(last, &n); err != nil {
			return page{title: "Home", links: firsts}
		}
		p := page{title: fmt.Sprint("Page ", n), text: fmt.Sprintf("Page %d, from post %d: none", n, 10*n), links: []string{fmt.Sprint(folder, n+1)}}
		if n <= pages {
			p.text = strings.Repeat("A post on "+spelled(n)+". ", 10)
		}
		return p
	}}
}
