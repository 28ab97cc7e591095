package render_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/crawl/render"
)

func TestEachRequestIsListedWithItsFate(t *testing.T) {
	s := &site{files: map[string]render.Answer{
		"/moved.js":   status(http.StatusFound, "Location", "/app.js"),
		"/app.js":     script(`say('app')`, "Content-Encoding", "gzip", "Content-Length", "3", "Bad Name", "x", "X-Bytes", "\xff"),
		"/blocked.js": {Outcome: render.Blocked, Line: 7, Reason: "Disallow: /blocked"},
		"/a.css":      file("text/css", "@font-face { font-family: f; src: url(/f.woff) } body { font-family: f }"),
		"/long.js":    script("say('start');//" + strings.Repeat("x", render.MaxFileBytes) + "\nsay('end')"),
		"/b.png":      {Outcome: render.Denied},
	}}
	pool := startPool(t)
	for range 2 { // the second time, some come from the cache
		result := s.render(t, pool, `<link rel="stylesheet" href="/a.css"><script src="/moved.js"></script><script src="/blocked.js"></script>
			<script src="/long.js"></script><script src="/none.js"></script><img src="/a.png"><img src="/b.png" loading="lazy" style="margin-top: 30000px">
			<script>navigator.sendBeacon('/beacon'); fetch('/api', {method: 'DELETE'}).catch(() => {})</script>`)
		wantSaid(t, result, "app", "start")
		want := []string{
			"/a.css style fetched", "/a.png image allowed", "/api data withheld", "/app.js script fetched", "/b.png image denied", "/beacon other withheld",
			"/blocked.js script blocked", "/f.woff font allowed", "/long.js script fetched", "/moved.js script fetched", "/none.js script fetched",
		}
		if got := listed(result); !slices.Equal(got, want) {
			t.Fatalf("got  %q\nwant %q", got, want)
		}
		for _, r := range result.Resources {
			if r.Cut != strings.HasSuffix(r.URL, "/long.js") || (r.Line == 7) != (r.Outcome == render.Blocked) {
				t.Errorf("%+v", r)
			}
		}
	}
	for path, want := range map[string]int{"/app.js": 1, "/moved.js": 1, "/a.css": 1, "/none.js": 1, "/a.png": 2} {
		if got := len(s.requestsFor(path)); got != want {
			t.Errorf("asked %d times for %s, want %d", got, path, want)
		}
	}
}

func TestKeptScriptsAreStillListed(t *testing.T) {
	pool := startPool(t)
	s := &site{files: map[string]render.Answer{
		"/a.js": script(`say('a')`), "/main.js": script(`import '/b.js'; import('/c.js')`), "/b.js": script(`say('b')`), "/c.js": script(`say('c')`),
	}}
	for range 4 {
		result := s.render(t, pool, `<link rel="modulepreload" href="/b.js"><script src="/a.js#v1"></script><script type="module" src="/main.js"></script>`)
		wantSaid(t, result, "a", "b", "c")
		if want := []string{"/a.js script fetched", "/b.js script fetched", "/c.js script fetched", "/main.js script fetched"}; !slices.Equal(listed(result), want) {
			t.Errorf("got %q, want %q", listed(result), want)
		}
	}
	if result := s.render(t, pool, ""); len(result.Resources) > 0 {
		t.Errorf("an empty page has %q", listed(result))
	}
}

func TestPostsReachAnotherOriginWithoutCookies(t *testing.T) {
	const api = "https://api.shop.test/graphql"
	s := &site{files: map[string]render.Answer{
		api:                        file("text/plain", "answer", "Access-Control-Allow-Origin", origin, "Access-Control-Allow-Credentials", "true"),
		"https://closed.test/data": file("text/plain", "secret"),
	}}
	result := s.render(t, startPool(t), `<script>
		document.cookie = 'id=1; domain=shop.test';
		fetch('`+api+`', {method: 'POST', credentials: 'include', body: '{"é":1}', headers: {'Content-Type': 'application/json', 'X-Key': 'k'}}).then(r => r.text()).then(say);
		fetch('https://closed.test/data').then(r => r.text()).then(say, () => say('no CORS'));
		const xhr = new XMLHttpRequest();
		xhr.open('GET', '/private', false, 'user', 'password');
		xhr.send();
		fetch('/blob', {method: 'POST', body: new Blob(['in a blob'])}).catch(() => {});
		</script>`)
	wantSaid(t, result, "answer", "no CORS")
	posts := s.requestsFor(api)
	if len(posts) != 1 || posts[0].Method != "POST" || string(posts[0].Body) != `{"é":1}` || posts[0].Header.Get("X-Key") != "k" {
		t.Errorf("the API got %+v", posts)
	}
	for _, r := range s.requestsFor("/blob") {
		if string(r.Body) != "in a blob" {
			t.Errorf("a POST lost its body: %+v", r)
		}
	}
	for _, r := range s.asked {
		if strings.Contains(r.URL, "password") || r.Header.Get("Cookie")+r.Header.Get("Authorization")+r.Header.Get("User-Agent") != "" {
			t.Errorf("the browser's own state is in %+v", r)
		}
	}
}

