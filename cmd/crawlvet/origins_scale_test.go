//go:build scale && linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/testkit/faults"
)

func TestScaleCheckManyOrigins(t *testing.T) { checkFlakyOrigins(t, 100_000, 2000, "30s") }

func TestScaleKilledSurveyResumes(t *testing.T) { killAndResumeSurvey(t, 100_000, "5s") }

func TestScaleSurveyMemory(t *testing.T) {
	dir := listIn(t, 100_000, serveFlakyOrigins(t).flakyOrigin)
	expectPeakUnder(t, 200, 3, "survey", "-i", dir+"/list.txt", "--db", "s.db", "--allow-private", anyRate)
}

func TestScaleCheckMemory(t *testing.T) {
	dir := listIn(t, 10_000_000, func(n int) string { return fmt.Sprintf("https://shop.example.com/products/%d/item-%d", n%10, n) })
	if err := os.WriteFile(filepath.Join(dir, "robots.txt"), []byte("User-agent: *\nDisallow: /*/3/\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expectPeakUnder(t, 100, 1, "check", "--robots", dir+"/robots.txt", "-i", dir+"/list.txt")
}

func expectPeakUnder(t *testing.T, megabytes, code int, args ...string) {
	program, err := faults.Build(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	start := time.Now()
	p := program.Start(t, append(args, "--format", "jsonl", "-o", os.DevNull)...)
	status, output := p.Wait(5 * time.Minute)
	t.Logf("%v, %v of CPU, peak %d MB", time.Since(start), p.CPU(), p.PeakMB())
	if status != code || p.PeakMB() >= megabytes {
		t.Errorf("exit status %d, want %d in under %d MB\n%s", status, code, megabytes, output)
	}
}
