// Package origins is the transport for asking many origins for one file each,
// over HTTP or anonymous FTP.
package origins

import (
	"cmp"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/weburl"
)

// Transport is an http.RoundTripper for robots.txt requests only.
type Transport struct {
	base    *fetch.Base
	timeout time.Duration

	done, waiting atomic.Int64
}

// NewTransport returns a Transport, or an error that names the unusable option.
func NewTransport(opts fetch.Options) (*Transport, error) {
	opts.NoKeepAlive = true
	base, err := fetch.NewBase(opts)
	return &Transport{base: base, timeout: cmp.Or(opts.Timeout, fetch.DefaultTimeout)}, err
}

// Listed tells the address guard of a URL in the user's list. A loopback
// literal there is meant; a name that resolves to one may be anybody's doing.
func (t *Transport) Listed(u weburl.URL) {
	if wire.IsLoopbackLiteral(u.Hostname()) {
		t.base.AllowPrivate(u.Hostname())
	}
}

// Progress counts the requests that have ended, and those that await an answer.
func (t *Transport) Progress() (done, waiting int64) { return t.done.Load(), t.waiting.Load() }

// RoundTrip sends req at once, on a connection of its own.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	t.waiting.Add(1)
	defer t.waiting.Add(-1)
	defer t.done.Add(1)
	if req.URL.Scheme == "ftp" {
		return t.retrieve(req)
	}
	return t.base.RoundTrip(req)
}
