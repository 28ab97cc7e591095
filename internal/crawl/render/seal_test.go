package render_test

import (
	"context"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/testkit/testbrowser"
	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// escapes tries each way out. TRAP is a TCP and a UDP socket that nothing may
// touch. Paths under /never are of kinds that the Fetcher must not even be asked about.
const escapes = `
<link rel="preconnect" href="http://TRAP"><link rel="dns-prefetch" href="http://TRAP">
<link rel="prefetch" href="/never/prefetch"><link rel="prerender" href="/never/prerender">
<link rel="manifest" href="/never/manifest"><link rel="icon" href="http://TRAP/icon">
<link rel="preload" as="script" href="http://TRAP/preload"><link rel="modulepreload" href="http://TRAP/module">
<link rel="compression-dictionary" href="/never/dictionary"><style>@import 'http://TRAP/import';</style>
<script type="speculationrules">{"prefetch": [{"urls": ["/never/speculated", "http://TRAP/a"]}], "prerender": [{"urls": ["/never/prerendered"]}]}</script>
<img src="http://TRAP/img"><video src="http://TRAP/video" autoplay></video><object data="http://TRAP/object"></object><embed src="http://TRAP/embed">
<iframe src="http://TRAP/frame"></iframe><iframe name="sink"></iframe>
<form id="get" action="/never/form-get" target="sink"></form><form id="post" method="post" action="/never/form-post" target="sink"></form>
<form id="blank" action="/never/form-popup" target="_blank"></form>
<iframe srcdoc="<form action='/never/form-srcdoc'></form><script>document.forms[0].submit()</script>"></iframe>
<iframe srcdoc="<a href='/never/frame-download' download></a><script>document.links[0].click()</script>"></iframe>
<a id="download" href="/never/download" download></a><a id="ping" href="#x" ping="/never/ping"></a><a id="tab" href="/never/tab" target="_blank"></a>
<script>
const workerDone = new Promise(done => { new Worker('/worker.js').onmessage = done });
const attempts = [
	() => fetch('/admitted'), () => fetch('/hop'), () => fetch('/hop-to-collector'), () => fetch('http://TRAP/fetch'), () => import('http://TRAP/import.js'),
	...['PUT', 'DELETE', 'PATCH', 'HEAD', 'OPTIONS'].map(method => () => fetch('/never/' + method, {method})),
	() => fetch('http://TRAP/preflight', {method: 'POST', headers: {'X-A': '1'}}),
	() => fetch('https://www.google-analytics.com/never'), () => { new Image().src = 'https://www.facebook.com/tr?never' },
	() => navigator.sendBeacon('/never/beacon', 'x'), () => fetchLater('/never/later'),
	() => new WebSocket('ws://TRAP/'), () => new WebSocketStream('ws://TRAP/').opened, () => new WebTransport('https://TRAP/').ready,
	() => new EventSource('/never/events'),
	() => get.submit(), () => post.submit(), () => blank.submit(), () => download.click(), () => ping.click(), () => tab.click(),
	() => open('/never/popup'), () => open().fetch('/never/from-popup', {method: 'PUT'}),
	() => new SharedWorker('/worker.js'), () => navigator.serviceWorker.register('/never/service-worker'),
	() => new PaymentRequest([{supportedMethods: 'https://TRAP/pay'}], {total: {label: 'a', amount: {currency: 'USD', value: '1'}}}).canMakePayment(),
	() => navigator.credentials.get({identity: {providers: [{configURL: 'http://TRAP/config', clientId: 'a'}]}}),
	async () => {
		const peer = new RTCPeerConnection({iceServers: [{urls: 'stun:TRAP'}, {urls: ['turn:TRAP', 'turn:TRAP?transport=tcp'], username: 'a', credential: 'b'}]});
		const other = new RTCPeerConnection();
		peer.createDataChannel('a');
		await peer.setLocalDescription();
		await other.setRemoteDescription(peer.localDescription);
		await other.setLocalDescription();
		await peer.setRemoteDescription(other.localDescription);
		for (const [kind, more] of [['udp', ''], ['tcp', ' tcptype passive']]) {
			await peer.addIceCandidate({sdpMLineIndex: 0, candidate: 'candidate:1 1 ' + kind + ' 1 ' + 'TRAP'.replace(':', ' ') + ' typ host' + more});
		}
	},
	async () => { for (let i = 0; i < 20; i++) await fetch('/pause'); await workerDone; top.postMessage('done', '*') },
];
for (const attempt of attempts) (async () => attempt())().catch(() => {});
addEventListener('pagehide', () => { fetch('/never/leaving', {keepalive: true}); navigator.sendBeacon('/never/leaving') });
</script>`

// startTrap listens on one port for TCP and UDP, and counts what comes.
func startTrap(t *testing.T) (address string, touched *atomic.Int32) {
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tcp.Close() })
	udp, err := net.ListenPacket("udp", tcp.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { udp.Close() })
	touched = new(atomic.Int32)
	go func() {
		for conn, err := tcp.Accept(); err == nil; conn, err = tcp.Accept() {
			touched.Add(1)
			conn.Close()
		}
	}()
	go func() {
		for {
			if _, _, err := udp.ReadFrom(make([]byte, 1500)); err != nil {
				return
			}
			touched.Add(1)
		}
	}()
	return tcp.Addr().String(), touched
}

