package weburl

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

var awkwardTargets = []string{"/", "/a?", "/x%2Fy|z", "/50%-off?p=5%", "//x", "//x|y?z", "/ツ?b=ツ&a", "/%7E~[^]", "/a;b=c/*"}

func requestFor(u URL) *http.Request {
	return &http.Request{Method: http.MethodGet, URL: u.NetURL(), Header: http.Header{}}
}

func TestPreparedURLIsOnTheWire(t *testing.T) {
	for _, target := range awkwardTargets {
		u := mustParse(t, "http://a.test:81"+target)
		var direct, proxied bytes.Buffer
		req := requestFor(u)
		if err := req.Write(&direct); err != nil {
			t.Fatal(err)
		}
		req.URL = u.ProxyNetURL()
		if err := req.WriteProxy(&proxied); err != nil {
			t.Fatal(err)
		}
		want := u.Target()
		if target == "//x|y?z" {
			want = u.String() // the only form in which net/http can send it
		}
		for wire, want := range map[*bytes.Buffer]string{&direct: want, &proxied: u.String()} {
			if line, _ := bufio.NewReader(wire).ReadString('\r'); line != "GET "+want+" HTTP/1.1\r" {
				t.Errorf("%q is sent as %q, want %q", target, line, want)
			}
		}
	}
}

func TestPreparedURLReachesAnHTTP2Server(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Proto+" "+r.RequestURI)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	for _, target := range awkwardTargets {
		if strings.Contains(target, "%-") {
			continue // Go's server refuses it before a handler runs
		}
		u := mustParse(t, server.URL+target)
		resp, err := server.Client().Do(requestFor(u))
		if err != nil {
			t.Fatal(err)
		}
		got, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		if string(got) != "HTTP/2.0 "+u.Target() {
			t.Errorf("%q arrived as %q", u.Target(), got)
		}
	}
}
