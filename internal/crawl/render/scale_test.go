//go:build scale && linux

package render_test

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/testapps"
	"github.com/crawlvet/crawlvet/internal/testkit/testbrowser"
	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

var scalePages = flag.Int("pages", 10_000, "how many pages TestScaleMemoryStaysFlat renders")

// browserMB adds up the private memory of the test's browser processes.
func browserMB(dir string) int {
	var total int
	for pid := range processesOf(dir) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, rest, _ := strings.Cut(string(status), "RssAnon:")
		var kb int
		_, _ = fmt.Sscan(rest, &kb)
		total += kb
	}
	return total >> 10
}

func TestScaleMemoryStaysFlat(t *testing.T) {
	server := testserver.Start(t, testserver.Routes{"*": testapps.Load(t).Handler(testapps.React, *scalePages)})
	dir := ownTempDir(t)
	pool := startPool(t)
	var browser, heapKB []int
	for n := 1; n <= *scalePages; n++ {
		page, err := testbrowser.FetchPage(t.Context(), fmt.Sprint(server.URL, "/products/", n))
		if err != nil {
			t.Fatal(err)
		}
		result := renderPage(t, pool, page, testbrowser.Fetch)
		if result.Incomplete != nil || !strings.Contains(string(result.HTML), fmt.Sprint(n, " ", testapps.ProductText)) {
			t.Fatalf("page %d is not whole: %v\n%s", n, result.Incomplete, result.HTML)
		}
		if n%100 == 90 { // near the end of a tab's life
			server.Forget()
			runtime.GC()
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			browser, heapKB = append(browser, browserMB(dir)), append(heapKB, int(stats.HeapAlloc>>10))
		}
	}
	for name, samples := range map[string][]int{"the browser's MB": browser, "our heap's KB": heapKB} {
		t.Log(name, samples)
		early, late := slices.Max(samples[:len(samples)/2]), slices.Max(samples[len(samples)/2:])
		if late > early*5/4 {
			t.Errorf("%s grew from %d to %d", name, early, late)
		}
	}
}
