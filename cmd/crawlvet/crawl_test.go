package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func TestCrawlSummarySaysWhatWasBlockedAndByWhichLine(t *testing.T) {
	t.Parallel()
	site := Start(t, Routes{
		"/robots.txt": Text("User-agent: *", "Disallow: /admin/", "Disallow: /*?sort= # \x1b[2J"),
		"/":           Links("/a", "/admin/1", "/admin/2", "/a?sort=up"),
		"/a":          Links(),
	})
	dir := t.TempDir()
	got := run(t, dir, "crawl", site.URL).expect(t, 0, "complete", "2 OK", "2    line 2: Disallow: /admin/", "1    line 3: Disallow: /*?sort=", "--db 127.0.0.1.db")
	if strings.Contains(got.stdout+got.stderr, "\x1b") {
		t.Error("an escape code reached the terminal")
	}
	if targets := site.Targets(); !slices.Equal(targets, []string{"/robots.txt", "/", "/sitemap.xml", "/a"}) {
		t.Errorf("the server received %q", targets)
	}
	if files, _ := os.ReadDir(dir); len(files) != 1 || files[0].Name() != "127.0.0.1.db" {
		t.Errorf("the crawl left %v", files)
	}
}

func TestCrawlNeverEndsInAnEmptySuccess(t *testing.T) {
	for name, c := range map[string]struct {
		routes Routes
		code   int
		says   string
	}{
		"blocked seed":       {Routes{"/robots.txt": Text("User-agent: *", "Disallow: /")}, 1, "is blocked by robots.txt, line 2: Disallow: /"},
		"blocked target":     {Routes{"/robots.txt": Text("User-agent: *", "Disallow: /en"), "/": Redirect("/en/")}, 1, "/en/, which is blocked by robots.txt"},
		"unreachable robots": {Routes{"/robots.txt": Answer(503, "")}, 3, "robots.txt is unreachable (it answered 503 Service Unavailable)"},
		"long delay":         {Routes{"/robots.txt": Text("User-agent: *", "Crawl-delay: 600")}, 3, "Run the same command again after"},
		"another site":       {Routes{"/": Redirect("http://127.0.0.2:1/")}, 0, "crawlvet crawl http://127.0.0.2:1/"},
		"needs a password":   {Routes{"*": Answer(401, "")}, 0, "--user"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t, t.TempDir(), "crawl", Start(t, c.routes).URL, "--rate", "0", "--max-wait", "900ms", "--db", testpg.Store(t, "s.db")).expect(t, c.code, c.says)
		})
	}
}

func TestBareAddressOfAPlainServerSaysWhatToType(t *testing.T) {
	t.Parallel()
	site, dir := Start(t, Routes{"/": Links()}), t.TempDir()
	run(t, dir, "crawl", strings.TrimPrefix(site.URL, "http://")).expect(t, 3, "give it as "+site.URL)
	run(t, dir, "crawl", site.URL).expect(t, 0, "1 OK")
}

func TestCrawlPaceOnASocket(t *testing.T) {
	t.Parallel()
	site := Start(t, Routes{"/robots.txt": Text("User-agent: *", "Crawl-delay: 0.1"), "/": Links("/1", "/2", "/3", "/4", "/5")})
	run(t, t.TempDir(), "crawl", site.URL, "--rate", "0", "--conns", "16", "--db", testpg.Store(t, "s.db")).expect(t, 0)
	if gap := site.ShortestGap(); gap < 100*time.Millisecond || len(site.Targets()) != 8 {
		t.Errorf("shortest gap %v in %q", gap, site.Targets())
	}
}

func TestCrawlKeepsCredentialsToItself(t *testing.T) {
	t.Parallel()
	other := Start(t, Routes{})
	site := Start(t, Routes{"/": Links(other.URL + "/out")})
	dir, port := t.TempDir(), site.URL[strings.LastIndex(site.URL, ":")+1:]
	got := run(t, dir, "crawl", "http://staging.test:"+port, "--resolve", "staging.test:"+port+":127.0.0.1", "--allow-private", "--external",
		"--rate", "0", "--user", "me:hunter2", "--header", "X-Token: hunter2", "--db", "s.db").expect(t, 0)
	for _, r := range site.Requests() {
		if r.Header.Get("X-Token") != "hunter2" || r.Header.Get("Authorization") != "Basic bWU6aHVudGVyMg==" {
			t.Errorf("%s lacked the credentials", r.Target)
		}
	}
	for _, r := range other.Requests() {
		if r.Header.Get("X-Token")+r.Header.Get("Authorization") != "" {
			t.Errorf("the other origin's %s got credentials", r.Target)
		}
	}
	stored, _ := os.ReadFile(filepath.Join(dir, "s.db"))
	if all := got.stdout + got.stderr + string(stored); other.Count("/out") != 1 || strings.Contains(all, "hunter2") || strings.Contains(all, "bWU6aHVudGVyMg") {
		t.Errorf("a secret was printed or stored, or the link was not checked: %q", other.Targets())
	}
}

