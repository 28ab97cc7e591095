package render_test

import (
	"bytes"
	"image/png"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/crawl/render"
)

func TestPagesRunAsForGoogle(t *testing.T) {
	pool := startPool(t, func(o *render.Options) { o.UserAgent = "a-bot/1" })
	s := &site{files: map[string]render.Answer{
		"/data":      file("text/plain", "data"),
		"/large":     file("text/plain", strings.Repeat("x", render.MaxFileBytes)),
		"/worker.js": script(`fetch('/data').then(r => r.text()).then(text => postMessage('a worker got ' + text))`),
	}}
	for _, c := range []struct {
		name, body string
		want       []string
	}{
		{"timers within the render time", `<script>setTimeout(say, 4900, 'soon'); setTimeout(say, 60000, 'late')</script>`, []string{"soon"}},
		{"a fetch after a timer", `<script>setTimeout(() => fetch('/data').then(r => r.text()).then(say), 3000)</script>`, []string{"data"}},
		{"a response that is never read", `<script>fetch('/large').then(r => { window.kept = r; setTimeout(say, 1000, 'on') })</script>`, []string{"on"}},
		{"files that nothing uses", `<link rel="preload" as="fetch" href="/large"><video src="/v.mp4" autoplay></video><object data="/large"></object><script>onload = () => setTimeout(say, 1000, 'on')</script>`, []string{"on"}},
		{"frames and idleness", `<script>requestAnimationFrame(() => requestAnimationFrame(() => requestIdleCallback(() => say('idle'))))</script>`, []string{"idle"}},
		{"an animation that never ends", `<script>(function step() { requestAnimationFrame(step) })(); setTimeout(say, 1000, 'on')</script>`, []string{"on"}},
		{"messages that never end", `<script>onmessage = () => postMessage(1); postMessage(1); setTimeout(say, 1000, 'on')</script>`, []string{"on"}},
		{"what loads on coming into view", `<div style="height: 5000px"></div><div id="near">x</div><div style="height: 9000px"></div><div id="far">x</div><script>
			const seen = new IntersectionObserver(entries => entries.forEach(e => e.isIntersecting && fetch('/data').then(() => say(e.target.id))));
			setTimeout(() => { seen.observe(near); seen.observe(far) }, 100)</script>`, []string{"near"}},
		{"a list that grows for ever", `<script>const more = new IntersectionObserver(() => { more.disconnect(); more.observe(document.body) }); more.observe(document.body); say('on')</script>`, []string{"on"}},
		{"what waits for a size", `<script>const sizes = new ResizeObserver(() => { sizes.disconnect(); say('sized') }); sizes.observe(document.body)</script>`, []string{"sized"}},
		{"an observer beside a frame", `<iframe src="https://other.test/"></iframe><script>new IntersectionObserver(() => say('seen')).observe(document.body)</script>`, []string{"seen"}},
		{"a view transition", `<script>document.startViewTransition(() => say('shown'))</script>`, []string{"shown"}},
		{"an image being decoded", `<script>Object.assign(new Image(), {src: '/a.png'}).decode().then(() => say('decoded'))</script>`, []string{"decoded"}},
		{"an animation's end", `<script>document.body.animate({opacity: [0, 1]}, 300).finished.then(() => say('ended'))</script>`, []string{"ended"}},
		{"a style's animation", `<style>@keyframes k { to { opacity: 0 } }</style><div style="animation: k 1s" onanimationend="say('ended')">x</div><div style="animation: k 1s infinite">y</div>`, []string{"ended"}},
		{"a worker", `<script>new Worker('/worker.js').onmessage = e => say(e.data)</script>`, []string{"a worker got data"}},
		{"a worker with no referrer", `<meta name="referrer" content="no-referrer"><script>new Worker('/worker.js', {type: 'module'}).onmessage = e => say(e.data)</script>`, []string{"a worker got data"}},
		{"a phone", `<script>say([innerWidth, innerHeight, navigator.maxTouchPoints > 0, navigator.userAgent])</script>`, []string{"411,8192,true,a-bot/1"}},
		{"dialogs", `<script>alert(1); say(confirm('sure?')); onbeforeunload = e => e.preventDefault()</script>`, []string{"false"}},
		{"permissions", `<script>navigator.geolocation.getCurrentPosition(() => say('found'), () => say('refused'))</script>`, []string{"refused"}},
		{"no click", `<button onclick="say('clicked')">More</button><script>say(navigator.userActivation.hasBeenActive)</script>`, []string{"false"}},
		{"an image that a script waits for", `<img src="/a.png" onload="say('loaded')">`, []string{"loaded"}},
		{"undeclared UTF-8", strings.Repeat(" ", 2000) + `<p>café</p>`, []string{"café"}},
		{"slots", `<div id="host"><i slot="b"><p>named</p></i><p>plain</p><i slot="none"><p>unassigned</p></i></div><script>
			host.attachShadow({mode: 'closed'}).innerHTML = '<slot name="b"><' + 'p>unused</' + 'p></slot><slot></slot><slot name="c"><' + 'p>fallback</' + 'p></slot>'</script>`,
			[]string{"named", "plain", "fallback"}},
		{"a declared closed root", `<div><template shadowrootmode="closed"><p>inside</p></template></div><template><p>inert</p></template><noscript><p>off</p></noscript>`, []string{"inside"}},
		{"hidden and folded text", `<details><summary>s</summary><p>folded</p></details><div hidden><p>hidden</p></div>`, []string{"folded", "hidden"}},
		{"a deep tree", `<script>let at = document.body; for (let i = 0; i < 900; i++) at = at.appendChild(document.createElement('span'));
			at.append(Object.assign(document.createElement('p'), {textContent: 'deep'}))</script>`, []string{"deep"}},
	} {
		t.Run(c.name, func(t *testing.T) { wantSaid(t, s.render(t, pool, c.body), c.want...) })
	}
}

