// Package testapps is one small shop, built four times: with React, with Vue, with
// web components, and with React rendered on the server and hydrated.
//
// Every path answers 200 with the app, which then gets its content from /api/view/PATH:
//
//	/               links to /products/1, /account, /old and /products/gone
//	/products/N     links to the products 2N and 2N+1, if there are that many
//	/account        a script adds a noindex
//	/old            a script redirects to /products/1
//	any other path  a soft 404: the API answers 404, and the page says "Page not found"
//
// The hydrated app's HTML already has each page's title and text, and a link home.
// Its other links come by script. There is no robots.txt: a test adds its own, and
// "Disallow: /api/" leaves every page of the other three apps empty.
package testapps

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// App is one build of the shop.
type App string

// The apps.
const (
	React      App = "react"
	Vue        App = "vue"
	Components App = "components" // with Lit; it has slots and a closed shadow root
	Hydrated   App = "hydrated"
)

// All lists the apps.
var All = []App{React, Vue, Components, Hydrated}

// Products is how many products the hydrated app has pages for, and enough for a test.
const Products = 3

// ProductText is in the text of each product's page.
const ProductText = "is roasted in small batches every week"

type link struct {
	Href string `json:"href"`
	Text string `json:"text"`
}

// view is what a page shows.
type view struct {
	Title string `json:"title"`
	Text  string `json:"text"`
	Links []link `json:"links"`
}

var home = link{"/", "Home"}

func viewOf(path string, products int) (_ view, found bool) {
	switch path {
	case "/":
		return view{"The coffee shop", "We buy green coffee from farms that we know, roast it here, and send it to you on the same day. Start with our first coffee.",
			[]link{home, {"/products/1", "Coffee 1"}, {"/account", "Your account"}, {"/old", "Last year's coffee"}, {"/products/gone", "A rare coffee"}}}, true
	case "/account":
		return view{"Your account", "Sign in to see your orders, to change where we send them, and to pause or end a subscription at any time.", []link{home}}, true
	case "/old":
		return view{"This coffee has moved", "One moment, please.", []link{home}}, true
	}
	n, err := strconv.Atoi(strings.TrimPrefix(path, "/products/"))
	if err != nil || n < 1 || n > products {
		return view{"Page not found", "Sorry, there is no such page.", []link{home}}, false
	}
	product := view{fmt.Sprint("Coffee ", n), fmt.Sprintf("Coffee %d %s. It tastes of cocoa and ripe plums, and suits a filter as well as it suits a press.", n, ProductText), []link{home}}
	for next := 2 * n; next <= min(2*n+1, products); next++ {
		product.Links = append(product.Links, link{fmt.Sprint("/products/", next), fmt.Sprint("Coffee ", next)})
	}
	return product, true
}

const notFoundPath = "/products/gone"

// servedViews are the pages of the hydrated app, as its server renders them.
func servedViews() map[string]view {
	paths := []string{"/", "/account", "/old", notFoundPath}
	for n := range Products {
		paths = append(paths, fmt.Sprint("/products/", n+1))
	}
	views := map[string]view{}
	for _, path := range paths {
		v, _ := viewOf(path, Products)
		v.Links = []link{home}
		views[path] = v
	}
	return views
}

const shell = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>%s</title><link rel="stylesheet" href="/assets/app.css"><script defer src="/assets/app.js"></script></head>
<body>%s</body></html>`

// Handler serves an app with that many products. It needs the root of a host.
func (b *Builds) Handler(app App, products int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		answer := func(contentType, body string) {
			w.Header().Set("Content-Type", contentType)
			_, _ = io.WriteString(w, body)
		}
		switch path := r.URL.Path; {
		case path == "/robots.txt" || path == "/sitemap.xml" || path == "/favicon.ico":
			http.NotFound(w, r)
		case strings.HasPrefix(path, "/assets/"):
			w.Header().Set("Cache-Control", "max-age=3600")
			switch path {
			case "/assets/app.js":
				answer("text/javascript", b.bundles[app])
			case "/assets/app.css":
				answer("text/css", "body { font: 18px sans-serif; margin: 1em } img { width: 40px; height: 40px }")
			default:
				answer("image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg"/>`)
			}
		case strings.HasPrefix(path, "/api/view/"):
			v, found := viewOf(strings.TrimPrefix(path, "/api/view"), products)
			w.Header().Set("Content-Type", "application/json")
			if !found {
				w.WriteHeader(http.StatusNotFound)
			}
			_ = json.NewEncoder(w).Encode(v)
		case app == Hydrated:
			v, found := viewOf(path, Products)
			if !found {
				path = notFoundPath
			}
			answer("text/html", fmt.Sprintf(shell, v.Title, b.served[path]))
		default:
			answer("text/html", fmt.Sprintf(shell, "Loading", `<div id="app"></div>`))
		}
	}
}
