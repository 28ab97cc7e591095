//go:build linux

package main

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/testkit/faults"
	"github.com/crawlvet/crawlvet/internal/testkit/receivers"
	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

var (
	openSite   = Text("User-agent: *", "Disallow: /cart")
	closedSite = Text("User-agent: *", "Disallow: /", "Disallow: /<script>")
)

func watchedSite(t *testing.T) *Server {
	return Start(t, Routes{"/robots.txt": openSite, "/": HTML("<title>Home</title><a href=/a>Boots</a>"), "/a": HTML("<title>Boots</title>Our boots")})
}

func alertsIn(t *testing.T, bodies []string) (kinds []store.AlertKind, ids []string) {
	t.Helper()
	for _, body := range bodies {
		var alert store.Alert
		if err := json.Unmarshal([]byte(body), &alert); err != nil {
			t.Fatal(err)
		}
		kinds, ids = append(kinds, alert.Kind), append(ids, alert.ID)
	}
	return kinds, slices.Compact(ids)
}

func TestFromInitToAnAlertAndItsHistory(t *testing.T) {
	t.Parallel()
	dir, site, hook := t.TempDir(), watchedSite(t), receivers.Webhook(t)
	run(t, dir, "watch").expect(t, 2, "crawlvet init")
	run(t, dir, "init", site.URL).expect(t, 0, "Wrote crawlvet.toml")
	run(t, dir, "init", site.URL).expect(t, 2, "left as it is")
	watch := func(flags ...string) ran {
		return run(t, dir, append([]string{"watch", "--rate", "0", "--webhook", hook.Address + "/hunter2"}, flags...)...)
	}
	watch("--test-alert").expect(t, 0, "webhook: accepted")
	watch("--once").expect(t, 0, "No new alert")
	site.Set("/robots.txt", closedSite)
	watch("--once").expect(t, 1, "blocks 2 URLs (2 indexable)", "line 2: Disallow: /")
	watch("--once").expect(t, 0, "not mended yet", "robots.txt blocks the start page")
	site.Set("/robots.txt", openSite)
	if rows := watch("--once", "--format", "jsonl").expect(t, 1).jsonRows(t); len(rows) != 1 || rows[0]["mends"] != "robots-changed" {
		t.Errorf("%v", rows)
	}
	if kinds, _ := alertsIn(t, hook.Accepted()); !slices.Equal(kinds, []store.AlertKind{"test", "robots-changed", "recovered"}) {
		t.Errorf("%q", kinds)
	}
	page := run(t, t.TempDir(), "report", "--config", filepath.Join(dir, "crawlvet.toml"), "-o", "-")
	page.expect(t, 0, `id="history"`, "from 0 in the run before", "Changed: it blocks more", "/&lt;script&gt;", "has its earlier rules again")
	if stored, err := os.ReadFile(filepath.Join(dir, "127.0.0.1.db")); err != nil || strings.Contains(string(stored), "hunter2") {
		t.Errorf("the store has the webhook's address, or: %v", err)
	}
}

func TestARenderedWatchSeesWhatScriptsDo(t *testing.T) {
	t.Parallel()
	const words = "We make boots by hand, and mend them for life. "
	site := newRenderRig(t, Routes{
		"/robots.txt": openSite,
		"/":           HTML("<title>Home</title><h1>Home</h1>" + words + "<a href=/a>Boots</a><a href=/b>Socks</a>"),
		"/a":          HTML("<title>Boots</title><h1>Boots</h1>" + words),
		"/b":          HTML("<title>Socks</title><h1>Socks</h1>" + words + "<script>fetch('/api/stock')</script>"),
		"/api/stock":  Text("3"),
	})
	once := func() ran {
		return site.withBrowser("watch", site.URL, "--once", "--render", "--rate", "0", "--key-page", "/a")
	}
	once().expect(t, 0, "alerts are only printed")
	site.Set("/robots.txt", Text("User-agent: *", "Disallow: /cart", "Disallow: /api/"))
	once().expect(t, 1, "[error]", "starves 1 page", site.URL+"/b")
	site.Set("/robots.txt", openSite)
	once().expect(t, 1, "earlier rules")
	for _, path := range []string{"/a", "/b"} { // a round judges the one, and the crawl the other
		site.Set(path, HTML("<title>"+path+"</title><h1>Sold out</h1>"+words+
			"<script>document.head.append(Object.assign(document.createElement('meta'), {name: 'robots', content: 'noindex'}))</script>"))
	}
	once().expect(t, 1, "2 pages cannot be indexed (noindex: 2)")
	once().expect(t, 0, "No new alert")
}

