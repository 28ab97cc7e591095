package realsite

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// standIn answers for every host but the site: with no robots.txt, and a small
// page at any other path. Its certificate is for no such host.
type standIn struct {
	site          *httptest.Server
	plain, secure *httptest.Server // plain is a proxy too

	mu      sync.Mutex
	outside []string
}

func newStandIn(t T, site *httptest.Server) *standIn {
	s := &standIn{site: site}
	s.plain, s.secure = httptest.NewServer(s), httptest.NewUnstartedServer(s)
	s.secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.secure.StartTLS()
	t.Cleanup(s.plain.Close)
	t.Cleanup(s.secure.Close)
	return s
}

// Proxy is the URL of a proxy that leads to the site and to the stand-in, and nowhere else.
func (s *standIn) Proxy() string { return s.plain.URL }

// Flags are those that keep a crawlvet command from reaching outside.
func (s *standIn) Flags() []string { return []string{"--proxy", s.Proxy(), "--insecure"} }

// Dial and LookupIP do the same for fetch.Options, which also needs Insecure.
func (s *standIn) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	server := s.plain
	if address == s.site.Listener.Addr().String() {
		server = s.site
	} else if strings.HasSuffix(address, ":443") {
		server = s.secure
	}
	return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
}

// LookupIP gives every name one public address, which Dial never connects to.
func (s *standIn) LookupIP(context.Context, string) ([]netip.Addr, error) {
	return []netip.Addr{netip.AddrFrom4([4]byte{93, 184, 216, 34})}, nil
}

// Outside returns the host, path and query of each request that the stand-in has answered.
func (s *standIn) Outside() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.outside)
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		s.tunnel(w, r)
	case r.Host == s.site.Listener.Addr().String():
		s.site.Config.Handler.ServeHTTP(w, r)
	default:
		s.mu.Lock()
		s.outside = append(s.outside, r.Host+r.URL.RequestURI())
		s.mu.Unlock()
		if r.URL.Path == "/robots.txt" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, "<!doctype html><title>Another site</title><p>This page stands in for another site.")
	}
}

func (s *standIn) tunnel(w http.ResponseWriter, r *http.Request) {
	server, err := s.Dial(r.Context(), "tcp", r.Host)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(client, server)
		client.Close()
	}()
	_, _ = io.Copy(server, client)
}
