package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// pageRequest has the fields that the web page sends with the requests that are timed.
type pageRequest struct {
	Original string   `json:"original"`
	Robots   string   `json:"robots"`
	URLs     string   `json:"urls"`
	Agent    string   `json:"agent,omitempty"`
	Agents   []string `json:"agents"`
}

// timeRequest starts "crawlvet serve" and times one request of its page. The CPU
// time and memory are those of the whole process.
func (b *bench) timeRequest(call string, request pageRequest, flags ...string) (usage, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return usage{}, err
	}
	args := append([]string{"-c", strconv.Itoa(b.clientCPU)}, b.crawlvet("serve", "--addr", "127.0.0.1:0")...)
	cmd := exec.CommandContext(b.ctx, "taskset", append(args, flags...)...)
	stdout, err := cmd.StdoutPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return usage{}, err
	}
	var used usage
	var address string
	if _, err = fmt.Fscanf(stdout, "Open %s", &address); err == nil {
		start := time.Now()
		_, err = callPage(address, call, string(body))
		used.Wall, used.PeakKB = time.Since(start), peakKB(cmd.Process.Pid)
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	used.CPU = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return used, err
}

func peakKB(pid int) (kb int64) {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &kb)
	return kb
}
