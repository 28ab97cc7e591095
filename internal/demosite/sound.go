package demosite

import (
	"fmt"
	"net/http"
	"strings"
)

// Sound returns the shop with nothing wrong. It has what good sites have and
// careless checkers report: blocked cart links, a redirect, a noindex page, a
// canonicalised copy and translations.
func Sound() *Site {
	s := &Site{
		robots: `User-agent: *
Disallow: /cart$
Disallow: /account/
Disallow: /search?

User-agent: GPTBot
User-agent: CCBot
Disallow: /

Sitemap: {site}/sitemap.xml
`,
		pages: map[string]*page{},
		answers: map[string]answer{
			"/static/shop.css": file("text/css", "body { margin: 2rem }"),
			"/static/shop.js":  file("text/javascript", "console.log('open')"),
			"/delivery":        redirect(http.StatusMovedPermanently, "/shipping"),
		},
		sitemaps:  []string{"/sitemap-pages.xml"},
		cdnRobots: http.StatusNotFound,
	}
	s.add("/", "Fresh coffee, roasted by the harbour", `<p>We roast on Mondays and ship on Tuesdays. See <a href="/delivery">how we deliver</a>.</p>`).
		head = `<link rel="stylesheet" href="{cdn}/fonts.css">`
	s.add("/about", "About us", "<p>A small roastery in an old net loft.</p>")
	s.add("/returns", "Returns", "<p>Send unopened bags back within thirty days.</p>")
	s.addShipping()
	s.addSection("/coffee/", "Coffee", "Ethiopia Guji", "Kenya Nyeri", "Colombia Huila", "Brazil Cerrado", "Guatemala Antigua", "Rwanda Huye",
		"Peru Cajamarca", "Sumatra Gayo", "Costa Rica Tarrazu", "Honduras Marcala", "Harbour Blend", "Night Watch Decaf")
	s.addSection("/gear/", "Gear", "Hand Grinder", "Pour Over Kettle", "Glass Dripper", "Paper Filters", "French Press", "Brew Scale", "Travel Mug")
	s.addSection("/guides/", "Guides", "Pour Over", "Cold Brew", "Espresso At Home", "Storing Beans", "Grind Sizes", "Water For Coffee")
	s.addSection("/blog/", "Blog", "Harvest Notes", "Our New Roaster", "Cupping Night", "Why Light Roast", "Winter Menu")

	s.pages["/gear/travel-mug"].head = jsonLD(`"@type": "Product", "name": "Travel Mug", "image": "{site}/static/img/travel-mug.jpg",
"offers": {"@type": "Offer", "price": "18.00", "priceCurrency": "GBP"}`)

	s.link("/coffee/", "/coffee/?sort=price", "Sort by price")
	s.pages["/coffee/?sort=price"] = s.pages["/coffee/"]
	s.link("/coffee/", "/search?q=decaf", "Find decaf")
	s.link("/about", "/newsletter", "Newsletter")
	s.pages["/newsletter"] = &page{title: "Newsletter", head: noindex, body: "<p>One letter a month.</p>"}
	return s
}

const noindex = `<meta name="robots" content="noindex">`

// add makes a page that is its own canonical and is in the sitemap.
func (s *Site) add(path, title, body string) *page {
	description := title + ", from a small roastery by the harbour."
	s.pages[path], s.listed = &page{title: title, description: description, body: body, canonical: path}, append(s.listed, path)
	return s.pages[path]
}

func (s *Site) link(from, href, text string) {
	s.pages[from].body += fmt.Sprintf("<p><a href=%q>%s</a></p>\n", href, text)
}

func (s *Site) addSection(path, title string, names ...string) {
	s.add(path, title, "")
	for _, name := range names {
		slug := strings.ToLower(strings.ReplaceAll(name, " ", "-"))
		s.add(path+slug, name, fmt.Sprintf(`<p>All that we know about %s.</p><img src="/static/img/%s.jpg" alt=%[1]q>`, name, slug))
		s.answers["/static/img/"+slug+".jpg"] = file("image/jpeg", name)
		s.link(path, path+slug, name)
	}
}

func (s *Site) addShipping() {
	versions := hreflang("en", "/shipping") + hreflang("de", "/de/versand") + hreflang("x-default", "/shipping")
	s.add("/shipping", "Shipping", `<p>Orders arrive in two days. <a href="/de/versand">Deutsch</a></p>`).head = versions
	s.add("/de/versand", "Versand", "<p>Bestellungen kommen in vier Tagen an.</p>").head = versions
}

func jsonLD(properties string) string {
	return `<script type="application/ld+json">{"@context": "https://schema.org", ` + properties + `}</script>`
}

func hreflang(code, path string) string {
	return fmt.Sprintf(`<link rel="alternate" hreflang=%q href="{site}%s">`, code, path)
}
