package origins

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/internal/wire/pacer"
	"github.com/crawlvet/crawlvet/weburl"
)

// How long a request waits before it is deferred. A redirect waits longer than any
// first request, so that the fetches which have begun are the first to end.
const (
	firstWait    = 250 * time.Millisecond
	redirectWait = 2 * time.Second
)

// Deferring returns the transport for one fetch with its redirects. Where a request
// would have to wait, it fails with a [*fetch.DeferredError] instead. The fetch is then
// to start over, on the same transport, which repeats no request that it has sent.
func (t *Transport) Deferring() http.RoundTripper { return &deferring{transport: t} }

type deferring struct {
	transport *Transport
	redirects []redirect // the answers so far
	hop       int        // of the next request
}

type redirect struct {
	status   int
	location string
}

func (d *deferring) RoundTrip(req *http.Request) (*http.Response, error) {
	hop := d.hop
	d.hop++
	if hop < len(d.redirects) {
		r := d.redirects[hop]
		return &http.Response{StatusCode: r.status, Header: http.Header{"Location": {r.location}}, Body: http.NoBody, Request: req}, nil
	}
	resp, err := d.transport.roundTrip(req, d.enter)
	if err != nil {
		d.hop = 0
		return nil, err
	}
	d.redirects = append(d.redirects, redirect{resp.StatusCode, resp.Header.Get("Location")})
	return resp, nil
}

func (d *deferring) enter(ctx context.Context, gate *pacer.Gate, u weburl.URL) (pacer.Pass, error) {
	pass, err := d.enterSoon(ctx, gate, u)
	deferred, ok := errors.AsType[*pacer.Deferred](err)
	if !ok || deferred.Reason != fetch.ReasonRate && time.Until(deferred.Until) > fetch.DefaultMaxWait {
		return pass, err
	}
	d.transport.progress.noteDeferred(deferred)
	return pass, &fetch.DeferredError{Host: u.Hostname(), Until: deferred.Until, Reason: deferred.Reason}
}

func (d *deferring) enterSoon(ctx context.Context, gate *pacer.Gate, u weburl.URL) (pacer.Pass, error) {
	t, name := d.transport, wire.PacedHost(u)
	gap := pacer.Gap(t.client.Limits().Rate)
	comeBack, joined := t.names.join(name, time.Now(), gap)
	if !joined {
		return pacer.Pass{}, &pacer.Deferred{Until: comeBack, Reason: fetch.ReasonRate, Address: t.client.Network().Address(ctx, u), Gap: gap}
	}
	defer t.names.leave(name)
	wait := firstWait
	if len(d.redirects) > 0 {
		wait = redirectWait
	}
	return gate.Enter(ctx, u, func(now time.Time) time.Time { return now.Add(wait) })
}
