//go:build scale && linux

package main

import (
	"bufio"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/testkit/faults"
)

// TestScaleLogsMemory takes the costliest case: every line is a bot's, is verified and judged, and each URL gets a row.
func TestScaleLogsMemory(t *testing.T) {
	const lines, urls, megabytes = 100_000_000, 1_000_000, 500
	dir := t.TempDir()
	pipe := filepath.Join(dir, "access.log")
	program, err := faults.Build(dir)
	for _, err := range []error{err, syscall.Mkfifo(pipe, 0o600),
		os.WriteFile(dir+"/robots.txt", []byte("User-agent: *\nDisallow: /products/7\n"), 0o600), os.WriteFile(dir+"/ranges.txt", []byte("66.249.66.0/24"), 0o600)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	p := program.Start(t, "logs", pipe, "--base", "https://shop.example.com", "--robots", dir+"/robots.txt", "--ranges", "Googlebot="+dir+"/ranges.txt", "--by", "url", "-o", dir+"/urls.csv")
	go func() {
		file, err := os.OpenFile(pipe, os.O_WRONLY, 0)
		if err != nil {
			return
		}
		defer file.Close()
		bots := strings.Fields("Googlebot bingbot GPTBot ClaudeBot Applebot AhrefsBot CCBot")
		w := bufio.NewWriterSize(file, 64<<10)
		defer w.Flush()
		for n := 0; n < lines && err == nil; n++ {
			line := append(w.AvailableBuffer(), `66.249.66.1 - - [02/Jan/2026:10:00:00 +0000] "GET /products/`...)
			line = append(strconv.AppendInt(line, int64(n*7919%urls), 10), `/oak-table-lamp HTTP/1.1" 200 512 "-" "`...)
			_, err = w.Write(append(append(line, bots[n%len(bots)]...), "/1.0\"\n"...))
		}
	}()
	status, output := p.Wait(15 * time.Minute)
	t.Logf("%v of CPU, peak %d MB", p.CPU(), p.PeakMB())
	rows, _ := os.ReadFile(dir + "/urls.csv")
	if status != 1 || p.PeakMB() >= megabytes || !strings.Contains(output, "100,000,000 read") || strings.Count(string(rows), "lamp,100,") != urls {
		t.Errorf("exit status %d, in %d MB, with %d bytes of rows\n%s", status, p.PeakMB(), len(rows), output)
	}
}
