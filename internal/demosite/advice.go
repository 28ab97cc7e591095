package demosite

import (
	"fmt"
	"strings"
)

// plantContent spoils what pages say about themselves.
func (s *Site) plantContent() {
	s.pages["/about"].description = ""
	s.pages["/coffee/peru-cajamarca"].description = s.pages["/coffee/brazil-cerrado"].description
	s.pages["/coffee/rwanda-huye"].description = "Coffee."
	s.pages["/blog/why-light-roast"].title = "Why we roast lighter than almost anybody else on this stretch of the coast"
	s.pages["/blog/our-new-roaster"].heading = "After eleven years, two moves and one small fire, we have said goodbye to our first roaster, and this is the story of the one that took its place"
	s.pages["/coffee/sumatra-gayo"].heading = "Harbour Blend"
	s.pages["/guides/grind-sizes"].body += "<h1>A chart</h1>"
	s.pages["/gear/hand-grinder"].body += `<img src="/static/img/hand-grinder.jpg">`

	s.link("/about", "/press", "Press")
	s.answers["/press"] = file("text/html", "<title>Press cuttings</title><p>What the papers said of us in our first year.</p>")
	s.listed = append(s.listed, "/press")

	s.pages["/guides/storing-beans"].body += `<img src="/account/uploads/tin.jpg" alt="An airtight tin">`

	s.pages["/gear/pour-over-kettle"].head = jsonLD(`"@type": "Product", "name": "Pour Over Kettle", "offers": {"@type": "Offer", "priceCurrency": "GBP"}`)
	s.pages["/blog/harvest-notes"].head = jsonLD(`"@type": "Article", "headline": "Notes on the "best" harvest yet"`)

	for _, town := range []string{"Falmouth", "Penzance"} {
		path := "/delivery-to-" + strings.ToLower(town)
		s.add(path, "Coffee delivered to "+town, "<p>We deliver to "+town+". "+deliveryText+"</p>")
		s.link("/shipping", path, town)
	}
}

const deliveryText = `Our van leaves the harbour at seven on Tuesdays and Fridays, with beans that were roasted the day before.
Order by noon on Monday or Thursday, and tell us where to leave the parcel if you are out. We take back empty tins and bags,
and give ten per cent off the next order for every five. Cafés and offices can have a standing order, which we grind to suit
their machines. If the road is closed or the weather keeps us in, we send a message and post the parcel at our own cost.`

func (s *Site) plantLinks() {
	s.link("/guides/pour-over", "/guides/grind-sizes#medium-fine", "How fine to grind")
	s.link("/blog/our-new-roaster", "http://localhost:3000/blog/roaster-photos", "Photos")
	s.pages["/gear/"].body += `<span onclick="location.href='/gear/spare-parts'">Spare parts</span>`
	s.pages["/about"].body += `<a href="/jobs" rel="nofollow">Work with us</a>`

	s.link("/coffee/", "/coffee/?page=2", "More coffee")
	s.pages["/coffee/?page=2"] = &page{title: "Coffee, page 2", body: "<p>Small lots, while they last.</p>", canonical: "/coffee/"}

	for i, path := range s.listed {
		if strings.HasPrefix(path, "/coffee/") && s.pages[path] != nil && path != "/coffee/" && !strings.Contains(path, "?") {
			wish := fmt.Sprintf("/wishlist?add=%d", i)
			s.link(path, wish, "Save for later")
			s.pages[wish] = &page{title: "Wish list", head: noindex, body: "<p>Sign in to save " + s.pages[path].title + ".</p>"}
		}
	}
}

// plantAddresses leaves one page from a move to https that was never finished.
func (s *Site) plantAddresses() {
	s.add("/tasting-box", "Tasting box", `<p>Four small bags.</p><script src="{cdn}/reviews.js"></script>`).canonical = ""
	s.link("/", "/tasting-box", "Tasting box")
	s.link("/coffee/", "{https}/tasting-box", "Tasting box")
	s.pages["/tasting-box"].head = `<base href="{site}/">` // so that its links lead back to http
}
