package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/policy/origins"
)

// anyRate lifts the limit for the one address of manyOrigins, where a test is about something else.
const anyRate = "--rate-per-address=1e6"

// manyOrigins is one loopback server under the names s0.localhost, s1.localhost and so on.
type manyOrigins struct {
	port, deadPort int

	mu       sync.Mutex
	requests map[int]int
}

func serveOrigins(t *testing.T, answer func(site int, w http.ResponseWriter, r *http.Request)) *manyOrigins {
	m := &manyOrigins{requests: map[int]int{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, _, _ := strings.Cut(r.Host, ".")
		site, _ := strconv.Atoi(name[1:])
		if r.URL.Path != "/robots.txt" {
			t.Errorf("%s was asked for %s", r.Host, r.URL)
		}
		m.mu.Lock()
		m.requests[site]++
		m.mu.Unlock()
		answer(site, w, r)
	}))
	t.Cleanup(server.Close)
	// The dead port is one that this test holds, and that hangs up on everyone.
	dead, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dead.Close() })
	go func() {
		for conn, err := dead.Accept(); err == nil; conn, err = dead.Accept() {
			conn.Close()
		}
	}()
	m.port, m.deadPort = server.Listener.Addr().(*net.TCPAddr).Port, dead.Addr().(*net.TCPAddr).Port
	return m
}

func (m *manyOrigins) origin(site int) string {
	return fmt.Sprintf("http://s%d.localhost:%d", site, m.port)
}

func (m *manyOrigins) asked(site int) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests[site]
}

// In a flaky set, one origin in twenty is dead or hangs.
func hangs(site int) bool  { return site%40 == 7 }
func isDead(site int) bool { return site%40 == 27 }

func serveFlakyOrigins(t *testing.T) *manyOrigins {
	return serveOrigins(t, func(site int, w http.ResponseWriter, r *http.Request) {
		if hangs(site) {
			<-r.Context().Done()
			return
		}
		w.Header().Set("Cache-Control", "max-age=0")
		_, _ = io.WriteString(w, "User-agent: *\nDisallow: /"+strconv.Itoa(site%2)+"\n")
	})
}

func (m *manyOrigins) flakyOrigin(site int) string {
	if isDead(site) {
		return fmt.Sprintf("http://s%d.localhost:%d", site, m.deadPort)
	}
	return m.origin(site)
}

func TestCheckAndSurveyKeepTheRateOfAnAddress(t *testing.T) {
	const sites = 20
	for _, args := range [][]string{{"check"}, {"survey"}, {"survey", "--rate-per-address", "25"}} {
		arrivals := make(chan time.Time, sites)
		m := serveOrigins(t, func(int, http.ResponseWriter, *http.Request) { arrivals <- time.Now() })
		dir, start := listIn(t, sites, m.origin), time.Now()
		run(t, dir, append(args, "-i", "list.txt", "--allow-private")...).expect(t, 0)
		gap := 20 * time.Millisecond
		if len(args) > 1 {
			gap = 40 * time.Millisecond
		}
		for i := range sites {
			if after := (<-arrivals).Sub(start); after < time.Duration(i)*gap {
				t.Errorf("%q: request %d came after %v", args, i+1, after)
			}
		}
	}
	run(t, t.TempDir(), "survey", "a.test", "--rate-per-address", "-1").expect(t, 2, "--rate-per-address")
}

func TestProgressSaysWhyASurveyIsSlow(t *testing.T) {
	backlog := origins.Backlog{Address: netip.MustParseAddr("203.0.113.5"), PerSecond: 50, Left: 48 * time.Second}
	progress := origins.Progress{Done: 1200, Backlog: &backlog}
	if got, want := fetchStatus(progress, time.Minute), "1,200 done; 48s more: sites share 203.0.113.5 (--rate-per-address 50)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	backlog.Slowed, backlog.PerSecond = true, 12.5
	if got, want := fetchStatus(progress, time.Minute), "1,200 done; 48s more: slowed to 12.5 a second, as 203.0.113.5 refused requests"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// listIn writes list.txt in a new folder, and returns the folder.
func listIn(t *testing.T, lines int, line func(n int) string) string {
	dir := t.TempDir()
	var text []byte
	for n := range lines {
		text = append(append(text, line(n)...), '\n')
	}
	if err := os.WriteFile(filepath.Join(dir, "list.txt"), text, 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}
