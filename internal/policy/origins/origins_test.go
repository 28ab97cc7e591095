package origins

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"net/textproto"
	"strings"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

// serveFTP answers one session, with the given replies to PASS and to RETR.
func serveFTP(t *testing.T, login, retrieved string) string {
	control, data := listen(t), listen(t)
	go func() {
		conn, err := control.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		session := textproto.NewConn(conn)
		_ = session.PrintfLine("220 ready")
		for line, err := session.ReadLine(); err == nil; line, err = session.ReadLine() {
			switch {
			case line == "USER anonymous":
				_ = session.PrintfLine("331 password")
			case strings.HasPrefix(line, "PASS"):
				_ = session.PrintfLine("%s", login)
			case line == "TYPE I":
				_ = session.PrintfLine("200 binary")
			case line == "EPSV":
				_ = session.PrintfLine("229 (|||%d|)", data.Addr().(*net.TCPAddr).Port)
			case line == "RETR /robots.txt":
				if file, err := data.Accept(); err == nil && !strings.HasPrefix(retrieved, "550") {
					_ = session.PrintfLine("150 sending")
					_, _ = io.WriteString(file, "User-agent: *\nDisallow: /pub\n")
					file.Close()
				}
				_ = session.PrintfLine("%s", retrieved)
			default:
				_ = session.PrintfLine("502 no")
			}
		}
	}()
	return control.Addr().String()
}

func fetchListed(t *testing.T, opts fetch.Options, origin string) *robotscache.Result {
	t.Helper()
	transport, err := NewTransport(opts)
	if err != nil {
		t.Fatal(err)
	}
	u, _ := weburl.Parse(origin + "/robots.txt")
	transport.Listed(u)
	result, err := robotscache.Fetch(t.Context(), transport, u, robotscache.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestFTPOutcomes(t *testing.T) {
	for address, want := range map[string]string{
		serveFTP(t, "230 in", "226 done"):    "answered 200",
		serveFTP(t, "230 in", "550 missing"): "answered 404",
		serveFTP(t, "530 denied", ""):        "answered 403",
		serveFTP(t, "421 busy", ""):          "unreachable",
		serveFTP(t, "230 in", "426 cut"):     "unreachable",
	} {
		result := fetchListed(t, fetch.Options{}, "ftp://"+address)
		if !strings.Contains(result.Describe(), want) || want == "answered 200" && !strings.HasSuffix(result.File.Source(), "/pub\n") {
			t.Errorf("got %q, want %q", result.Describe(), want)
		}
	}
	silent := fetchListed(t, fetch.Options{Timeout: 50 * time.Millisecond}, "ftp://"+listen(t).Addr().String())
	if !strings.Contains(silent.Describe(), "timed out") {
		t.Errorf("a silent server gives %q", silent.Describe())
	}
}

func TestOnlyLoopbackLiteralsInAListPassTheGuard(t *testing.T) {
	for origin, wantDial := range map[string]bool{"http://127.0.0.9": true, "http://10.0.0.1": false, "http://a.test": false, "ftp://a.test": false} {
		dialed := make(chan string, 1)
		result := fetchListed(t, fetch.Options{
			LookupIP: func(context.Context, string) ([]netip.Addr, error) {
				return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
			},
			Dial: func(_ context.Context, _, address string) (net.Conn, error) {
				dialed <- address
				return nil, errors.New("fake dialer")
			},
		}, origin)
		if (len(dialed) > 0) != wantDial || strings.Contains(result.Describe(), "--allow-private") == wantDial {
			t.Errorf("%s: %d dials, %q", origin, len(dialed), result.Describe())
		}
	}
}
