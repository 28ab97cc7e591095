//go:build linux

package render_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/testkit/testbrowser"
)

const endless = `<script>fetch('/running'); for (;;);</script>`

// ownTempDir makes the test's browsers known by their profiles' place. The name is
// short because the full browser puts a socket there.
func ownTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "r")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	t.Setenv("TMPDIR", dir)
	return dir
}

// processesOf returns the command lines, by PID, of the live processes that name dir, and of their groups.
func processesOf(dir string) map[int]string {
	all, groups := map[int]string{}, map[int]bool{}
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
		if line, _ := os.ReadFile(file); len(line) > 0 {
			all[pid] = string(line)
			if group, err := syscall.Getpgid(pid); err == nil && strings.Contains(all[pid], dir+"/") {
				groups[group] = true
			}
		}
	}
	for pid := range all {
		if group, _ := syscall.Getpgid(pid); !groups[group] || group == syscall.Getpgrp() {
			delete(all, pid)
		}
	}
	return all
}

// signalBrowser signals those of the test's browser processes whose command line has that text.
func signalBrowser(dir, text string, signal syscall.Signal) {
	for pid, line := range processesOf(dir) {
		if strings.Contains(line, text) {
			_ = syscall.Kill(pid, signal)
		}
	}
}

func wantNothingLeft(t *testing.T, dir string, patience time.Duration) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		files, _ := os.ReadDir(dir)
		processes := processesOf(dir)
		if len(files)+len(processes) == 0 {
			return
		} else if time.Since(start) > patience {
			t.Fatalf("left behind: %v %.200v", files, processes)
		}
	}
}

func TestThePoolOutlivesItsBrowsers(t *testing.T) {
	dir := ownTempDir(t)
	pool, s := startPool(t, func(o *render.Options) { o.Timeout = 2 * time.Second }), &site{}
	const wholeBrowser, renderer = "--remote-debugging-pipe", "--type=renderer"
	for _, c := range []struct {
		name, body string
		victim     string
		signal     syscall.Signal
		want       render.Cause
	}{
		{name: "an endless script", body: endless, want: render.TimedOut},
		{name: "an endless script as the page goes", body: `<script>onpagehide = () => { for (;;); }</script>`},
		{name: "a killed tab", body: endless, victim: renderer, signal: syscall.SIGKILL, want: render.Crashed},
		{name: "a killed browser", body: endless, victim: wholeBrowser, signal: syscall.SIGKILL, want: render.Crashed},
		{name: "a frozen browser", body: endless, victim: wholeBrowser, signal: syscall.SIGSTOP, want: render.TimedOut},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := renderPage(t, pool, render.Page{URL: origin, Body: withSay(c.body)}, func(ctx context.Context, r render.Request) render.Answer {
				if c.victim != "" {
					signalBrowser(dir, c.victim, c.signal)
				}
				return s.fetch(ctx, r)
			})
			if c.want != "" {
				wantCause(t, result, c.want)
			}
			wantSaid(t, s.render(t, pool, `<script>say('next')</script>`), "next")
		})
	}
	for _, victim := range []string{renderer, wholeBrowser} {
		signalBrowser(dir, victim, syscall.SIGKILL) // while idle
		time.Sleep(200 * time.Millisecond)
		wantSaid(t, s.render(t, pool, `<script>say('next')</script>`), "next")
	}
	pool.Close()
	wantNothingLeft(t, dir, time.Second)
}

func TestCancelAndCloseEndARender(t *testing.T) {
	dir := ownTempDir(t)
	pool := startPool(t)
	ctx, cancel := context.WithCancel(t.Context())
	for _, c := range []struct {
		ctx  context.Context
		end  func()
		want error
	}{{ctx, cancel, context.Canceled}, {t.Context(), pool.Close, render.ErrClosed}, {t.Context(), pool.Close, render.ErrClosed}} {
		_, err := pool.Render(c.ctx, render.Page{URL: origin, Body: withSay(endless)}, func(ctx context.Context, _ render.Request) render.Answer {
			go c.end()
			<-ctx.Done()
			return render.Answer{Outcome: render.Failed}
		})
		if !errors.Is(err, c.want) {
			t.Errorf("got %v, want %v", err, c.want)
		}
	}
	wantNothingLeft(t, dir, time.Second)
}

func TestNothingOutlivesOurProcess(t *testing.T) {
	if os.Getenv("RENDER_UNTIL_KILLED") != "" {
		renderPage(t, startPool(t), render.Page{URL: origin, Body: withSay(endless)}, func(context.Context, render.Request) render.Answer {
			fmt.Println("running")
			return status(200)
		})
		return
	}
	testbrowser.RenderOptions(t)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		dir := ownTempDir(t)
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "RENDER_UNTIL_KILLED=1")
		child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		out, _ := child.StdoutPipe()
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		if line, _ := bufio.NewReader(out).ReadString('\n'); line != "running\n" || len(processesOf(dir)) < 3 {
			t.Errorf("the child said %q, and has the processes %.100v", line, processesOf(dir))
		}
		_ = syscall.Kill(-child.Process.Pid, signal) // to the group, as a terminal sends it
		_ = child.Wait()
		wantNothingLeft(t, dir, 10*time.Second)
	}
}

func TestStartSaysWhatIsWrong(t *testing.T) {
	dir := ownTempDir(t)
	for want, options := range map[string]render.Options{
		"cannot run the browser /no/such": {Browser: "/no/such"},
		"false did not start":             {Browser: "false", NoSandbox: true},
		`the device is "watch"`:           {Device: "watch"},
	} {
		if _, err := render.Start(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := render.Start(t.Context(), render.Options{Browser: "false"}); errors.Is(err, render.ErrRoot) != (os.Geteuid() == 0) {
		t.Errorf("as user %d: %v", os.Geteuid(), err)
	}
	wantNothingLeft(t, dir, time.Second)
}

func TestFindPrefersTheHeadlessShell(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	if _, err := render.Find(""); !errors.Is(err, render.ErrNoBrowser) || !strings.Contains(err.Error(), "apt install chromium-headless-shell") {
		t.Errorf("with no browser: %v", err)
	}
	for _, name := range []string{"microsoft-edge", "chromium", "chromium-headless-shell"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o755); err != nil {
			t.Fatal(err)
		}
		if got, err := render.Find(""); got != filepath.Join(dir, name) {
			t.Errorf("got %q, %v, want %s", got, err, name)
		}
	}
}
