package logs

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

const googleFile = `{"creationTime":"2026-01-01","prefixes":[{"ipv4Prefix":"66.249.66.0/24"},{"ipv6Prefix":"2001:4860:4801::/48"}]}`

func verifierWith(t *testing.T, file string) *Verifier {
	t.Helper()
	ranges, err := ReadRanges(strings.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	v := &Verifier{}
	v.AddRanges("Googlebot", ranges)
	return v
}

// claims gives a letter for each hit. A request is "CLIENT", then optionally "|FORWARDED" and "|AGENT".
func claims(t *testing.T, v *Verifier, requests ...string) (letters string, totals *Totals) {
	t.Helper()
	var log strings.Builder
	for _, request := range requests {
		parts := append(strings.Split(request, "|"), "", "")
		if parts[2] == "" {
			parts[2] = googlebot
		}
		fmt.Fprintf(&log, "%s %q\n", lineOf(parts[0], 1, "/a", 200, parts[2]), parts[1])
	}
	closed := robots.Parse([]byte("User-agent: *\nUser-agent: AdsBot-Google\nDisallow: /"))
	scanner := NewScanner(Config{Verifier: v, Rules: func(weburl.URL, time.Time) *robots.File { return closed }}, func(h *Hit) error {
		if letters += string("UVF"[h.Claim]); h.Forbidden == (h.Claim == Fake) {
			t.Errorf("a hit of %q is forbidden: %v", requests, h.Forbidden)
		}
		return nil
	})
	if err := scanner.Read(t.Context(), "log", strings.NewReader(log.String())); err != nil {
		t.Fatal(err)
	}
	return letters, &scanner.Totals
}

func TestClaimsByRanges(t *testing.T) {
	const person = "||" + browser
	var edges []string
	for i := range manyAddresses {
		edges = append(edges, fmt.Sprint("198.51.100.", i+1))
	}
	for name, c := range map[string]struct {
		requests []string
		want     string
		doubt    Doubt
	}{
		"direct":               {[]string{"66.249.66.1", "2001:4860:4801::1", "::ffff:66.249.66.2", "203.0.113.9", "66.249.66.0"}, "VVVFV", noDoubt},
		"only a fake":          {[]string{"203.0.113.9", "198.51.100.1" + person}, "F", noDoubt},
		"shared file":          {[]string{"66.249.66.1||Googlebot-Image/1.0", "66.249.66.1||AdsBot-Google", "203.0.113.9||GPTBot/1.2"}, "VUU", noDoubt},
		"forwarded":            {[]string{"10.0.0.1|66.249.66.1", "172.64.0.1|66.249.66.1, 10.0.0.2", "198.51.100.1|66.249.66.1", "127.0.0.1|203.0.113.9"}, "VVVF", noDoubt},
		"forged before proxy":  {[]string{"10.0.0.1|66.249.66.1, 203.0.113.9"}, "U", ForwardedByStranger},
		"forged with no proxy": {[]string{"203.0.113.9|66.249.66.1", "66.249.66.1", "198.51.100.1" + person}, "UV", ForwardedByStranger},
		"private proxy":        {[]string{"10.0.0.1", "::1", "162.158.1.1"}, "UUU", ProxyAddress},
		"public proxy":         {[]string{"198.51.100.1" + person, "198.51.100.1"}, "U", SuspectedProxy},
		"moved behind a CDN":   {append(slices.Repeat([]string{"198.51.100.1" + person}, 30), "66.249.66.1", "198.51.100.1", "203.0.113.9"), "VUF", ProxyAddress},
		"CDN":                  {edges, strings.Repeat("U", manyAddresses), SuspectedProxy},
		"many fakes":           {append(slices.Clone(edges), "66.249.66.1"), strings.Repeat("F", manyAddresses) + "V", noDoubt},
		"anonymised":           {[]string{"66.249.66.0", "203.0.113.0", "2001:db8::"}, "UUU", Anonymised},
		"partly anonymised":    {[]string{"66.249.66.1", "203.0.113.9", "203.0.113.0"}, "VFU", Anonymised},
		"hashed":               {[]string{"5f4dcc3b", "66.249.66.xxx", "-"}, "UUU", NoAddress},
	} {
		got, totals := claims(t, verifierWith(t, googleFile), c.requests...)
		if got != c.want || c.doubt != noDoubt && totals.Doubts[c.doubt] != int64(strings.Count(got, "U")) {
			t.Errorf("%s: got %s with the doubts %v, want %s", name, got, totals.Doubts, c.want)
		}
	}
	got, _ := claims(t, verifierWith(t, "127.0.0.2"), "127.0.0.2", "127.0.0.3")
	expect(t, "private ranges", got, "VF")
}

func TestBadRangesAreRefused(t *testing.T) {
	for file, cause := range map[string]string{
		"": "no range", `{"ips":[]}`: "no range", googleFile[:60]: "JSON", "<html>": "not a range", `{"prefixes":[{"v4":"192.0.2.0/24"}]}`: "number 1",
	} {
		if _, err := ReadRanges(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, want %q", file, err, cause)
		}
	}
}

// serveDNS answers on loopback from a table of names. The value "fail" is a server's failure.
func serveDNS(t *testing.T, records map[string]string) *net.Resolver {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	go func() {
		for buf := make([]byte, 1500); ; {
			n, from, err := conn.ReadFrom(buf)
			var m dnsmessage.Message
			if err != nil || m.Unpack(buf[:n]) != nil {
				return
			}
			question := m.Questions[0]
			m.Response, m.RecursionAvailable, m.Additionals = true, true, nil
			header := dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}
			switch value := records[question.Name.String()]; {
			case value == "":
				m.RCode = dnsmessage.RCodeNameError
			case value == "fail":
				m.RCode = dnsmessage.RCodeServerFailure
			case question.Type == dnsmessage.TypePTR:
				m.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.PTRResource{PTR: dnsmessage.MustNewName(value)}}}
			case question.Type == dnsmessage.TypeA:
				m.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: netip.MustParseAddr(value).As4()}}}
			}
			answer, _ := m.Pack()
			_, _ = conn.WriteTo(answer, from)
		}
	}()
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return (&net.Dialer{}).DialContext(ctx, "udp", conn.LocalAddr().String())
	}}
}

