// Package realsite serves Debian's WordPress and DokuWiki on loopback, each from
// a stock install in a folder of its own. Neither can reach another host, and a
// crawl that is given [Site.Flags] or [Site.Dial] meets a stand-in for every one.
//
// To try them by hand: go run ./internal/testkit/realsite/serve
package realsite

import (
	"bytes"
	"embed"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
)

//go:embed php
var phpFiles embed.FS

// The administrator of either site.
const (
	User     = "admin"
	Password = "correct-horse"
)

// T is the part of testing.TB that a site needs, so that a program can serve one too.
type T interface {
	testenv.T
	Cleanup(func())
}

// Site is a PHP application behind a server that records its requests.
type Site struct {
	// URL is the origin, such as http://127.0.0.1:41234.
	URL string
	*standIn

	t        T
	dir      string
	php      string
	bootFile string // PHP that loads the application for a script

	mu       sync.Mutex
	requests []string
}

// sealed takes from PHP every way to another host, DNS and mail included.
var sealed = []string{
	"-d", "allow_url_fopen=0", "-d", "display_errors=0", "-d", "log_errors=1",
	"-d", "disable_functions=fsockopen,pfsockopen,stream_socket_client,socket_connect,curl_exec,curl_multi_exec," +
		"gethostbyname,gethostbynamel,gethostbyaddr,dns_get_record,checkdnsrr,getmxrr,mail",
}

// newSite takes a folder and an address. The application is installed next, and then served.
func newSite(t T) (*Site, *httptest.Server) {
	t.Helper()
	s := &Site{t: t, php: testenv.Program(t, "php")}
	var err error
	s.dir, err = os.MkdirTemp("", "realsite") // short, for the sake of a socket's path
	s.check(err)
	t.Cleanup(func() { os.RemoveAll(s.dir) })
	s.check(os.CopyFS(s.dir, phpFiles))
	front := httptest.NewUnstartedServer(nil)
	t.Cleanup(front.Close)
	s.URL = "http://" + front.Listener.Addr().String()
	s.standIn = newStandIn(t, front)
	return s, front
}

func (s *Site) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("%v\n%s", err, s.Log())
	}
}

func (s *Site) path(names ...string) string {
	return filepath.Join(s.dir, filepath.Join(names...))
}

func (s *Site) write(name, text string) {
	s.t.Helper()
	s.check(os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	s.check(os.WriteFile(s.path(name), []byte(text), 0o644))
}

// linkAll links to the files of a package's folder, but for those named.
func (s *Site) linkAll(from, to string, except ...string) {
	s.t.Helper()
	entries, err := os.ReadDir(from)
	s.check(err)
	s.check(os.MkdirAll(s.path(to), 0o755))
	for _, entry := range entries {
		if !slices.Contains(except, entry.Name()) {
			s.check(os.Symlink(filepath.Join(from, entry.Name()), s.path(to, entry.Name())))
		}
	}
}

// Log returns what PHP and the database have logged.
func (s *Site) Log() string {
	text, _ := os.ReadFile(s.path("log"))
	return string(text)
}

func (s *Site) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "SITE_URL="+s.URL, "SITE_USER="+User, "SITE_PASSWORD="+Password)
	endWithParent(cmd)
	return cmd
}

// start runs a server until the test ends, and waits for it to listen.
func (s *Site) start(network, address, program string, args ...string) {
	s.t.Helper()
	logFile, err := os.OpenFile(s.path("log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	s.check(err)
	defer logFile.Close()
	cmd := s.command(program, args...)
	cmd.Stdout, cmd.Stderr = logFile, logFile
	s.check(cmd.Start())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	s.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-exited
	})
	for {
		if conn, err := net.Dial(network, address); err == nil {
			conn.Close()
			return
		}
		select {
		case <-exited:
			s.t.Fatalf("%s ended (%v):\n%s", program, cmd.ProcessState, s.Log())
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// serve puts PHP's own web server behind the front.
func (s *Site) serve(front *httptest.Server, root, router string) {
	s.t.Helper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	address := free.Addr().String()
	s.check(free.Close())
	s.start("tcp", address, s.php, slices.Concat(sealed, []string{
		"-d", "error_log=" + s.path("log"), "-d", "session.save_path=" + s.dir, "-d", "opcache.revalidate_freq=0",
		"-q", "-S", address, "-t", root, s.path("php", router),
	})...)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	proxy.Transport, proxy.ErrorLog = &http.Transport{DisableKeepAlives: true}, log.New(io.Discard, "", 0)
	front.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.URL.RequestURI())
		s.mu.Unlock()
		proxy.ServeHTTP(w, r)
	})
	front.Start()
}

// Requests returns the path and query of each request so far.
func (s *Site) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// PHP runs code with the application loaded, and returns what it prints.
// The code finds args from $argv[1] on.
func (s *Site) PHP(code string, args ...string) string {
	s.t.Helper()
	return s.run(fmt.Sprintf("require %q; %s", s.path("php", s.bootFile), code), args...)
}

func (s *Site) run(code string, args ...string) string {
	s.t.Helper()
	cmd := s.command(s.php, slices.Concat(sealed, []string{"-r", code, "--"}, args)...)
	var problems bytes.Buffer
	cmd.Stderr = &problems
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("PHP failed (%v) on %s\n%s%s", err, code, out, &problems)
	}
	return string(out)
}

// signIn posts a form as a browser would, and returns the value of a Cookie header.
func (s *Site) signIn(target string, form url.Values, sessionCookie string) string {
	s.t.Helper()
	jar, err := cookiejar.New(nil)
	s.check(err)
	client := &http.Client{
		Jar: jar, Transport: &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	resp, err := client.PostForm(s.URL+target, form)
	s.check(err)
	resp.Body.Close()
	var pairs []string
	for _, path := range []string{"/", "/wp-admin/"} {
		for _, cookie := range jar.Cookies(resp.Request.URL.ResolveReference(&url.URL{Path: path})) {
			if !slices.Contains(pairs, cookie.String()) {
				pairs = append(pairs, cookie.String())
			}
		}
	}
	header := strings.Join(pairs, "; ")
	if resp.StatusCode != http.StatusFound || !strings.Contains(header, sessionCookie) {
		s.t.Fatalf("signing in gave %s and the cookies %q\n%s", resp.Status, header, s.Log())
	}
	return header
}
