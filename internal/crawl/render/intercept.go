package render

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
)

// unsentPerSent is how many requests a page may make for each one that may be sent.
const unsentPerSent = 20

// requestLog is what a page has asked for so far.
type requestLog struct {
	resources map[Resource]bool
	frames    map[cdp.FrameID]bool // iframes
	popups    map[cdp.FrameID]bool

	paused, sent, bytes int
	sentAtLastRound     int
	overLimit           bool
}

func newRequestLog() requestLog {
	return requestLog{resources: map[Resource]bool{}, frames: map[cdp.FrameID]bool{}, popups: map[cdp.FrameID]bool{}, sentAtLastRound: -1}
}

func (l *requestLog) add(r Resource) { l.resources[r] = true }

func (l *requestLog) sorted() []Resource {
	return slices.SortedFunc(maps.Keys(l.resources), func(a, b Resource) int {
		return cmp.Or(cmp.Compare(a.URL, b.URL), cmp.Compare(a.Method, b.Method), cmp.Compare(a.Type, b.Type),
			cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(a.Status, b.Status))
	})
}

// onRequest decides a paused request. It must not wait, so every answer has its own goroutine.
func (v *visit) onRequest(e *fetch.EventRequestPaused) {
	v.mu.Lock()
	defer v.mu.Unlock()
	b := v.browser
	request, withheld := readRequest(e)
	if request.Type == Frame && e.FrameID == v.tab.mainFrame() {
		v.onNavigation(e)
		return
	}
	// Before the page is shown, a request is the last word of the page before.
	// Only the full browser asks for an icon, and the lists should not depend on that.
	if v.shownURL == "" || isIcon(e) {
		go b.fail(e.RequestID)
		return
	}
	if isPreflight(request) {
		go b.respond(e.RequestID, preflightResponse(request))
		return
	}
	if v.requests.popups[e.FrameID] {
		request.Type, withheld = Other, "a popup"
	} else if request.Type == Frame {
		v.requests.frames[e.FrameID] = true
		v.spread = v.spread || originOf(request.URL) != v.tab.origin
	}
	resource := Resource{URL: request.URL, Method: request.Method, Type: request.Type, InFrame: v.requests.frames[e.FrameID]}

	v.requests.paused++
	if withheld == "" && !request.Type.VerdictOnly() {
		v.requests.sent++
		v.requests.bytes += len(request.Body)
	}
	v.enforceLimits()
	switch {
	case v.running.Err() != nil:
		go b.fail(e.RequestID)
	case withheld != "":
		resource.Outcome, resource.Reason = Withheld, withheld
		resource.URL = shorten(resource.URL)
		v.requests.add(resource)
		go b.respondOrFail(e.RequestID, withheldResponse(request))
	default:
		v.clock.hold()
		v.fetches.Add(1)
		go func() { b.respondOrFail(e.RequestID, v.ask(request, resource)) }()
	}
}

// onNavigation answers a request for the top frame's document. The first is for
// the page itself. Any other gets 204, on which a browser stays where it is.
func (v *visit) onNavigation(e *fetch.EventRequestPaused) {
	if v.shownURL == "" {
		v.shownURL = e.Request.URL
		go v.browser.respond(e.RequestID, pageResponse(v.page))
		return
	}
	v.stopRunning()
	go v.browser.respond(e.RequestID, newResponse(http.StatusNoContent, nil, nil))
}

// ask puts a request to the Fetcher and records the answer. It returns nil if the request is to fail.
func (v *visit) ask(request Request, resource Resource) *response {
	defer v.fetches.Done()
	defer v.clock.release()
	answer := v.fetch(v.running, request)

	v.mu.Lock()
	defer v.mu.Unlock()
	if v.running.Err() != nil && answer.Outcome == Failed {
		return nil // we gave up on it, which says nothing of the file
	}
	resource.Outcome, resource.Line, resource.Reason = answer.Outcome, answer.Line, answer.Reason
	resource.Status, resource.Cut = answer.Status, len(answer.Body) > MaxFileBytes
	v.requests.add(resource)
	v.requests.bytes += min(len(answer.Body), MaxFileBytes)
	v.enforceLimits()

	switch {
	case answer.Outcome == Fetched && request.Type == Script && answer.Status == http.StatusOK:
		v.tab.keptScripts[request.URL] = resource
		return new(newResponse(answer.Status, answer.Header, answer.Body).keepable())
	case answer.Outcome == Fetched:
		return new(newResponse(answer.Status, answer.Header, answer.Body))
	case answer.Outcome == Allowed && request.Type == Image:
		return &blankImage
	}
	return nil
}

// noteKeptScript lists a script that the browser may have had at hand, and so not paused for.
func (v *visit) noteKeptScript(e *network.EventRequestWillBeSent) {
	if resource, kept := v.tab.keptScripts[e.Request.URL]; kept && e.Type == network.ResourceTypeScript {
		resource.InFrame = v.requests.frames[e.FrameID]
		v.requests.add(resource)
	}
}

// enforceLimits stops a page that has asked for too much.
func (v *visit) enforceLimits() {
	var detail string
	switch o := v.browser.options; {
	case v.running.Err() != nil:
		return
	case v.requests.sent > o.MaxRequests:
		detail = fmt.Sprintf("the page asked for more than %d files", o.MaxRequests)
	case v.requests.paused > o.MaxRequests*unsentPerSent:
		detail = fmt.Sprintf("the page made more than %d requests", o.MaxRequests*unsentPerSent)
	case v.requests.bytes > o.MaxBytes:
		detail = fmt.Sprintf("the page's files came to more than %d MB", o.MaxBytes>>20)
	default:
		return
	}
	v.requests.overLimit = true
	v.result.Incomplete = &Incomplete{OverLimit, detail}
	v.stopRunning()
}

func (b *browser) respondOrFail(id fetch.RequestID, r *response) {
	if r == nil {
		b.fail(id)
	} else {
		b.respond(id, *r)
	}
}

// firstLack names a file that the reported agent would have had and we did not.
// An iframe's files do not count, as its content is no part of the result.
func firstLack(resources []Resource) *Incomplete {
	var failed *Incomplete
	for _, r := range resources {
		if r.InFrame || r.Type.VerdictOnly() {
			continue
		}
		switch {
		case r.Outcome == Denied:
			return &Incomplete{FileDenied, describe(r, "was denied to our crawler")}
		case r.Outcome == Failed:
			failed = cmp.Or(failed, &Incomplete{FileFailed, describe(r, "could not be fetched")})
		case isPassing(r.Status):
			failed = cmp.Or(failed, &Incomplete{FileFailed, describe(r, fmt.Sprint("answered ", r.Status))})
		}
	}
	return failed
}

func describe(r Resource, fate string) string {
	return strings.TrimSuffix(fmt.Sprintf("%s %s: %s", shorten(r.URL), fate, r.Reason), ": ")
}

// isPassing reports whether a status speaks of the server's state, not of the file.
func isPassing(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500
}
