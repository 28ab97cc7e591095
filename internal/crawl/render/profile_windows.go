package render

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// profile is a browser's folder. If we are killed, the browser exits as its pipe
// closes, but the folder stays. It holds nothing from any site.
type profile struct {
	dir    string
	closed sync.Once
}

func newProfile() (*profile, error) {
	dir, err := os.MkdirTemp("", "crawlvet-")
	return &profile{dir: dir}, err
}

// confine keeps Ctrl-C from the browser, which would otherwise seem to crash.
func (p *profile) confine(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= syscall.CREATE_NEW_PROCESS_GROUP
}

func (p *profile) adopt(*os.Process) {}

// close kills the browser and removes the profile, whose files stay locked for a moment.
func (p *profile) close(kill func()) {
	p.closed.Do(func() {
		kill()
		for range 50 {
			if err := os.RemoveAll(p.dir); err == nil {
				return
			}
			time.Sleep(100 * time.Millisecond)
		}
	})
}
