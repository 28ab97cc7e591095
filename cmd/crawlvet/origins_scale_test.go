//go:build scale && linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestScaleCheckManyOrigins(t *testing.T) { checkFlakyOrigins(t, 100_000, 2000, "30s") }

func TestScaleKilledSurveyResumes(t *testing.T) { killAndResumeSurvey(t, 100_000, "5s") }

func TestScaleSurveyMemory(t *testing.T) {
	dir := listIn(t, 100_000, serveFlakyOrigins(t).flakyOrigin)
	expectPeakUnder(t, 200, dir, 3, "survey", "-i", "list.txt", "--db", "s.db", "--allow-private", "--format", "jsonl")
}

func TestScaleCheckMemory(t *testing.T) {
	dir := listIn(t, 10_000_000, func(n int) string { return fmt.Sprintf("https://shop.example.com/products/%d/item-%d", n%10, n) })
	if err := os.WriteFile(filepath.Join(dir, "robots.txt"), []byte("User-agent: *\nDisallow: /*/3/\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expectPeakUnder(t, 100, dir, 1, "check", "--robots", "robots.txt", "-i", "list.txt", "--format", "jsonl")
}

// expectPeakUnder watches /proc, since a child's rusage starts from its parent's peak.
func expectPeakUnder(t *testing.T, megabytes int, dir string, code int, args ...string) {
	cmd := exec.CommandContext(t.Context(), "crawlvet", args...)
	cmd.Dir = dir
	start := time.Now()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	peak := 0
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		_, rest, running := strings.Cut(string(status), "VmHWM:")
		if !running {
			break
		}
		peak, _ = strconv.Atoi(strings.Fields(rest)[0])
		time.Sleep(20 * time.Millisecond)
	}
	_ = cmd.Wait()
	state := cmd.ProcessState
	t.Logf("%v, %v of CPU, peak %d MB", time.Since(start), state.UserTime()+state.SystemTime(), peak>>10)
	if state.ExitCode() != code || peak == 0 || peak>>10 >= megabytes {
		t.Errorf("exit status %d and %d MB, want %d and under %d", state.ExitCode(), peak>>10, code, megabytes)
	}
}
