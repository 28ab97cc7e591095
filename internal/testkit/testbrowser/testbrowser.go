// Package testbrowser drives Chromium for tests, as a user would: by clicks and keys.
package testbrowser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
)

// patience is long because a busy machine must not fail a test. Only a failing test waits it out.
const patience = 30 * time.Second

// Browser is a Chromium that can resolve no name, so no request leaves the machine.
type Browser struct {
	ctx       context.Context
	downloads string
}

// Start runs Chromium until the test ends.
func Start(t *testing.T) *Browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.DisableGPU, chromedp.WindowSize(1440, 1000),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	b := &Browser{downloads: t.TempDir()}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopAllocator)
	var stop context.CancelFunc
	b.ctx, stop = chromedp.NewContext(allocator)
	t.Cleanup(stop)
	if err := chromedp.Do(b.ctx); err != nil {
		t.Fatal(err)
	}
	allow := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads}
	if _, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, allow); err != nil {
		t.Fatal(err)
	}
	return b
}

// Tab is one open page.
type Tab struct {
	t       *testing.T
	ctx     context.Context
	browser *Browser
}

// Open loads a page in a new tab. The test fails if a script throws, or if the
// page tries what its Content-Security-Policy forbids.
func (b *Browser) Open(t *testing.T, url string) *Tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(b.ctx)
	messages := chromedp.Console(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			} else if message.IsException() || message.Source == "security" {
				t.Errorf("the page says: %s", message)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		watching.Wait()
	})
	tab := &Tab{t, ctx, b}
	tab.Do(chromedp.Navigate(url))
	return tab
}

// Do runs actions, and ends the test if one fails.
func (tab *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		tab.t.Fatal(err)
	}
}

// Eval returns the value of an expression, once it has one. Each %s in it is one of texts, quoted.
func Eval[T any](tab *Tab, expression string, texts ...string) T {
	tab.t.Helper()
	for _, text := range texts {
		quoted, _ := json.Marshal(text)
		expression = strings.Replace(expression, "%s", string(quoted), 1)
	}
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		tab.t.Fatalf("%v, in %.200s", err, expression)
	}
	return value
}

func (tab *Tab) await(failure func() string) {
	tab.t.Helper()
	for start := time.Now(); ; time.Sleep(15 * time.Millisecond) {
		if why := failure(); why == "" {
			return
		} else if time.Since(start) > patience {
			tab.t.Fatal(why)
		}
	}
}

// Text returns what the visible elements that fit a selector show, one to a line.
func (tab *Tab) Text(selector string) string {
	tab.t.Helper()
	return Eval[string](tab, `[...document.querySelectorAll(%s)].filter(e => e.checkVisibility())
		.map(e => (e.type?.startsWith('text') ? e.value : e.innerText).replace(/\s+/g, ' ').trim()).join('\n')`, selector)
}

// Shows waits until Text holds want.
func (tab *Tab) Shows(selector, want string) {
	tab.t.Helper()
	tab.await(func() string {
		if got := tab.Text(selector); !strings.Contains(got, want) {
			return fmt.Sprintf("%s does not show %q, but:\n%.2000s", selector, want, got)
		}
		return ""
	})
}

// ShowsOnly waits until Text is these lines.
func (tab *Tab) ShowsOnly(selector string, lines ...string) {
	tab.t.Helper()
	tab.await(func() string {
		if got := tab.Text(selector); got != strings.Join(lines, "\n") {
			return fmt.Sprintf("%s does not show just %q, but:\n%.2000s", selector, lines, got)
		}
		return ""
	})
}

// centre waits for an element, and scrolls it to the middle, clear of any sticky bar.
func (tab *Tab) centre(selector string) (x, y float64) {
	tab.t.Helper()
	// A table that is still loading will move what lies below it. One may also wait for a server that hangs.
	for start := time.Now(); time.Since(start) < 2*time.Second && Eval[bool](tab, `!!document.querySelector('.table[aria-busy=true]')`); {
		time.Sleep(15 * time.Millisecond)
	}
	tab.await(func() string {
		at := Eval[[]float64](tab, `(e => {
			if (!e?.checkVisibility()) return [];
			e.scrollIntoView({block: 'center'});
			const box = e.getBoundingClientRect();
			return [box.x + box.width / 2, box.y + box.height / 2];
		})(document.querySelector(%s))`, selector)
		if len(at) == 0 {
			return "nothing visible fits " + selector
		}
		x, y = at[0], at[1]
		return ""
	})
	return x, y
}

// Settle waits until the page asks its server nothing more.
func (tab *Tab) Settle() {
	tab.t.Helper()
	tab.await(func() string {
		return Eval[string](tab, `[...document.querySelectorAll('[aria-busy=true]')].map(e => 'still busy: ' + (e.id || e.className)).join(', ')`)
	})
}

// Click clicks the first element that fits a selector.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.Do(chromedp.MouseClickXY(tab.centre(selector)))
}

// Press presses keys, one by one.
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	tab.Do(chromedp.KeyEvent(keys))
}

// Fill replaces a field's text at one stroke, and leaves the caret at its end.
func (tab *Tab) Fill(selector, text string) {
	tab.t.Helper()
	tab.Click(selector)
	Eval[bool](tab, `(e => {
		e.value = %s;
		return e.dispatchEvent(new InputEvent('input', {bubbles: true}));
	})(document.activeElement)`, text)
}

// Drop drags a file with that name and content onto an element.
func (tab *Tab) Drop(selector, name, content string) {
	tab.t.Helper()
	path := filepath.Join(tab.t.TempDir(), name)
	err := os.WriteFile(path, []byte(content), 0o600)
	x, y := tab.centre(selector)
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		if err == nil {
			_, err = chromedp.Call(tab.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: x, Y: y, Data: data})
		}
	}
	if err != nil {
		tab.t.Fatal(err)
	}
}

// Download clicks an element, and returns the file of that name that it saves.
func (tab *Tab) Download(selector, name string) string {
	tab.t.Helper()
	tab.Click(selector)
	path := filepath.Join(tab.browser.downloads, name)
	defer os.Remove(path)
	var content []byte
	tab.await(func() string {
		if content, _ = os.ReadFile(path); len(content) == 0 {
			return name + " was not downloaded"
		}
		return ""
	})
	return string(content)
}

// FitsPhone fails the test if the page is wider than a small phone.
func (tab *Tab) FitsPhone() {
	tab.t.Helper()
	const width = 360
	tab.Do(chromedp.EmulateViewport(width, 800))
	if got := Eval[int](tab, "document.documentElement.scrollWidth"); got > width {
		tab.t.Errorf("the page is %d pixels wide on a screen of %d", got, width)
	}
	tab.Do(chromedp.EmulateViewport(1440, 900))
}

// FitsA4 switches the tab to the styles for print, and fails the test if a sheet of A4 would cut a table.
func (tab *Tab) FitsA4() {
	tab.t.Helper()
	const width = 718 // with margins of a centimetre
	if _, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"}); err != nil {
		tab.t.Fatal(err)
	}
	tab.Do(chromedp.EmulateViewport(width, 1000))
	if got := Eval[float64](tab, "Math.max(...[...document.querySelectorAll('th, td')].map(cell => cell.getBoundingClientRect().right))"); got > width {
		tab.t.Errorf("a table is %.0f pixels wide on a sheet of %d", got, width)
	}
}

// Front shows the tab again after others were opened.
func (tab *Tab) Front() {
	tab.t.Helper()
	if _, err := chromedp.Call(tab.ctx, page.BringToFront, cdp.Empty{}); err != nil {
		tab.t.Fatal(err)
	}
}
