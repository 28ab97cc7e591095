package demosite

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Faulty returns the shop after some years of neglect.
func Faulty() *Site {
	s := Sound()
	s.plantAccess()
	s.plantResponses()
	s.plantSitemaps()
	s.plantIndexing()
	s.plantUnreadable()
	s.plantContent()
	s.plantLinks()
	s.plantAddresses()
	return s
}

func (s *Site) plantAccess() {
	s.robots = `User-agent: *
Disallow: /cart$
Disallow: /account/
Disallow: /search?
Disallow: /guides/espresso

User-agent: Googlebot
Disallow: /cart$
Disallow: /account/
Disallow: /search?
Disallow: /guides/espresso
Disallow: /newsletter$
Disallow: /static/*.js
Noindex: /blog/winter-menu

User-agent: GPTBot
User-agent: CCBot
Disallow: /

Sitemap: {site}/sitemap.xml
`
	s.cdnRobots = http.StatusServiceUnavailable
}

func (s *Site) plantResponses() {
	delete(s.pages, "/returns") // linked from every footer
	s.unlist("/returns")

	s.link("/gear/", "/gear/compare", "Compare grinders")
	s.answers["/gear/compare"] = answer{status: http.StatusInternalServerError, body: "<title>Error</title>The database is away."}

	s.answers["/delivery"] = redirect(http.StatusMovedPermanently, "/help/delivery")
	s.answers["/help/delivery"] = redirect(http.StatusFound, "/shipping")

	s.link("/", "/offers", "This week's offers")
	s.answers["/offers"] = redirect(http.StatusFound, "/offers/")
	s.answers["/offers/"] = redirect(http.StatusFound, "/offers")

	s.link("/", "/subscriptions", "Subscriptions")
	s.answers["/subscriptions"] = redirect(http.StatusFound, "/account/subscriptions")

	s.link("/blog/harvest-notes", "/coffee/yemen-haraaz", "Yemen Haraaz")
	s.pages["/coffee/yemen-haraaz"] = notFound()

	s.pages["/guides/water-for-coffee"].body += `<img alt="Hardness by region" src="data:image/png;base64,` + strings.Repeat("AAAA", 600_000) + `">`

	s.pages["/blog/cupping-night"].body += "<p>Tickets are \xa35.</p>" // a pound sign, pasted in as Latin-1
}

func (s *Site) unlist(path string) {
	s.listed = slices.DeleteFunc(s.listed, func(listed string) bool { return listed == path })
}

func (s *Site) plantSitemaps() {
	s.pages["/coffee/kenya-nyeri"].header = []string{"X-Robots-Tag: googlebot: noindex"}
	s.listed = append(s.listed, "/coffee/summer-blend", "/coffee/?sort=price")
	s.add("/gift-cards", "Gift cards", "<p>For people who are hard to buy for.</p>")
	s.unlist("/gear/travel-mug")

	s.sitemaps = append(s.sitemaps, "/sitemap-blog.xml")
	s.answers["/sitemap-blog.xml"] = sitemap("urlset", "url", []string{"/blog/", "/blog/caf&eacute;-opening", "/blog/cupping-night"})
}

func (s *Site) plantIndexing() {
	s.pages["/gear/french-press"].canonical = "/gear/press-pot"
	s.unlist("/gear/french-press")

	s.pages["/blog/winter-menu"].head = `<meta name="robots" content="index, follow">`
	s.pages["/blog/winter-menu"].header = []string{"X-Robots-Tag: noindex"}
	s.unlist("/blog/winter-menu")

	s.pages["/de/versand"].head = hreflang("de", "/de/versand")

	s.pages["/guides/cold-brew"].canonical = ""
	s.pages["/guides/cold-brew/print"] = s.pages["/guides/cold-brew"]
	s.link("/guides/", "/guides/cold-brew/print", "Cold Brew, to print")

	filters := s.pages["/gear/paper-filters"]
	filters.title, filters.heading = "Glass Dripper", "Paper Filters"
	scale := s.pages["/gear/brew-scale"]
	scale.title, scale.heading = "", "Brew Scale"

	from := "/blog/"
	for n := 2; n <= 6; n++ {
		path := fmt.Sprintf("/blog/page/%d", n)
		s.add(path, fmt.Sprintf("Blog, page %d", n), "<p>Older posts.</p>")
		s.link(from, path, "Older")
		from = path
	}

	s.endless = "/events/"
	s.add(s.endless, "Events", `<p>Tastings every Friday, with <a href="www.harbour-market.example/">the harbour market</a>.</p>`).canonical = ""
	s.link("/about", s.endless, "Events")
}

func (s *Site) plantUnreadable() {
	s.link("/about", "/wholesale", "Wholesale")
	s.answers["/wholesale"] = answer{http.StatusForbidden, "<title>Just a moment...</title>Checking your browser.", []string{"Cf-Mitigated: challenge"}}

	s.link("/coffee/", "/quiz", "Find your coffee")
	s.answers["/quiz"] = file("text/html", `<!doctype html><title>Coffee quiz</title><div id="app"></div><script type="module" src="/app/quiz.mjs"></script>`)
	s.answers["/app/quiz.mjs"] = file("text/javascript", "app.textContent = 'Light or dark?'")
	s.listed = append(s.listed, "/quiz")
}
