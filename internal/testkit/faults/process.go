//go:build unix

package faults

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
)

// Program is the path of a crawlvet binary.
type Program string

// Build builds the command into dir. It is for TestMain.
func Build(dir string) (Program, error) {
	path := filepath.Join(dir, "crawlvet")
	if out, err := exec.Command("go", "build", "-o", path, "github.com/crawlvet/crawlvet/cmd/crawlvet").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building crawlvet: %w\n%s", err, out)
	}
	return Program(path), nil
}

// Process is one run of the program. It is killed when the test ends.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	output bytes.Buffer
	done   chan struct{}
	peakKB atomic.Int64
}

// Start runs the program with args.
func (p Program) Start(t testing.TB, args ...string) *Process {
	t.Helper()
	return start(t, exec.Command(string(p), args...))
}

// StartLimited runs the program under a limit of the shell's ulimit, such as "-n 128".
func (p Program) StartLimited(t testing.TB, limit string, args ...string) *Process {
	t.Helper()
	return start(t, exec.Command("sh", append([]string{"-c", "ulimit " + limit + ` && exec "$0" "$@"`, string(p)}, args...)...))
}

func start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	// go test keeps a result until a file that the test looked at changes.
	for _, dir := range []string{"cmd", "internal"} {
		_ = filepath.WalkDir(filepath.Join(testenv.Root(t), dir), func(string, fs.DirEntry, error) error { return nil })
	}
	p := &Process{t: t, cmd: cmd, done: make(chan struct{})}
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &p.output, &p.output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // Wait reports the exit status
		close(p.done)
	}()
	go p.watchMemory()
	t.Cleanup(p.Kill)
	return p
}

// watchMemory asks /proc, since the peak that wait4 gives includes the parent's.
func (p *Process) watchMemory() {
	for ; !p.Ended(); time.Sleep(10 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
		var peak int64
		if _, after, found := strings.Cut(string(status), "VmHWM:"); found {
			_, _ = fmt.Sscan(after, &peak)
			p.peakKB.Store(max(peak, p.peakKB.Load()))
		}
	}
}

// PeakMB returns the most memory that the process has held, or zero without /proc.
func (p *Process) PeakMB() int { return int(p.peakKB.Load() * 1024 / 1e6) }

// PID returns the process's number.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Ended reports whether the process is gone.
func (p *Process) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Kill is kill -9, and waits for the end.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.done
}

// CPU returns the processor time so far. While the process runs, that needs /proc.
func (p *Process) CPU() time.Duration {
	if p.Ended() {
		return p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
	}
	const userField, tick = 13, 10 * time.Millisecond
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.cmd.Process.Pid))
	var user, system time.Duration
	if fields := strings.Fields(string(stat)); len(fields) > userField+1 {
		_, _ = fmt.Sscan(fields[userField]+" "+fields[userField+1], &user, &system)
	}
	return (user + system) * tick
}

// Wait returns the exit status and the output. A process that outlasts
// patience fails the test with the stacks of its goroutines.
func (p *Process) Wait(patience time.Duration) (status int, output string) {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(patience):
		p.Signal(syscall.SIGCONT)
		p.Signal(syscall.SIGQUIT)
		<-p.done
		p.t.Fatalf("still running after %v:\n%.30000s", patience, &p.output)
	}
	return p.cmd.ProcessState.ExitCode(), p.output.String()
}

// Expect waits for the end, and fails the test unless the process had that exit
// status and printed each text.
func (p *Process) Expect(status int, texts ...string) {
	p.t.Helper()
	got, output := p.Wait(3 * time.Minute)
	if got != status {
		p.t.Fatalf("exit status %d, want %d:\n%.5000s", got, status, output)
	}
	for _, text := range texts {
		if !strings.Contains(output, text) {
			p.t.Errorf("the output lacks %q:\n%.5000s", text, output)
		}
	}
}
