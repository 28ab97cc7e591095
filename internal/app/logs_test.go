package app_test

import (
	"context"
	"crypto/tls"
	"net"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/policy/logs"
	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// emptyDNS knows no name.
type emptyDNS struct{}

func (emptyDNS) LookupAddr(context.Context, string) ([]string, error) {
	return nil, &net.DNSError{IsNotFound: true}
}

func (emptyDNS) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	return nil, &net.DNSError{IsNotFound: true}
}

// verify reads a real Googlebot's hit, a fake's and a GPTBot's, with every operator's host at a stand-in.
func verify(t *testing.T, lookup func(context.Context, string) ([]netip.Addr, error)) ([]logs.Claim, *app.LogReading) {
	ranges := testserver.Text(`{"prefixes":[{"ipv4Prefix":"66.249.66.0/27"}]}`)
	standIn := httptest.NewTLSServer(testserver.Start(t, testserver.Routes{"/robots.txt": testserver.Text("User-agent: *", "Disallow: /gptbot.json"), "*": ranges}))
	defer standIn.Close()
	trust := &tls.Config{InsecureSkipVerify: true}
	access := &app.Access{Options: fetch.Options{TLS: trust, LookupIP: lookup, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return (&net.Dialer{}).DialContext(ctx, network, standIn.Listener.Addr().String())
	}, AllowPrivate: true}}
	const request = ` - - [02/Jan/2026:10:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" `
	log := "66.249.66.1" + request + `"Googlebot/2.1"` + "\n203.0.113.9" + request + `"Googlebot/2.1"` + "\n66.249.66.1" + request + `"GPTBot/1.2"`
	run := app.LogRun{Logs: app.Logs{Verify: true}, Files: []string{"-"}, Resolver: emptyDNS{}, Access: func() (*app.Access, error) { return access, nil }}
	var claims []logs.Claim
	reading, err := run.Read(t.Context(), app.Console{Stdin: strings.NewReader(log)}, func(h *logs.Hit) error {
		claims = append(claims, h.Claim)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return claims, reading
}

func TestVerifyDownloadsOnlyWhatRobotsTxtAllows(t *testing.T) {
	claims, reading := verify(t, func(context.Context, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
	})
	if !slices.Equal(claims, []logs.Claim{logs.Verified, logs.Fake, logs.Unverified}) || !reading.Incomplete ||
		!strings.Contains(strings.Join(reading.Notices, "\n"), "the addresses of GPTBot could not be downloaded") {
		t.Errorf("got %v and %q", claims, reading.Notices)
	}
}

func TestVerifyOfflineCallsNothingFake(t *testing.T) {
	claims, reading := verify(t, func(ctx context.Context, host string) ([]netip.Addr, error) {
		return emptyDNS{}.LookupNetIP(ctx, "ip", host)
	})
	if !slices.Equal(claims, []logs.Claim{logs.Unverified, logs.Unverified, logs.Unverified}) || !reading.Incomplete {
		t.Errorf("got %v and %q", claims, reading.Notices)
	}
}
