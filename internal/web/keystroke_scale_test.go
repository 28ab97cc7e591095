//go:build scale

package web

import (
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/crawlvet/crawlvet/internal/testkit/testbrowser"
)

// TestScaleKeystroke times a key's press to the frame that shows the new verdict.
func TestScaleKeystroke(t *testing.T) {
	file, urls := largeInput()
	server := httptest.NewServer(New(Config{}))
	defer server.Close()
	tab := testbrowser.Start(t).Open(t, server.URL)
	tab.Shows("#explanation", "Googlebot")
	tab.Fill("#urls", urls)
	tab.Fill("#robots", file)
	tab.Shows("#robots-editor .size", "499.9 KiB")

	var times []float64
	for i := range 40 {
		// People pause for any length of time, so some keys land while lint runs.
		time.Sleep(time.Duration(i%8) * 50 * time.Millisecond)
		key, verdict := "x", "allowed"
		if i%2 == 1 {
			key, verdict = kb.Backspace, "blocked"
		}
		testbrowser.Eval[bool](tab, `!!(window.shown = new Promise(resolve => addEventListener('keydown', key => {
			const look = () => document.querySelector('.cell').classList.contains(%s)
				? setTimeout(() => resolve(performance.now() - key.timeStamp)) : requestAnimationFrame(look);
			requestAnimationFrame(look);
		}, {once: true})))`, verdict)
		tab.Press(key)
		times = append(times, testbrowser.Eval[float64](tab, "shown"))
	}
	slices.Sort(times)
	median := times[len(times)/2]
	t.Logf("key to verdict: fastest %.0f ms, median %.0f ms, slowest %.0f ms", times[0], median, times[len(times)-1])
	if median > 100 {
		t.Errorf("the median is over 100 ms")
	}
}
