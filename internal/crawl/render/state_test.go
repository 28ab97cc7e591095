package render_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/crawl/render"
)

// probeScript says what it finds stored, then stores all that it can, and again as the page goes.
// The interval holds virtual time back, since the clock does not wait for storage.
const probeScript = `
const opened = name => new Promise(done => { indexedDB.open(name).onsuccess = done });
async function probe() {
	const files = await navigator.storage.getDirectory();
	const found = {
		cookies: document.cookie, local: localStorage.length, session: sessionStorage.length, name: window.name,
		history: history.state || history.length > 2, referrer: window === top && document.referrer, global: window.left,
		databases: (await indexedDB.databases()).length, caches: (await caches.keys()).length,
		files: (await Array.fromAsync(files.keys())).length, buckets: (await navigator.storageBuckets.keys()).length,
		locks: (await navigator.locks.query()).held.length,
	};
	const store = () => {
		document.cookie = 'a=1; max-age=999; secure; samesite=none; partitioned';
		document.cookie = 'b=1; domain=shop.test';
		localStorage.a = sessionStorage.a = window.name = window.left = 'left';
	};
	store();
	addEventListener('pagehide', () => { store(); opened('late'); fetch('/late', {keepalive: true}) });
	history.pushState('left', '');
	navigator.locks.request('a', () => new Promise(() => {}));
	await Promise.all([opened('a'), caches.open('a'), files.getFileHandle('a', {create: true}), navigator.storageBuckets.open('a')]);
	return 'found: ' + Object.keys(found).filter(key => found[key]);
}`

func TestNoStatePassesBetweenPages(t *testing.T) {
	pool := startPool(t)
	frame := file("text/html", `<script src="`+origin+`/probe.js"></script><script>probe().then(text => top.postMessage(text, '*'))</script>`)
	s := &site{files: map[string]render.Answer{
		"/probe.js": script(probeScript), "/frame": frame, "https://other.test/frame": frame, "https://sub.shop.test/frame": frame,
		"/cookie": status(http.StatusOK, "Set-Cookie", "c=1"),
	}}
	const wait = `<script>let busy = true; (async () => { while (busy) await fetch('/tick') })(); const done = text => { say(text); busy = false }</script>`
	const own = wait + `<script src="` + origin + `/probe.js"></script><script>probe().then(async text => { await fetch('/cookie'); done(text) })</script>`
	framed := func(url string) string {
		return wait + `<script>onmessage = e => done(e.data)</script><iframe src="` + url + `"></iframe>`
	}
	for _, step := range []struct{ url, body string }{
		{origin + "/a", own}, {origin + "/a", own}, {origin + "/b", own}, {origin + "/b#part", own},
		{origin + "/c", framed("/frame")}, {origin + "/a", own},
		{origin + "/c", framed("https://sub.shop.test/frame")}, {origin + "/c", framed("https://sub.shop.test/frame")},
		{origin + "/c", framed("https://other.test/frame")}, {origin + "/c", framed("https://other.test/frame")},
		{"https://sub.shop.test/", own}, {origin + "/a", own},
	} {
		result := renderPage(t, pool, render.Page{URL: step.url, Body: withSay(step.body)}, s.fetch)
		wantSaid(t, result, "found: ")
	}
	for _, r := range s.asked {
		if strings.HasSuffix(r.URL, "/late") {
			t.Errorf("a page that was gone asked for %s", r.URL)
		}
	}
}
