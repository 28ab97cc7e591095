package watch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/output/notify"
	"github.com/crawlvet/crawlvet/internal/store"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

const openRules = "User-agent: *\nDisallow: /cart"

func pageOf(path string, links ...string) http.HandlerFunc {
	body := "<title>" + path + "</title><h1>" + path + "</h1>"
	for _, link := range links {
		body += `<a href="` + link + `">link</a>`
	}
	return HTML(body)
}

func noindex(page http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Robots-Tag", "noindex")
		page(w, r)
	}
}

var menu = []string{"/", "/a", "/b", "/c", "/d", "/shop/"}

// shop has a menu, whose pages become the key pages, and three pages behind /shop/. Its one error is old.
func shop() Routes {
	routes := Routes{"/robots.txt": Text(openRules), "/shop/1": pageOf("/shop/1"), "/shop/2": pageOf("/shop/2", "/old-404"), "/offer": pageOf("/offer")}
	for _, path := range menu {
		routes[path] = pageOf(path, menu...)
	}
	routes["/shop/"] = pageOf("/shop/", append([]string{"/shop/1", "/shop/2", "/offer"}, menu...)...)
	return routes
}

// inbox is a receiver that keeps each alert once, as a real one would by its id.
type inbox struct {
	mu     sync.Mutex
	alerts []store.Alert
	// refuses, if set, is asked before an alert is taken, and loses after.
	refuses, loses func() bool
}

func (*inbox) Label() string    { return "inbox" }
func (*inbox) Server() *url.URL { return &url.URL{Scheme: "https", Host: "hooks.test"} }

func (in *inbox) Send(_ context.Context, alert store.Alert) error {
	if in.refuses != nil && in.refuses() {
		return errors.New("refused")
	}
	in.mu.Lock()
	if !slices.ContainsFunc(in.alerts, func(a store.Alert) bool { return a.ID == alert.ID }) {
		in.alerts = append(in.alerts, alert)
	}
	in.mu.Unlock()
	if in.loses != nil && in.loses() {
		return errors.New("the answer was lost")
	}
	return nil
}

func (in *inbox) take() (alerts []store.Alert) {
	in.mu.Lock()
	defer in.mu.Unlock()
	alerts, in.alerts = in.alerts, nil
	return alerts
}

func kindOf(alert store.Alert) string {
	if alert.Kind == store.Recovered {
		return "mended " + string(alert.Mends)
	}
	return string(alert.Kind)
}

// world is a site, its watcher's settings and its receiver, on a fake clock and a network in memory.
type world struct {
	*testing.T
	server *Server
	site   Site
	inbox  *inbox
	// slept is how far the wall clock has run ahead of the timers.
	slept atomic.Int64
	// offline cuts every connection, and silent those to the site.
	offline, silent atomic.Bool
	// onRequest, if set, is called as a request is written.
	onRequest func()
}

func inWorld(t *testing.T, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, server: InMemory(t, shop()), site: NewSite(), inbox: &inbox{}}
		w.site.Seeds, w.site.DB = []string{"http://shop.test"}, filepath.Join(t.TempDir(), "shop.db")
		test(w)
	})
}

func (w *world) now() time.Time { return time.Now().Add(time.Duration(w.slept.Load())) }

func (w *world) dial(ctx context.Context, network, address string) (net.Conn, error) {
	site, _ := w.server.LookupIP(ctx, "shop.test")
	to := netip.MustParseAddrPort(address)
	if w.offline.Load() || w.silent.Load() && to.Addr() == site[0] {
		return nil, &net.OpError{Op: "dial", Net: network, Addr: net.TCPAddrFromAddrPort(to), Err: syscall.EHOSTUNREACH}
	}
	conn, err := w.server.Dial(ctx, network, address)
	if err != nil || w.onRequest == nil {
		return conn, err
	}
	return tappedConn{conn, w.onRequest}, nil
}

type tappedConn struct {
	net.Conn
	onWrite func()
}

func (c tappedConn) Write(p []byte) (int, error) {
	c.onWrite()
	return c.Conn.Write(p)
}

func (w *world) watcher(others ...Site) *Watcher {
	w.Helper()
	watcher, err := New(Config{
		Now: w.now, Receivers: []notify.Receiver{w.inbox},
		Transport: &app.Transport{Options: fetch.Options{Dial: w.dial, LookupIP: w.server.LookupIP}},
	}, append(others, w.site))
	if err != nil {
		w.Fatal(err)
	}
	return watcher
}

// start runs a watcher until stop.
func (w *world) start(others ...Site) (stop func()) {
	ctx, cancel := context.WithCancel(w.Context())
	var running sync.WaitGroup
	watcher := w.watcher(others...)
	running.Go(func() {
		if err := watcher.Run(ctx); err != nil {
			w.Error(err)
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// once runs watch --once, which must raise exactly these kinds.
func (w *world) once(kinds ...string) []store.Alert {
	w.Helper()
	time.Sleep(time.Hour)
	raised, err := w.watcher().Once(w.Context())
	if err != nil && !errors.Is(err, errUnread) || raised != len(kinds) {
		w.Errorf("raised %d alerts: %v", raised, err)
	}
	return w.expect(kinds...)
}

func (w *world) expect(kinds ...string) []store.Alert {
	w.Helper()
	alerts := w.inbox.take()
	var got, told []string
	for _, alert := range alerts {
		got, told = append(got, kindOf(alert)), append(told, textOf(alert))
	}
	if !slices.Equal(got, kinds) {
		w.Fatalf("got %q, want %q\n%s", got, kinds, strings.Join(told, "\n"))
	}
	return alerts
}

func textOf(alert store.Alert) string {
	return fmt.Sprintln(alert.At, notify.Headline(alert)) + strings.Join(notify.Evidence(alert), "\n")
}

func (w *world) mentions(alert store.Alert, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(textOf(alert), part) {
			w.Errorf("%q is not in:\n%s", part, textOf(alert))
		}
	}
}

// everyPage wraps each page of the shop, and nil restores them.
func (w *world) everyPage(wrap func(http.HandlerFunc) http.HandlerFunc) {
	for path, page := range shop() {
		if path != "/robots.txt" && wrap != nil {
			w.server.Set(path, wrap(page))
		} else if path != "/robots.txt" {
			w.server.Set(path, page)
		}
	}
}