// tangle is a site of n pages with links, redirects, forbidden paths and a sitemap.
func tangle(n int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var i int
		switch kind, number, _ := strings.Cut(r.URL.Path[1:], "/"); kind {
		case "robots.txt":
			Text("User-agent: *", "Disallow: /p/*7$", "Allow: /p/17$")(w, r)
		case "sitemap.xml":
			Text(fmt.Sprintf("http://%s/p/%d", r.Host, n), "http://"+r.Host+"/p/3")(w, r)
		case "old":
			Redirect("/p/"+number)(w, r)
		case "gone":
			http.NotFound(w, r)
		default:
			_, _ = fmt.Sscan(number, &i) // the home page is page 0
			HTML(fmt.Sprintf(`<title>%d</title><img src="/i/%d.png"><a href="/p/%d">a</a><a href="/p/%d">b</a><a href="/old/%d">c</a>
				<a href="/gone/%d">d</a><a rel=nofollow href="/p/%d">e</a>`, i, i%9, (2*i+1)%n, (2*i+2)%n, i*31%n, i%5, (i+40)%n))(w, r)
		}
	}
}

func TestKilledTenTimesExportsTheSameRows(t *testing.T) {
	t.Parallel()
	brokenDB := testpg.Store(t, "broken.db")
	var countdown atomic.Int64
	due := make(chan struct{}, 1)
	page := tangle(1500)
	site := Start(t, Routes{"*": func(w http.ResponseWriter, r *http.Request) {
		if countdown.Add(-1) == 0 {
			due <- struct{}{}
		}
		page(w, r)
	}})
	dir, crawl := t.TempDir(), []string{"crawl", site.URL, "--rate", "0", "--conns", "4", "--lease", "1s", "--db"}
	run(t, dir, append(crawl, "whole.db")...).expect(t, 0)

	random := rand.New(rand.NewPCG(1, 2))
	for kill := range 10 {
		countdown.Store(1 + random.Int64N(int64(30+25*kill)))
		cmd := exec.Command("crawlvet", append(crawl, brokenDB)...)
		cmd.Dir = dir
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		select {
		case <-due:
		case <-time.After(time.Minute):
			t.Fatal("the crawl ended before its kill")
		}
		time.Sleep(time.Duration(random.IntN(2000)) * time.Microsecond)
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	countdown.Store(0)
	run(t, dir, append(crawl, brokenDB)...).expect(t, 0, "resuming the crawl")
	for _, what := range []string{"pages", "links"} {
		whole := run(t, dir, "export", what, "--format", "jsonl", "--db", "whole.db").expect(t, 0).stdout
		broken := run(t, dir, "export", what, "--format", "jsonl", "--db", brokenDB).expect(t, 0).stdout
		if whole != broken || strings.Count(whole, "\n") < 1500 {
			t.Errorf("%s: %d rows unbroken, %d after the kills, equal: %v", what, strings.Count(whole, "\n"), strings.Count(broken, "\n"), whole == broken)
		}
	}
	for _, target := range site.Targets() {
		if strings.HasPrefix(target, "/p/") && strings.HasSuffix(target, "7") && target != "/p/17" {
			t.Fatalf("the forbidden %s was requested", target)
		}
	}
}

func TestCtrlCStopsCleanly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send Ctrl-C to one process")
	}
	t.Parallel()
	reached := make(chan struct{})
	site := Start(t, Routes{"/": Links("/a", "/b", "/c", "/d", "/e", "/f", "/g", "/h"), "/a": func(http.ResponseWriter, *http.Request) { close(reached) }})
	var out bytes.Buffer
	db := testpg.Store(t, "s.db")
	cmd := exec.Command("crawlvet", "crawl", site.URL, "--rate", "2", "--db", db)
	cmd.Dir, cmd.Stdout = t.TempDir(), &out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	<-reached
	_ = cmd.Process.Signal(os.Interrupt)
	_ = cmd.Wait()
	ran{stdout: out.String(), code: cmd.ProcessState.ExitCode()}.expect(t, 3, "Interrupted. Run the same command again")
	run(t, cmd.Dir, "crawl", site.URL, "--rate", "0", "--db", db).expect(t, 0, "complete")
	for _, target := range []string{"/", "/a", "/b", "/h"} {
		if site.Count(target) != 1 {
			t.Errorf("%s was requested %d times", target, site.Count(target))
		}
	}
}
