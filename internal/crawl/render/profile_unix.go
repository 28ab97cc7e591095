//go:build !windows

package render

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// janitorScript reads the browser's process group, waits for the end of its
// input, and clears up. Input also ends when we are killed, which no code of ours
// could answer. A browser that we never heard from exits by itself, as its pipe closes.
const janitorScript = `
if read -r group; then read -r _; kill -s KILL -- "-$group"; else sleep 1; fi
for try in 1 2 3 4 5; do sleep 0.05; rm -rf -- "$1" && break; done`

// profile is a browser's folder, and the process that removes both browser and folder.
type profile struct {
	dir     string
	janitor *exec.Cmd
	input   io.WriteCloser
	closed  sync.Once
}

func newProfile() (*profile, error) {
	dir, err := os.MkdirTemp("", "crawlvet-")
	if err != nil {
		return nil, err
	}
	p := &profile{dir: dir, janitor: exec.Command("/bin/sh", "-c", janitorScript, "crawlvet-janitor", dir)}
	p.janitor.Env = append(os.Environ(), "PATH=/usr/bin:/bin:"+os.Getenv("PATH"))
	p.janitor.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if p.input, err = p.janitor.StdinPipe(); err == nil {
		err = p.janitor.Start()
	}
	if err != nil {
		_ = os.Remove(dir)
		return nil, err
	}
	return p, nil
}

// confine gives the browser a process group, so that one signal kills all its
// processes and Ctrl-C reaches only us. It also keeps its stray files in the profile.
func (p *profile) confine(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.Env = append(cmd.Env, "TMPDIR="+p.dir, "XDG_CONFIG_HOME="+p.dir, "XDG_CACHE_HOME="+p.dir)
}

// adopt tells the janitor which browser uses the profile.
func (p *profile) adopt(browser *os.Process) { fmt.Fprintln(p.input, browser.Pid) }

// close kills the browser and removes the profile.
func (p *profile) close(kill func()) {
	p.closed.Do(func() {
		kill()
		_ = p.input.Close()
		_ = p.janitor.Wait()
	})
}
