package pacer

import (
	"net/http"
	"time"

	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/weburl"
)

// Pass is the permission to send one request, for the URL given to [Gate.Enter].
type Pass struct {
	// Repeat is as in [wire.Outcome].
	Repeat bool

	gate  *Gate
	url   weburl.URL
	paced bool
}

// Gate returns the gate that gave the pass.
func (p Pass) Gate() *Gate { return p.gate }

// URL returns what the pass is for.
func (p Pass) URL() weburl.URL { return p.url }

// Paced reports whether a second attempt would have to wait for its own moment.
func (p Pass) Paced() bool { return p.paced }

// RoundTrip sends req through the client's network, which releases the pass.
func (p Pass) RoundTrip(req *http.Request) (*http.Response, error) {
	return p.gate.client.network.Send(p, req)
}

// Release gives back a pass that RoundTrip has not used.
func (p Pass) Release() { p.gate.Release() }

// Answered lets an answer set the host's pace. resp is nil if the host gave none.
func (p Pass) Answered(resp *http.Response) {
	now, outcome := time.Now(), wire.Outcome{Repeat: p.Repeat}
	if resp != nil {
		outcome.Status, outcome.RetryAfter = resp.StatusCode, wire.RetryAfter(resp.Header, now)
	}
	h := p.gate.host
	h.update(func() { h.pace = h.pace.After(outcome, now) })
}

// Ended notes the end of a request whose outcome says nothing of the host's load.
func (p Pass) Ended() {
	h := p.gate.host
	h.update(func() { h.pace.LastAnswer = time.Now() })
}