func TestALackedFileMakesTheRenderIncomplete(t *testing.T) {
	pool := startPool(t)
	s := &site{files: map[string]render.Answer{
		"/denied.js": {Outcome: render.Denied, Reason: "robots.txt"}, "/failed": {Outcome: render.Failed}, "/busy.js": status(503),
		"https://ads.test/frame": file("text/html", `<script src="`+origin+`/denied.js"></script>`),
	}}
	wantCause(t, s.render(t, pool, `<script src="/denied.js"></script>`), render.FileDenied)
	wantCause(t, s.render(t, pool, `<script>fetch('/failed')</script>`), render.FileFailed)
	wantCause(t, s.render(t, pool, `<script src="/busy.js"></script>`), render.FileFailed)
	wantSaid(t, s.render(t, pool, `<iframe src="https://ads.test/frame"></iframe><iframe src="/failed"></iframe>`))

	s.files["/busy.js"] = script(`say('back')`)
	wantSaid(t, s.render(t, pool, `<script src="/busy.js"></script>`), "back")
}

func TestLimits(t *testing.T) {
	pool := startPool(t, func(o *render.Options) { o.MaxRequests, o.MaxBytes = 10, 1<<20 })
	s := &site{files: map[string]render.Answer{"/big": file("text/plain", strings.Repeat("x", 600<<10))}}
	wantCause(t, s.render(t, pool, `<script>(async () => { for (;;) await fetch('/poll') })()</script>`), render.OverLimit)
	if got := len(s.requestsFor("/poll")); got != 10 {
		t.Errorf("%d requests were sent, want 10", got)
	}
	wantCause(t, s.render(t, pool, `<script>fetch('/big'); fetch('/big')</script>`), render.OverLimit)
	wantCause(t, s.render(t, pool, `<script>for (let i = 0; i < 300; i++) new Image().src = '/' + i</script>`), render.OverLimit)
	wantCause(t, s.render(t, pool, `<div hidden id="d"></div><script>d.textContent = 'x'.repeat(17 << 20)</script>`), render.OverLimit)
	wantSaid(t, s.render(t, pool, `<script>new EventSource('/events'); say('fine')</script>`), "fine")
}

func TestOurPaceCostsThePageNothing(t *testing.T) {
	pool := startPool(t, func(o *render.Options) { o.Timeout, o.RenderTime = 2*time.Second, time.Second })
	page := render.Page{URL: origin, Body: withSay(`<script>fetch('/slow', {signal: AbortSignal.timeout(500)}).then(() => say('in time'))</script>`)}
	wantSaid(t, renderPage(t, pool, page, func(context.Context, render.Request) render.Answer {
		time.Sleep(2200 * time.Millisecond)
		return status(http.StatusOK)
	}), "in time")
}

func TestTabsShareOneFetchOfAScript(t *testing.T) {
	pool := startPool(t, func(o *render.Options) { o.Tabs = 3 })
	s := &site{files: map[string]render.Answer{"/app.js": script(`say('cookies: ' + document.cookie)`, "Set-Cookie", "a=1")}}
	var arrived, done sync.WaitGroup
	arrived.Add(pool.Tabs())
	fetch := func(ctx context.Context, r render.Request) render.Answer {
		if r.Type == render.Data {
			arrived.Done()
		}
		arrived.Wait()
		return s.fetch(ctx, r)
	}
	for range pool.Tabs() {
		done.Go(func() {
			result, err := pool.Render(t.Context(), render.Page{URL: origin, Body: withSay(`<script>fetch('/here')</script><script src="/app.js"></script>`)}, fetch)
			if err != nil {
				t.Error(err)
				return
			}
			wantSaid(t, result, "cookies: ")
		})
	}
	done.Wait()
	if got := len(s.requestsFor("/app.js")); got != 1 {
		t.Errorf("the script was fetched %d times", got)
	}
}

func TestTheCacheIsBounded(t *testing.T) {
	pool := startPool(t, func(o *render.Options) { o.CacheBytes = 250_000 })
	large := file("text/css", strings.Repeat(" ", 100_000))
	s := &site{files: map[string]render.Answer{"/a": large, "/b": large, "/c": large}}
	for _, name := range []string{"a", "b", "a", "c", "a", "b"} {
		s.render(t, pool, `<link rel="stylesheet" href="/`+name+`">`)
	}
	if a, b := len(s.requestsFor("/a")), len(s.requestsFor("/b")); a != 1 || b != 2 {
		t.Errorf("a was fetched %d times and b %d, want 1 and 2", a, b)
	}
}
