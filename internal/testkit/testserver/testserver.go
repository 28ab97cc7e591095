// Package testserver serves scripted sites and records what they receive, since
// tests of politeness assert on that.
package testserver

import (
	"context"
	"hash/fnv"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Routes answer requests. A key is a target as sent ("/a?b"), the same after a
// host ("a.test/a?b"), or "*" for all others, which otherwise get 404.
type Routes map[string]http.HandlerFunc

// Request is one that the server received.
type Request struct {
	Host, Target string
	Header       http.Header
	At           time.Time
}

// Server is a running site.
type Server struct {
	// URL is the origin of a server on a socket.
	URL string

	mu       sync.Mutex
	routes   Routes
	requests []Request
	pipes    *pipeListener
}

// Start serves routes on a loopback socket until the test ends.
func Start(t testing.TB, routes Routes) *Server {
	s := &Server{routes: routes}
	server := httptest.NewServer(s)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// InMemory serves routes for every host name, to clients that use its Dial and
// LookupIP. With no socket, it can run under testing/synctest's clock.
func InMemory(t testing.TB, routes Routes) *Server {
	s := &Server{routes: routes, pipes: &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}}
	server := &http.Server{Handler: s}
	go server.Serve(s.pipes) //nolint:errcheck // it ends when the server is closed
	t.Cleanup(func() { server.Close() })
	return s
}

// LookupIP gives each name a documentation address of its own, which the guard takes for public.
func (s *Server) LookupIP(_ context.Context, host string) ([]netip.Addr, error) {
	if strings.HasSuffix(host, ".invalid") {
		return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}
	hash := fnv.New64a()
	hash.Write([]byte(host))
	return []netip.Addr{netip.AddrFrom16([16]byte(hash.Sum([]byte{0x20, 0x01, 0x0d, 0xb8, 0, 0, 0, 0})))}, nil
}

// Dial connects to the server in memory, whatever the address.
func (s *Server) Dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case s.pipes.conns <- server:
		return client, nil
	case <-s.pipes.closed:
		return nil, net.ErrClosed
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, Request{r.Host, r.RequestURI, r.Header, time.Now()})
	handler := http.NotFound
	for _, key := range []string{"*", r.RequestURI, r.Host + r.RequestURI} {
		if h := s.routes[key]; h != nil {
			handler = h
		}
	}
	s.mu.Unlock()
	handler(w, r)
}

// Set changes one route.
func (s *Server) Set(key string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes[key] = handler
}

// Requests returns what was received, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Targets returns the path and query of each request, in order.
func (s *Server) Targets() []string {
	var targets []string
	for _, r := range s.Requests() {
		targets = append(targets, r.Target)
	}
	return targets
}

// Count returns how often a key, written as in Routes, was requested.
func (s *Server) Count(key string) int {
	return len(slices.DeleteFunc(s.Requests(), func(r Request) bool { return r.Target != key && r.Host+r.Target != key }))
}

// ShortestGap returns the least time between two requests in a row.
func (s *Server) ShortestGap() time.Duration {
	shortest, requests := time.Duration(1<<63-1), s.Requests()
	for i := 1; i < len(requests); i++ {
		shortest = min(shortest, requests[i].At.Sub(requests[i-1].At))
	}
	return shortest
}

// Forget clears the record.
func (s *Server) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}

type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error   { close(l.closed); return nil }
func (l *pipeListener) Addr() net.Addr { return &net.TCPAddr{} }
