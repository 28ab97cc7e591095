//go:build linux

package faults

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/testkit/testbrowser"
	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// app is a site whose pages /1 to /N get their links from /api/N. It may not be asked for /shut.
type app struct {
	*testserver.Server
	t     *testing.T
	pages int
	// temp holds the browsers' profiles, and so tells these browsers from all others.
	temp string
}

func newApp(t *testing.T, pages int, robots ...string) *app {
	temp, err := os.MkdirTemp("", "app") // a test's own folder is too long for the browser's sockets
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(temp) })
	a := &app{t: t, pages: pages, temp: temp}
	routes := testserver.Routes{
		"/robots.txt": testserver.Text(append([]string{"User-agent: *", "Disallow: /shut"}, robots...)...),
		"*":           testserver.HTML(`<!doctype html><body><script src="/app.js"></script>`),
		"/app.js": testserver.Answer(200, `fetch('/shut').catch(() => {});
			fetch('/api' + location.pathname).then(r => r.text()).then(html => document.body.innerHTML = html)`, "Content-Type: text/javascript"),
	}
	for n := 1; n <= pages; n++ {
		routes[fmt.Sprint("/api/", n)] = a.view(n)
	}
	a.Server = testserver.Start(t, routes)
	return a
}

func (a *app) view(n int) http.HandlerFunc {
	return testserver.HTML(fmt.Sprintf(`<h1>Page %d</h1><a href="/%d">next</a><a href="/%d">next</a>`, n, min(2*n, a.pages), min(2*n+1, a.pages)))
}

// pauseAt holds the first request for a page's data until the asker is gone, and says when it came.
func (a *app) pauseAt(n int) <-chan struct{} {
	reached := make(chan struct{})
	a.Set(fmt.Sprint("/api/", n), testserver.InTurn(func(w http.ResponseWriter, r *http.Request) {
		close(reached)
		testserver.Hang(w, r)
	}, a.view(n)))
	return reached
}

func (a *app) start(args ...string) *Process {
	browser := testbrowser.RenderOptions(a.t)
	cmd := exec.Command(string(crawlvet), slices.Concat(args[:1], []string{"--browser", browser.Browser, "--tabs", "2"}, args[1:])...)
	cmd.Env = append(os.Environ(), "TMPDIR="+a.temp, fmt.Sprint("CRAWLVET_NO_SANDBOX=", browser.NoSandbox))
	return start(a.t, cmd)
}

func (a *app) crawl(db string, more ...string) *Process {
	return a.start(append([]string{"crawl", a.URL + "/1", "--render", "--db", db, "--rate", "0", "--no-sitemaps"}, more...)...)
}

func (a *app) await(p *Process, reached <-chan struct{}) {
	a.t.Helper()
	select {
	case <-reached:
	case <-p.done:
		a.t.Fatalf("the crawl ended early:\n%s", &p.output)
	}
}