func TestHTMLParsesBackToTheSamePage(t *testing.T) {
	result := renderPage(t, startPool(t), render.Page{
		URL:    origin,
		Header: http.Header{"Content-Type": {"text/html; charset=iso-8859-1"}},
		Body: []byte("<html lang=fr><title>caf\xe9 &lt;</title><style>b::before{content:'x'}</style><script src=/a.js></script>" +
			`<b title='"' hidden="">a</b> <i>b</i><br><input value=v placeholder=p><textarea>t</textarea><select><option>o</select><ul><li>l</ul><!-- c -->`),
	}, (&site{files: map[string]render.Answer{"/a.js": script(`
		const add = (name, fields) => document.head.append(Object.assign(document.createElement(name), fields));
		add('div', {textContent: 'stray'});
		add('link', {rel: 'canonical', href: '/c'});
		add('script', {type: 'application/ld+json', text: '"</script><!--"'});`)}}).fetch)
	const want = `<!DOCTYPE html><html lang="fr"><head><title>café &lt;</title><style>b::before{content:'x'}</style><script src="/a.js"></script>` +
		`<link rel="canonical" href="/c"><script type="application/ld+json">"<\/script>\u003c!--"</script></head>` +
		`<body><b title="&#34;" hidden="">a</b> <i>b</i><br><input value="v" placeholder="p"><textarea>t</textarea><select><option>o</option></select><ul><li>l</li></ul><div>stray</div></body></html>`
	if string(result.HTML) != want {
		t.Errorf("got  %s\nwant %s", result.HTML, want)
	}
}

func TestRedirectsAndHistory(t *testing.T) {
	pool, s := startPool(t), &site{}
	for _, c := range []struct {
		body, redirect, history string
		cause                   render.Cause
	}{
		{body: `<script>location = '/new'</script>`, redirect: origin + "/new"},
		{body: `<script>location = '/first'; location.replace('https://other.test/x#y')</script>`, redirect: "https://other.test/x#y"},
		{body: `<script>setTimeout(() => location.assign('/new'), 3000)</script>`, redirect: origin + "/new"},
		{body: `<a href="/new" id="a"></a><script>a.click()</script>`, redirect: origin + "/new"},
		{body: `<script>setTimeout(() => location.assign('/new'), 60000)</script>`},
		{body: `<script>history.pushState(null, '', '/en/page')</script>`, history: origin + "/en/page"},
		{body: `<script>history.replaceState(null, '', '/page'); location.hash = '/route'</script>`},
		{body: `<script>location = '#top'</script>`},
		{body: `<script>location = 'shop-app://open'</script>`},
		{body: `<script>history.back()</script>`},
		{body: `<a href="/new" download id="a"></a><script>a.click()</script>`},
		{body: `<meta http-equiv="refresh" content="1; url=/new">`},
		{body: `<form action="/new" id="f"></form><script>f.submit()</script>`, cause: render.NotShown},
		{body: `<iframe srcdoc="<script>location = '/framed'</script>"></iframe>`},
		{body: `<script>location.reload()</script>`, cause: render.NotShown},
		{body: `<script>location = 'about:blank'</script>`, cause: render.NotShown},
	} {
		t.Run(c.body, func(t *testing.T) {
			result := s.render(t, pool, c.body+"<p>end</p>")
			if result.Redirect != c.redirect || result.HistoryURL != c.history {
				t.Errorf("redirect %q, history %q", result.Redirect, result.HistoryURL)
			}
			if c.cause != "" {
				wantCause(t, result, c.cause)
			} else if c.redirect == "" {
				wantSaid(t, result, "end")
			} else if result.Incomplete != nil {
				t.Error(result.Incomplete)
			}
		})
	}
	if asked := append(s.requestsFor("/new"), s.requestsFor("/page")...); len(asked) > 0 {
		t.Errorf("the fetcher was asked for %v", asked)
	}
}

func TestScriptErrors(t *testing.T) {
	s := &site{files: map[string]render.Answer{"/a.js": script("\nmissing()")}}
	result := s.render(t, startPool(t), `<script src="/a.js"></script><script>Promise.reject('no'); console.error('handled')</script>`)
	var messages []string
	for _, e := range result.Errors {
		messages = append(messages, e.Message)
	}
	if want := []string{"Uncaught ReferenceError: missing is not defined", `Uncaught (in promise) "no"`}; !slices.Equal(messages, want) {
		t.Fatalf("got %q, want %q", messages, want)
	}
	if first := result.Errors[0]; first.URL != origin+"/a.js" || first.Line != 2 {
		t.Errorf("the first is %+v", first)
	}
}

func TestDesktopScreenshot(t *testing.T) {
	pool := startPool(t, func(o *render.Options) { o.Device = render.Desktop })
	page := render.Page{URL: origin, Screenshot: true, Body: withSay(`<div style="height: 2000px; background: #f00"></div><script>say(innerWidth)</script>`)}
	result := renderPage(t, pool, page, (&site{}).fetch)
	wantSaid(t, result, "1024")
	picture, err := png.Decode(bytes.NewReader(result.Screenshot))
	if err != nil {
		t.Fatal(err)
	}
	red, green, _, _ := picture.At(500, 1900).RGBA()
	if size := picture.Bounds().Size(); size.X != 1024 || size.Y < 2000 || size.Y > 2200 || red != 0xffff || green != 0 {
		t.Errorf("the picture is %v, with red %x and green %x", size, red, green)
	}
}
