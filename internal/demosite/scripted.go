package demosite

import "fmt"

// shopScript fills each page from the shop's API, as a single-page app does.
const shopScript = `
const main = document.querySelector('#app');
if (main) {
  fetch('/api' + location.pathname).then(answer => answer.json()).then(view => {
    document.title = view.title + ' | Tidewater Coffee';
    main.innerHTML = '<h1>' + view.title + '</h1>' + view.body;
    if (view.noindex) document.head.append(Object.assign(document.createElement('meta'), {name: 'robots', content: 'noindex'}));
    if (view.movedTo) location.replace(view.movedTo);
    if (view.reviews) main.append(view.reviews.latest.text);
  });
}`

const appShell = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tidewater Coffee</title><script src="/static/app.js" defer></script></head>
<body><div id="app"></div></body></html>
`

// Scripted is the shop as an app whose pages are all built by a script. Its
// robots.txt blocks the part of its API that has the coffees.
func Scripted() *Site {
	s := &Site{
		robots:  "User-agent: *\nDisallow: /api/coffee/\n\nUser-agent: crawlvet\nDisallow: /api/coffee/\nDisallow: /api/stockists\n",
		answers: map[string]answer{"/static/app.js": file("text/javascript", shopScript), "/sitemap.xml": {status: 404}},
	}
	add := func(path, title, body, more string) {
		s.answers[path] = file("text/html; charset=utf-8", appShell)
		s.answers["/api"+path] = file("application/json", fmt.Sprintf(`{"title": %q, "body": %q%s}`, title, body+`<p><a href="/">Home</a></p>`, more))
	}
	add("/", "Fresh coffee by post", `<p>We buy green coffee from farms that we know, roast it by the harbour, and post it on the same day.</p><ul>
<li><a href="/coffee/huila">Huila</a><li><a href="/coffee/kiambu">Kiambu</a><li><a href="/coffee/sidama">Sidama</a>
<li><a href="/gear/grinder">A hand grinder</a><li><a href="/gear/kettle">A kettle</a><li><a href="/guides/pour-over">How to brew</a>
<li><a href="/guides/filter">Filter coffee</a><li><a href="/offers">Offers</a><li><a href="/stockists">Stockists</a></ul>`, "")
	add("/coffee/huila", "Huila, Colombia", "<p>Red apple and caramel, from a farm above Pitalito.</p>", "")
	add("/coffee/kiambu", "Kiambu, Kenya", "<p>Blackcurrant and grapefruit, washed and dried on raised beds.</p>", "")
	add("/coffee/sidama", "Sidama, Ethiopia", "<p>Jasmine and peach, dried slowly in the cherry.</p>", "")
	add("/gear/grinder", "A hand grinder with steel burrs", "<p>It grinds a cup's worth in half a minute, and fits in a coat pocket.</p>", `, "reviews": {}`)
	add("/gear/kettle", "Page not found", "<p>Try the shop.</p>", "")
	add("/guides/pour-over", "How to brew a pour-over", "<p>Wet the paper, add 15 grams of coffee, and pour 250 grams of water in slow circles.</p>", "")
	add("/guides/filter", "This guide has moved", "", `, "movedTo": "/guides/pour-over"`)
	add("/offers", "This month's offers", "<p>Three bags for the price of two, until the last of the old harvest has gone.</p>", `, "noindex": true`)
	add("/stockists", "Where to buy our coffee", "<p>Twelve cafés and grocers along the coast sell it by the bag.</p>", "")
	return s
}