// browsers returns the processes that were started with a profile of this app's crawls.
func (a *app) browsers() (pids []int) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range lines {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), "--user-data-dir="+a.temp+"/") {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func (a *app) expectNothingLeft() {
	a.t.Helper()
	Await(a.t, "the browsers and their profiles to go", func() bool {
		left, _ := os.ReadDir(a.temp)
		return len(left)+len(a.browsers()) == 0
	})
}

// check expects every page to be rendered once, and returns the kinds of fault of those that are incomplete.
func (a *app) check(db string) (causes []string) {
	a.t.Helper()
	snapshot, err := open(a.t, db).Snapshot(a.t.Context(), "")
	if err != nil {
		a.t.Fatal(err)
	}
	defer snapshot.Close()
	rows := 0
	err = snapshot.EachRendering(func(_ store.ID, r *store.Rendering, _ []byte) {
		if rows++; r.Incomplete != "" {
			causes = append(causes, r.Cause)
		}
	})
	if totals := snapshot.Totals; err != nil || snapshot.Status != store.Complete || rows != a.pages || totals.Rendered != rows || totals.Unrendered != 0 {
		a.t.Errorf("the crawl is %v with %+v and %d renders, want %d (error: %v)", snapshot.Status, totals, rows, a.pages, err)
	}
	if a.Count("/shut") > 0 {
		a.t.Error("a forbidden URL was requested")
	}
	return causes
}

func TestRenderingOutlivesAnEndlessScriptAndAKilledBrowser(t *testing.T) {
	t.Parallel()
	a, db := newApp(t, 9), newFile(t)
	a.Set("/8", testserver.HTML("<script>for (;;) {}</script>"))
	reached := a.pauseAt(1)
	p := a.crawl(db)
	a.await(p, reached)
	browsers := a.browsers()
	if len(browsers) == 0 {
		t.Fatal("no browser was found to kill")
	}
	for _, pid := range browsers {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	p.Expect(0, "complete")
	if causes := a.check(db); !slices.Equal(causes, []string{"timed-out"}) {
		t.Errorf("the incomplete renders are %q, want only the endless one", causes)
	}
	checkMemory(t, p)
	a.expectNothingLeft()
}

func TestRenderingResumes(t *testing.T) {
	t.Parallel()
	a, db := newApp(t, 9), newFile(t)
	for i, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		page := 1 + 3*i
		reached := a.pauseAt(page)
		p := a.crawl(db)
		a.await(p, reached)
		p.Signal(signal)
		if _, output := p.Wait(time.Minute); signal == syscall.SIGINT && !strings.Contains(output, "Run the same command again") {
			t.Errorf("after Ctrl-C:\n%s", output)
		}
		a.expectNothingLeft()
	}
	a.crawl(db).Expect(0, "resuming", "complete")
	if causes := a.check(db); causes != nil {
		t.Errorf("some renders are incomplete: %q", causes)
	}
	for n := 1; n <= a.pages; n++ {
		if got := a.Count(fmt.Sprint("/", n)); got != 1 {
			t.Errorf("the HTML of page %d was requested %d times", n, got)
		}
	}
}

func TestWorkersShareTheRendering(t *testing.T) {
	t.Parallel()
	const delay = 30 * time.Millisecond
	a, db := newApp(t, 63, "Crawl-delay: 0.03"), testpg.Start(t).Database(t)
	a.start("worker", "--db", db)
	a.start("worker", "--db", db, "--browser", "./none") // which can only fetch
	a.crawl(db).Expect(0, "complete")
	if causes := a.check(db); causes != nil {
		t.Errorf("some renders are incomplete: %q", causes)
	}
	if browsers := a.Count("/app.js"); browsers != 2 {
		t.Errorf("the script was fetched %d times, want once by each process with a browser", browsers)
	}
	if gap := a.ShortestGap(); gap < delay {
		t.Errorf("two requests came %v apart, with a Crawl-delay of %v", gap, delay)
	}
}

func TestWorkersTakeOverTheRendering(t *testing.T) {
	t.Parallel()
	const delay = 30 * time.Millisecond
	a, db := newApp(t, 15, "Crawl-delay: 0.03"), testpg.Start(t).Database(t)
	reached := a.pauseAt(4)
	command := a.crawl(db, "--lease", "5s")
	a.await(command, reached)
	// The command dies with a page in its tab and the host in its hands, so the workers must take both.
	var workers []*Process
	for range 2 {
		workers = append(workers, a.start("worker", "--db", db, "--lease", "5s"))
	}
	command.Kill()
	crawls := open(t, db)
	Await(t, "the workers to finish the crawl", func() bool {
		time.Sleep(100 * time.Millisecond)
		crawl, err := crawls.Latest(t.Context(), "")
		return err == nil && crawl.Status.Finished()
	})
	var stopping sync.WaitGroup
	for _, worker := range workers {
		worker.Signal(syscall.SIGTERM)
		stopping.Go(func() { <-worker.done })
	}
	stopping.Wait()
	if causes := a.check(db); causes != nil {
		t.Errorf("some renders are incomplete: %q", causes)
	}
	if gap := a.ShortestGap(); gap < delay {
		t.Errorf("two requests came %v apart, with a Crawl-delay of %v", gap, delay)
	}
	a.expectNothingLeft()
}
