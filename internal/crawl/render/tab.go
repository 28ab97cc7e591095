package render

import (
	"context"
	_ "embed"
	"errors"
	"sync"
	"sync/atomic"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
)

// pageScript runs in each document before the page's own scripts.
//
//go:embed page.js
var pageScript string

// screens are tall because nothing is scrolled: what loads on coming into view must start in view.
var screens = map[Device]emulation.SetDeviceMetricsOverrideParams{
	Mobile:  {Width: 411, Height: 8192, ScreenWidth: 411, ScreenHeight: 731, DeviceScaleFactor: 1, Mobile: true},
	Desktop: {Width: 1024, Height: 8192, ScreenWidth: 1024, ScreenHeight: 768, DeviceScaleFactor: 1},
}

// tab is the only page of a private browsing context, whose storage is in memory and ends with it.
type tab struct {
	ctx     context.Context
	session *chromedp.Target
	origin  string
	pages   int
	// keptScripts are those that the browser may run again without asking, by URL.
	// That saves sending and compiling them for each page.
	keptScripts map[string]Resource
}

func openTab(b *browser, origin string) (*tab, error) {
	t := &tab{origin: origin, keptScripts: map[string]Resource{}}
	t.ctx, _ = chromedp.NewContext(b.ctx, chromedp.WithNewBrowserContext())
	err := chromedp.Listen(t.ctx, func(event any) {
		if dialog, ok := event.(*page.EventJavascriptDialogOpening); ok {
			go t.dismiss(dialog)
		} else if v := b.visit.Load(); v != nil && v.tab == t {
			v.onPageEvent(event)
		}
	})
	if err != nil {
		return nil, err
	}
	t.session = chromedp.FromContext(t.ctx).Target

	_, err = cdp.Call(t.ctx, b.session, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDeny, BrowserContextID: chromedp.FromContext(t.ctx).BrowserContextID,
	})
	screen := screens[b.options.Device]
	screen.DontSetVisibleSize = new(true) // lay out the whole height, but draw only the window
	return t, errors.Join(err,
		// chromedp turns these on, and their events would cost more than the page.
		call(t, css.Disable, cdp.Empty{}), call(t, dom.Disable, cdp.Empty{}),
		call(t, log.Disable, cdp.Empty{}),
		call(t, page.SetLifecycleEventsEnabled, page.SetLifecycleEventsEnabledParams{}),

		call(t, emulation.SetDeviceMetricsOverride, screen),
		call(t, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: screen.Mobile}),
		call(t, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: pageScript}),
		call(t, emulation.SetVirtualTimePolicy, emulation.SetVirtualTimePolicyParams{Policy: emulation.VirtualTimePolicyPause}))
}

// call runs a command whose result is of no use.
func call[P, R any](t *tab, command cdp.Command[P, R], params P) error {
	return t.session.Call(t.ctx, command.Method, params, nil)
}

// mainFrame is the ID of the tab's top frame.
func (t *tab) mainFrame() cdp.FrameID { return cdp.FrameID(t.session.TargetID) }

// withFrames runs a command that waits for the browser to draw.
func withFrames[P, R any](ctx context.Context, t *tab, command cdp.Command[P, R], params P) (R, error) {
	var answered atomic.Bool
	var drawing sync.WaitGroup
	drawing.Go(func() {
		// An error means a browser that draws by itself.
		for err := error(nil); err == nil && !answered.Load(); {
			err = t.session.Call(ctx, "HeadlessExperimental.beginFrame", cdp.Empty{}, nil)
		}
	})
	defer drawing.Wait()
	defer answered.Store(true)
	return cdp.Call(ctx, t.session, command, params)
}

// dismiss closes an alert, which would stop the page until someone did.
func (t *tab) dismiss(dialog *page.EventJavascriptDialogOpening) {
	_ = call(t, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: dialog.Type == page.DialogTypeBeforeunload})
}

// empty leaves the page, so that its last handlers have run, and then clears what
// it stored. page.js clears the rest: sessionStorage and window.name.
func (t *tab) empty() error {
	if err := call(t, page.Navigate, page.NavigateParams{URL: "about:blank", TransitionType: page.TransitionTypeLink}); err != nil {
		return err
	}
	// Navigate can return before the old page is gone.
	for blank := false; !blank; {
		here, err := cdp.Call(t.ctx, t.session, runtime.Evaluate, runtime.EvaluateParams{Expression: "location.href"})
		if err != nil {
			return err
		}
		blank = string(here.Result.Value) == `"about:blank"`
	}
	return errors.Join(
		call(t, storage.ClearDataForOrigin, storage.ClearDataForOriginParams{Origin: t.origin, StorageTypes: "all"}),
		call(t, network.ClearBrowserCookies, cdp.Empty{}))
}