func TestClaimsByDNS(t *testing.T) {
	resolver := serveDNS(t, map[string]string{
		"1.2.0.192.in-addr.arpa.": "crawl-1.googlebot.com.", "crawl-1.googlebot.com.": "192.0.2.1",
		"2.2.0.192.in-addr.arpa.": "crawl-1.googlebot.com.", // which does not lead back
		"3.2.0.192.in-addr.arpa.": "notgooglebot.com.", "notgooglebot.com.": "192.0.2.3",
		"5.2.0.192.in-addr.arpa.": "fail",
		"6.2.0.192.in-addr.arpa.": "6.gae.googleusercontent.com.", "6.gae.googleusercontent.com.": "192.0.2.6",
	})
	requests := []string{"192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.4", "192.0.2.5", "192.0.2.6||FeedFetcher-Google", "192.0.2.4||GPTBot"}
	got, _ := claims(t, &Verifier{Resolver: resolver}, requests...)
	expect(t, "DNS alone", got, "VFFFUUU")
	both := verifierWith(t, googleFile)
	both.Resolver = resolver
	got, _ = claims(t, both, requests...)
	expect(t, "with ranges", got, "VFFFFUU")
}

func TestDownload(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/common-crawlers.json"), strings.HasSuffix(r.URL.Path, "/user-triggered-fetchers.json"):
			_, _ = io.WriteString(w, googleFile)
		case r.Host == "openai.com":
			_, _ = io.WriteString(w, "<html>Just a moment")
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	client := server.Client()
	transport := client.Transport.(*http.Transport)
	transport.TLSClientConfig.ServerName = "example.com"
	transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return (&net.Dialer{}).DialContext(ctx, network, server.Listener.Addr().String())
	}
	v := &Verifier{}
	v.Download(t.Context(), client)
	got, _ := claims(t, v, "66.249.66.1", "192.0.2.1", "192.0.2.1||GPTBot", "192.0.2.1||FeedFetcher-Google")
	expect(t, "claims", got, "VFUU")
	expect(t, "failures", []any{v.Failures["Googlebot"], v.Failures["bingbot"]}, "[<nil> https://www.bing.com/toolbox/bingbot.json answered 404]")
}

func TestFleetsNameKnownBots(t *testing.T) {
	for _, f := range fleets {
		for _, token := range f.tokens {
			if agent := robots.LookupAgent(token); !agent.Known || agent.Token != token {
				t.Errorf("%s is not in the catalogue", token)
			}
		}
	}
}
