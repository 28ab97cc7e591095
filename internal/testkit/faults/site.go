// Package faults is for tests: a site that misbehaves and logs what it receives,
// the invariants that every crawl of it must keep, and crawlvet as a process to
// kill, pause and starve.
package faults

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
)

// Site is any number of hosts on loopback, each at an address of its own.
type Site struct {
	t        testing.TB
	hosts    []*Host
	requests atomic.Int64
	open     atomic.Int64 // connections

	mu            sync.Mutex
	interruptions []time.Time
}

// NewSite returns a site with no hosts. They stop when the test ends.
func NewSite(t testing.TB) *Site { return &Site{t: t} }

// Host is one origin. Its pages form a tree: "/" is page 0, and each links to
// its children, to pages seen before, and to a path that robots.txt forbids.
type Host struct {
	// Name, if set, ends in ".localhost", and puts the host on 127.0.0.1.
	Name  string
	Pages int // at least 1
	// Width, if set, stops the tree from growing wider, so that a crawl finds new
	// pages until its end and not only in its first tenth.
	Width int
	// Menu is the number of links that all pages share.
	Menu    int
	Latency time.Duration
	Delay   time.Duration // the Crawl-delay
	// Robots, if set, gives the answer to the n-th request for robots.txt, from 0.
	Robots func(n int) Robots
	// Certificate, if set, makes the host speak HTTPS and HTTP/2.
	Certificate Certificate
	// Faults are linked from "/".
	Faults []Fault

	site   *Site
	origin string

	mu          sync.Mutex
	log         []Request
	robotsAsked int
}

// Robots is one answer to a request for robots.txt.
type Robots struct {
	Status   int      // zero means 200
	Disallow []string // prefixes, besides /private/
	MaxAge   time.Duration
	// Location makes the answer a redirect. What it leads to must forbid the same.
	Location string
}

// Request is one line of a host's log.
type Request struct {
	Target  string
	Arrived time.Time
	// RetryAfter is the wait that the answer asked for.
	RetryAfter time.Duration
	Robots     *Robots // the answer, if the target is /robots.txt
}

// Add starts a host.
func (s *Site) Add(h *Host) *Host {
	s.t.Helper()
	n := len(s.hosts)
	addr := netip.AddrFrom4([4]byte{127, 1, byte(n / 250), byte(n%250 + 1)})
	if h.Name != "" {
		addr = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	listener, err := net.Listen("tcp", netip.AddrPortFrom(addr, 0).String())
	if err != nil {
		testenv.Missing(s.t, fmt.Sprintf("a socket on %s (%v)", addr, err))
	}
	h.site, h.Pages, h.origin = s, max(h.Pages, 1), "http://"+listener.Addr().String()
	if h.Name != "" {
		h.origin = strings.Replace(h.origin, addr.String(), h.Name, 1)
	}
	server := &http.Server{Handler: h, ConnState: s.countConnection, ErrorLog: log.New(io.Discard, "", 0)}
	serve := server.Serve
	if h.Certificate != NoTLS {
		h.origin = "https" + strings.TrimPrefix(h.origin, "http")
		server.TLSConfig = h.Certificate.config(s.t, addr)
		serve = func(l net.Listener) error { return server.ServeTLS(l, "", "") }
	}
	go serve(listener) //nolint:errcheck // it ends with Close
	s.t.Cleanup(func() { server.Close() })
	s.hosts = append(s.hosts, h)
	return h
}

func (s *Site) countConnection(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		s.open.Add(1)
	case http.StateClosed, http.StateHijacked:
		s.open.Add(-1)
	}
}

// Seeds returns the first page of each host.
func (s *Site) Seeds() []string {
	var seeds []string
	for _, h := range s.hosts {
		seeds = append(seeds, h.URL("/"))
	}
	return seeds
}

// Requests returns the number that the hosts have received.
func (s *Site) Requests() int { return int(s.requests.Load()) }

// Interrupted notes that the crawler has just been killed or paused, or has lost
// its store, so that it may repeat requests whose answers it could not record.
func (s *Site) Interrupted() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.interruptions = append(s.interruptions, time.Now())
}

// Drain waits until every connection has closed, and so all that was sent is logged.
func (s *Site) Drain() {
	s.t.Helper()
	Await(s.t, "the site's connections to close", func() bool { return s.open.Load() == 0 })
}

// Await waits for a condition, for longer than the busiest machine needs.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// URL returns the address of a path on the host.
func (h *Host) URL(path string) string { return h.origin + path }

// Log returns the requests that the host has received, in order.
func (h *Host) Log() []Request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.log)
}

func (h *Host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, fault, tries := h.receive(r.RequestURI)
	sleep(r, h.Latency)
	w.Header().Set("Content-Type", "text/html")
	if request.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(request.RetryAfter.Seconds())))
	}
	switch n, isPage := h.pageAt(r.RequestURI); {
	case request.Robots != nil:
		h.writeRobots(w, request.Robots)
	case fault != nil:
		fault.Serve(w, r, tries)
	case isPage:
		h.writePage(w, n)
	default:
		http.NotFound(w, r)
	}
}

// receive logs a request. If it is for a fault, tries counts the same ones before it.
func (h *Host) receive(target string) (request Request, fault *Fault, tries int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	request = Request{Target: target, Arrived: time.Now()}
	if target == "/robots.txt" {
		request.Robots = &Robots{}
		if h.Robots != nil {
			*request.Robots = h.Robots(h.robotsAsked)
		}
		h.robotsAsked++
	} else if i := slices.IndexFunc(h.Faults, func(f Fault) bool { return strings.HasPrefix(target, f.Path) }); i >= 0 {
		fault = &h.Faults[i]
		for _, before := range h.log {
			if before.Target == target {
				tries++
			}
		}
		if tries == 0 {
			request.RetryAfter = fault.RetryAfter
		}
	}
	h.log = append(h.log, request)
	h.site.requests.Add(1)
	return request, fault, tries
}

// sleep ends early if the client leaves, and reports whether it stayed.
func sleep(r *http.Request, d time.Duration) bool {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-r.Context().Done():
		}
	}
	return r.Context().Err() == nil
}
