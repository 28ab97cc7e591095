//go:build scale && linux

package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/testkit/faults"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func residentMB(t *testing.T, p *faults.Process) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	found := regexp.MustCompile(`VmRSS:\s*(\d+)`).FindSubmatch(status)
	if found == nil {
		t.Fatal("the watcher has ended: ", err)
	}
	kB, _ := strconv.Atoi(string(found[1]))
	return kB / 1000
}

// Each site has an address and a store of its own, and six pages, all of which a round reads.
func TestScaleWatch500Sites(t *testing.T) {
	const sites = 500
	var robotsRead atomic.Int64
	page := HTML("<title>Shop</title>" + strings.Repeat("<p>Boots and shoes for every season.</p>", 1000) +
		`<a href=/1>1</a><a href=/2>2</a><a href=/3>3</a><a href=/4>4</a><a href=/5>5</a>`)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/robots.txt" {
			page(w, r)
			return
		}
		robotsRead.Add(1)
		openSite(w, r)
	})}
	defer server.Close()
	text := "rate = 0\nno-sitemaps = true\nrobots-every = '20s'\n"
	for i := range sites {
		listener, err := net.Listen("tcp", fmt.Sprintf("127.7.%d.%d:0", i/250, 1+i%250))
		if err != nil {
			t.Fatal(err)
		}
		go server.Serve(listener) //nolint:errcheck // it ends when the server is closed
		text += "[[site]]\nurl = 'http://" + listener.Addr().String() + "'\n"
	}
	config, address := filepath.Join(t.TempDir(), "crawlvet.toml"), freeAddress(t)
	if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	program, err := faults.Build(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := program.Start(t, "watch", "--config", config, "--metrics", address, "--log-level", "warn")
	for residentMB(t, p); strings.Count(metricsAt(address), "\ncrawlvet_site_indexable_pages{") < sites; residentMB(t, p) {
		time.Sleep(2 * time.Second)
	}
	most, cpu, before := 0, p.CPU(), robotsRead.Load()
	for ; robotsRead.Load() < before+2*sites; time.Sleep(100 * time.Millisecond) {
		most = max(most, residentMB(t, p))
	}
	t.Logf("at most %d MB over two rounds of each site, at %v of CPU a round; peak with the first crawls %d MB", most, (p.CPU()-cpu)/(2*sites), p.PeakMB())
	if most >= 150 {
		t.Errorf("%d MB between crawls", most)
	}
}