func TestCrawlTakesAProjectOfSeveralSites(t *testing.T) {
	t.Parallel()
	dir, first, second := t.TempDir(), watchedSite(t), watchedSite(t)
	config := filepath.Join(dir, "p.toml")
	text := "rate = 0\nmax-pages = 1\nslack = '$NOT_SET'\n[[site]]\nurl = '" + first.URL + "'\n[[site]]\nname = 'second'\nurl = '" + second.URL + "'\nexclude = '/a'\n"
	if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	run(t, t.TempDir(), "crawl", "--config", config, "--max-pages", "0").expect(t, 0, "== "+first.URL, "== "+second.URL)
	if first.Count("/a") != 1 || second.Count("/") != 1 || second.Count("/a") != 0 {
		t.Errorf("%q and %q", first.Targets(), second.Targets())
	}
	run(t, dir, "crawl", "--config", config, second.URL).expect(t, 0)
	run(t, dir, "history", "--config", config).expect(t, 2, "say which site", "second")
	if runs := run(t, dir, "history", "--config", config, "--site", "second", "--format", "jsonl").jsonRows(t); len(runs) != 2 {
		t.Errorf("%v", runs)
	}
	run(t, dir, "watch", "--config", config, "--once").expect(t, 2, "p.toml:3: slack: the environment variable NOT_SET is not set")
}

// Each kind of receiver takes its turn to hang and to refuse, and the watcher is killed with the alert unsent.
func TestAlertsOutlastBadReceiversAndAKill(t *testing.T) {
	t.Parallel()
	for turn := range 3 {
		site, all := watchedSite(t), []*receivers.Receiver{receivers.Webhook(t), receivers.Webhook(t), receivers.Mail(t, "me", "secret")}
		args := []string{
			"watch", site.URL, "--db", filepath.Join(t.TempDir(), "s.db"), "--rate", "0", "--robots-every", "200ms",
			"--webhook", all[0].Address, "--slack", all[1].Address, "--smtp", all[2].Address, "--email", "seo@a.test",
		}
		hanging, refusing, sound := all[turn], all[(turn+1)%3], all[(turn+2)%3]
		hanging.Set(receivers.Hanging)
		refusing.Set(receivers.Refusing)
		watcher := inBackground.Start(t, args...)
		faults.Await(t, "the first crawl", func() bool { return site.Count("/a") > 0 })
		site.Set("/robots.txt", closedSite)
		faults.Await(t, "the alert", func() bool { return len(sound.Accepted()) > 0 && len(hanging.Tried()) > 0 && len(refusing.Tried()) > 0 })
		refusing.Set(receivers.Accepting)
		faults.Await(t, "the next try", func() bool { return len(refusing.Accepted()) > 0 })
		rounds := site.Count("/robots.txt")
		faults.Await(t, "more rounds", func() bool { return site.Count("/robots.txt") > rounds+2 })
		watcher.Kill()

		hanging.Set(receivers.Accepting)
		inBackground.Start(t, append(args, "--once")...).Expect(0)
		_, ids := alertsIn(t, all[0].Tried())
		for i, receiver := range all {
			if len(ids) != 1 || len(receiver.Accepted()) != 1 || slices.ContainsFunc(receiver.Tried(), func(m string) bool { return !strings.Contains(m, ids[0]) }) {
				t.Errorf("turn %d: receiver %d accepted %d of %q; ids %q", turn, i, len(receiver.Accepted()), receiver.Tried(), ids)
			}
		}
	}
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func metricsAt(address string) string {
	resp, err := http.Get("http://" + address + "/metrics")
	if err != nil {
		return ""
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	return string(text)
}

func TestTwoWatchersOfOneDatabaseAlertOnce(t *testing.T) {
	t.Parallel()
	db, site, hook := testpg.Start(t).Database(t), watchedSite(t), receivers.Webhook(t)
	var watchers []*faults.Process
	addresses := []string{freeAddress(t), freeAddress(t)}
	for _, address := range addresses {
		watchers = append(watchers, inBackground.Start(t, "watch", site.URL, "--db", db, "--rate", "0", "--robots-every", "200ms", "--webhook", hook.Address, "--metrics", address))
	}
	for _, address := range addresses {
		faults.Await(t, "the figures", func() bool {
			text := metricsAt(address)
			return strings.Contains(text, `crawlvet_site_indexable_pages{name="",site="`+site.URL+`"} 2`) && strings.Contains(text, `good_round_timestamp_seconds{name="",site="`+site.URL+`"} 1.`)
		})
	}
	change := func(rules http.HandlerFunc) {
		sent := len(hook.Accepted())
		site.Set("/robots.txt", rules)
		faults.Await(t, "the alert", func() bool { return len(hook.Accepted()) > sent })
		rounds := site.Count("/robots.txt")
		faults.Await(t, "more rounds", func() bool { return site.Count("/robots.txt") > rounds+3 })
	}
	change(closedSite)
	change(openSite)
	watchers[0].Signal(syscall.SIGTERM)
	watchers[0].Expect(0)
	change(closedSite)
	if kinds, _ := alertsIn(t, hook.Tried()); !slices.Equal(kinds, []store.AlertKind{"robots-changed", "recovered", "robots-changed"}) {
		t.Errorf("%q", kinds)
	}
	if runs := run(t, t.TempDir(), "history", "--db", db, "--format", "jsonl").jsonRows(t); len(runs) != 1 {
		t.Errorf("the site was crawled %d times", len(runs))
	}
}