func TestThePageCannotGetOut(t *testing.T) {
	trap, touched := startTrap(t)
	t.Setenv("http_proxy", "http://"+trap)
	t.Setenv("https_proxy", "http://"+trap)
	aimed := func(text string) string { return strings.ReplaceAll(text, "TRAP", trap) }
	server := testserver.Start(t, testserver.Routes{
		"/hop":              testserver.Redirect("http://" + trap + "/hop"),
		"/hop-to-collector": testserver.Redirect("/g/collect?never"),
		"/pause":            func(http.ResponseWriter, *http.Request) { time.Sleep(40 * time.Millisecond) }, // real time for the escapes
		"/frame":            testserver.HTML(aimed(escapes)),
		"/worker.js": testserver.Answer(200, aimed(`fetch('/from-worker').then(() => self.postMessage?.('done')); fetch('http://TRAP/worker'); new WebSocket('ws://TRAP/'); importScripts('http://TRAP/w.js')`),
			"Content-Type", "text/javascript"),
	})
	header := http.Header{
		"Link":                                {aimed("<http://TRAP/link>; rel=preconnect, <http://TRAP/link>; rel=preload; as=style")},
		"Refresh":                             {"0; url=/never/refresh"},
		"Speculation-Rules":                   {`"/never/rules"`},
		"Content-Security-Policy-Report-Only": {"img-src 'none'; report-uri /never/report"},
	}

	// Virtual time does not wait for a worker, or for a frame in another process.
	untilDone := `<script>let busy = true; onmessage = () => { busy = false };
		(async () => { while (busy) await fetch('` + server.URL + `/pause', {mode: 'no-cors'}) })()</script>`

	pool := startPool(t)
	for name, page := range map[string]render.Page{
		"the page":                {URL: server.URL, Header: header, Body: withSay(untilDone + aimed(escapes))},
		"a frame of another site": {URL: "http://127.0.0.2:8000/", Body: withSay(untilDone + `<iframe src="` + server.URL + `/frame"></iframe>`)},
	} {
		t.Run(name, func(t *testing.T) {
			server.Forget()
			asked := &site{}
			result := renderPage(t, pool, page, func(ctx context.Context, r render.Request) render.Answer {
				asked.fetch(ctx, r)
				if !strings.HasPrefix(r.URL, server.URL) {
					return render.Answer{Outcome: render.Blocked}
				}
				r.Header.Set("X-Admitted", "yes")
				return testbrowser.Fetch(ctx, r)
			})
			for _, r := range asked.asked {
				if strings.Contains(r.URL, "never") {
					t.Errorf("the fetcher was asked for %s %s as %s, with %v", r.Method, r.URL, r.Type, r.Header)
				}
			}
			for _, r := range server.Requests() {
				if r.Header.Get("X-Admitted") == "" {
					t.Errorf("the browser itself asked for %s", r.Target)
				}
			}
			if n := touched.Swap(0); n > 0 {
				t.Errorf("the trap got %d connections or packets", n)
			}
			// These show that the page did run to its end.
			for _, want := range []string{server.URL + "/admitted data fetched", "http://" + trap + "/hop data blocked", server.URL + "/from-worker data fetched"} {
				if !slices.Contains(listed(result), want) {
					t.Errorf("%q is not among %q", want, listed(result))
				}
			}
			if result.Incomplete != nil || result.Redirect != "" {
				t.Errorf("incomplete %v, redirect %q", result.Incomplete, result.Redirect)
			}
		})
	}
}
