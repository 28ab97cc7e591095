package render

import (
	"bytes"
	"cmp"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding/charmap"
)

// response is an answer in the form that the browser takes.
type response struct {
	status int
	header []byte // "name: value" lines, parted by zero bytes
	body   []byte
}

// droppedHeaders never reach the browser.
var droppedHeaders = map[string]bool{
	// The body is decoded, and may be cut.
	"Content-Encoding": true, "Content-Length": true, "Transfer-Encoding": true,
	// These would outlast the page.
	"Cache-Control": true, "Strict-Transport-Security": true, "Alt-Svc": true, "Accept-Ch": true,
	"Report-To": true, "Reporting-Endpoints": true, "Nel": true, "Set-Login": true,
	// These would start a download, a prompt or another load.
	"Content-Disposition": true, "Www-Authenticate": true, "Refresh": true, "Critical-Ch": true, "Speculation-Rules": true,
	// This would move the tab to a new process for every page.
	"Cross-Origin-Opener-Policy": true,
}

// addedHeaders are on every response. With no-store, each page asks for each of
// its files, and so its list is whole. The policy stops every form, in the frames
// that a document makes too; a form sent by GET would look like any other frame.
const addedHeaders = "Cache-Control: no-store\x00Content-Security-Policy: form-action 'none'"

func newResponse(status int, header http.Header, body []byte) response {
	lines := []byte(addedHeaders)
	for name, values := range header {
		if droppedHeaders[http.CanonicalHeaderKey(name)] || !httpguts.ValidHeaderFieldName(name) {
			continue
		}
		for _, value := range values {
			if httpguts.ValidHeaderFieldValue(value) {
				lines = append(lines, "\x00"+name+": "+value...)
			}
		}
	}
	// The browser takes a nil body to mean the network's.
	if body == nil {
		body = []byte{}
	}
	return response{cmp.Or(status, http.StatusOK), lines, body[:min(len(body), MaxFileBytes)]}
}

// keepable lets the tab keep a script. A style sheet is never kept, since a kept
// one would not ask for its fonts and images again.
func (r response) keepable() response {
	r.header = bytes.Replace(r.header, []byte("no-store"), []byte("max-age=31536000"), 1)
	return r
}

// phrase is never empty, or the browser would refuse a status that it does not know.
func (r response) phrase() string { return cmp.Or(http.StatusText(r.status), "Unknown") }

// pageResponse is the page itself. One that declares no encoding is read as UTF-8
// if it can be, as the raw HTML is; else the two would seem to differ in their text.
func pageResponse(p Page) response {
	header := http.Header{}
	if p.Header != nil {
		header = p.Header.Clone()
	}
	contentType := cmp.Or(header.Get("Content-Type"), "text/html")
	encoding, name, _ := charset.DetermineEncoding(p.Body, contentType)
	if name == "utf-8" || encoding == charmap.Windows1252 && utf8.Valid(p.Body) {
		mediaType, _, _ := strings.Cut(contentType, ";")
		contentType = mediaType + "; charset=utf-8"
	}
	header.Set("Content-Type", contentType)
	return newResponse(p.Status, header, p.Body)
}

// preflightResponse gives the leave that the browser asks for, since OPTIONS is
// never sent. The browser still checks the real response's CORS headers.
func preflightResponse(r Request) response {
	header := corsHeader(r)
	header.Set("Access-Control-Allow-Methods", r.Header.Get("Access-Control-Request-Method"))
	header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	header.Set("Access-Control-Max-Age", "0")
	return newResponse(http.StatusNoContent, header, nil)
}

// withheldResponse is nil for a request that is to fail. A hit on a collector and
// an event stream get 204 instead, so that scripts neither throw nor try again.
func withheldResponse(r Request) *response {
	if r.Header.Get("Accept") == "text/event-stream" || isCollector(r.URL) {
		return new(newResponse(http.StatusNoContent, corsHeader(r), nil))
	}
	return nil
}

func corsHeader(r Request) http.Header {
	return http.Header{
		"Access-Control-Allow-Origin":      {cmp.Or(r.Header.Get("Origin"), "*")},
		"Access-Control-Allow-Credentials": {"true"},
	}
}

// blankImage stands in for an allowed image. A failure would set off the page's fallbacks.
var blankImage = newResponse(http.StatusOK,
	http.Header{"Content-Type": {"image/gif"}, "Access-Control-Allow-Origin": {"*"}},
	[]byte("GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\x00\x00\x00!\xf9\x04\x01\x00\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"))
