// Package render runs a page's scripts in Chromium, as Googlebot does, and
// returns the page that results.
//
// The browser has no network. The caller gives it the page's HTML, and a
// [Fetcher] that answers each request that the page makes. So this package knows
// nothing of robots.txt, addresses, credentials or pace. docs/rendering.md says
// how the browser is sealed.
package render

import (
	"context"
	"net/http"
)

// MaxFileBytes is how much of a page, or of a file that it asks for, the browser gets.
const MaxFileBytes = 2 << 20

// Page is a response that the caller has already fetched.
type Page struct {
	URL    string
	Status int // 0 means 200
	Header http.Header
	Body   []byte // with no Content-Encoding left on it

	// Screenshot asks for Result.Screenshot.
	Screenshot bool
}

// A Fetcher answers a page's requests. It is called from many goroutines, and
// never after Render returns. It must not follow redirects: the browser does,
// and asks about each hop. Its time does not count against the page, so it needs
// a timeout of its own, and it must return soon after ctx ends.
type Fetcher func(ctx context.Context, request Request) Answer

// Request is something that a page asks for.
type Request struct {
	URL    string // http or https, with no user name, password or fragment
	Method string // GET, or POST for Data
	Type   Type
	// Header has what the page chose, such as Accept, Origin and Referer. It never
	// has Cookie or User-Agent, and has Authorization only if a script set it.
	Header http.Header
	Body   []byte
}

// Type is what a page wants a file for.
type Type string

// The types of request.
const (
	Script Type = "script" // a worker's too
	Style  Type = "style"
	Data   Type = "data"  // by fetch or XMLHttpRequest
	Frame  Type = "frame" // the document in an iframe
	Image  Type = "image"
	Media  Type = "media"
	Font   Type = "font"
	Other  Type = "other" // such as a beacon or a prefetch; a Fetcher never sees one
)

// VerdictOnly reports whether files of this type are judged and not fetched.
func (t Type) VerdictOnly() bool { return t == Image || t == Media || t == Font }

// Outcome is what became of a request.
type Outcome string

// The outcomes. A Fetcher gives any but Withheld.
const (
	// Fetched means that the server answered, with whatever status.
	Fetched Outcome = "fetched"
	// Allowed is the answer for a VerdictOnly type that could have been fetched.
	Allowed Outcome = "allowed"
	// Blocked means that the reported agent may not have the file. The page does
	// without it, as it would for that agent, and the render is complete.
	Blocked Outcome = "blocked"
	// Denied means that the reported agent could have the file, but we may not.
	Denied Outcome = "denied"
	// Failed means that no answer came, for a reason that may pass.
	Failed Outcome = "failed"
	// Withheld means that the request is of a kind that is never sent.
	Withheld Outcome = "withheld"
)

// Answer is a Fetcher's response to a request, or its refusal.
type Answer struct {
	Outcome Outcome
	// Line and Reason are the caller's own, and are handed back in the Resource.
	Line   int
	Reason string

	// The response, if Fetched. Body has no Content-Encoding left on it. Read one
	// byte past MaxFileBytes, so that a longer file is known to be cut.
	Status int
	Header http.Header
	Body   []byte
}

// Resource is a request of the page, with what became of it.
type Resource struct {
	URL     string
	Method  string
	Type    Type
	Outcome Outcome
	Line    int
	Reason  string
	Status  int
	Cut     bool // at MaxFileBytes
	InFrame bool // it is an iframe, or an iframe asked for it
}

// ScriptError is an exception, or a rejected promise, that no script handled.
type ScriptError struct {
	Message string
	URL     string
	Line    int // from 1
}

// Result is a page after its scripts have run.
type Result struct {
	// HTML is the DOM, with shadow trees flattened. It is in UTF-8, whatever its
	// meta tags say. It is nil if the browser could not give it.
	HTML []byte
	// Redirect is where a script tried to send the browser. It was not followed,
	// and HTML is only as much of the page as there was by then.
	Redirect string
	// HistoryURL is the address that scripts gave the page through the History
	// API, if its path or query differs. It is no redirect, but it is the base of
	// the relative links in HTML.
	HistoryURL string
	// Resources are sorted by URL. Like requests with a like outcome are listed once.
	Resources []Resource
	Errors    []ScriptError
	// Incomplete is nil if the result can be trusted.
	Incomplete *Incomplete
	// Screenshot is a PNG.
	Screenshot []byte
}

// Incomplete says why a result may differ from what the reported agent sees.
type Incomplete struct {
	Cause  Cause
	Detail string // a phrase for users; it may hold text from the site
}

// Cause is the kind of reason for which a render is incomplete.
type Cause string

// The causes.
const (
	TimedOut   Cause = "timed-out"
	Crashed    Cause = "crashed"
	OverLimit  Cause = "over-limit"  // of requests, bytes or HTML
	FileDenied Cause = "file-denied" // a script, style or data request was Denied
	FileFailed Cause = "file-failed" // one Failed, or got 429 or 5xx
	NotShown   Cause = "not-shown"   // the browser refused the page, or a script reloaded it, replaced it or sent a form
)

// MayPass reports whether another try could give a complete result.
func (c Cause) MayPass() bool { return c == Crashed || c == FileFailed }
