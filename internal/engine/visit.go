package engine

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/page"
	"github.com/crawlvet/crawlvet/internal/store"
)

// visit sends one admitted request and records what came of it.
func (t *turn) visit(origin store.Origin, job *store.Job, pass fetch.Pass) {
	w := t.workers.Get().(*worker)
	defer w.done()
	pass.Repeat = job.Attempts > 0
	f := &follower{turn: t, job: job, role: origin.Role, onSite: t.scope.Contains(origin.Origin)}

	var x *exchange
	var response *store.Response
	if job.IsSitemap {
		f.reader = w.borrowReader()
		x, response = f.readSitemap(pass)
	} else {
		x = w.get(t.sending, job, pass, f.onSite)
		f.reader = w.borrowReader()
	}
	result := store.Result{Job: job, Verdict: outcome(x, job.Attempts+1)}
	if result.State != store.Queued && x.status != 0 {
		if !job.IsSitemap {
			response = f.readPage(x)
		}
		f.followRedirect(x, response)
		result.Response = response
	}
	if links := w.links.Take(); result.State == store.Fetched {
		result.Links = links
	}
	if x.err == nil || t.sending.Err() == nil { // what we cancelled says nothing about the page
		t.record(result)
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	t.inFlight--
	if result.State == store.Fetched && !job.IsSitemap {
		t.pages++
	} else {
		t.refund(job)
	}
}

// outcome decides whether an exchange ends its URL or is tried again.
func outcome(x *exchange, attempt int) store.Verdict {
	last, tries := store.Verdict{State: store.Fetched}, 1
	switch {
	case x.err != nil:
		last, tries = store.Verdict{State: store.Failed, Reason: describe(x.err)}, 3
		if fetch.IsFinal(x.err) {
			tries = 1
		}
	case x.status == http.StatusTooManyRequests:
		// The page was never shown, so this is neither a page nor a broken link.
		last, tries = store.Verdict{State: store.Failed, Reason: "the server kept answering 429 Too Many Requests"}, 5
	case x.status == http.StatusServiceUnavailable && x.header.Get("Retry-After") != "":
		tries = 5
	case http.StatusBadGateway <= x.status && x.status <= http.StatusGatewayTimeout:
		tries = 3
	case x.status >= 500:
		tries = 2
	}
	if attempt < tries {
		return store.Verdict{State: store.Queued}
	}
	return last
}

// describe leaves out the socket's own port, which differs from run to run.
func describe(err error) string {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Err.Error()
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "the connection closed before the answer was whole"
	}
	return err.Error()
}

func (x *exchange) response() *store.Response {
	return &store.Response{
		Status: x.status, ContentType: x.header.Get("Content-Type"), Size: x.size, Truncated: x.truncated,
		Elapsed: x.elapsed, HTML: x.html != nil, ETag: x.header.Get("Etag"), LastModified: x.header.Get("Last-Modified"),
	}
}

// readPage turns an exchange into facts, and gathers the links of a good page.
func (f *follower) readPage(x *exchange) *store.Response {
	if f.opts.OnResponse != nil && x.err == nil {
		f.opts.OnResponse(f.job.URL, x.status, x.header, x.html)
	}
	doc := f.reader.scanner.Scan(x.header, x.html)
	if x.status == http.StatusNotModified && f.job.Before != nil {
		return f.reusePage(x, doc)
	}
	response := x.response()
	response.Facts = doc.Facts
	if f.onSite && x.status/100 == 2 {
		f.readFacts(&response.Facts)
		f.followPage(doc)
	}
	return response
}

// reusePage takes the facts and links of the crawl before, since a 304 has no
// body and need repeat few headers.
func (f *follower) reusePage(x *exchange, headers *page.Document) *store.Response {
	response, links, err := f.crawl.Unchanged(f.lasting, f.job.Before)
	if f.failed(err) {
		return x.response()
	}
	response.Unchanged, response.Elapsed = true, x.elapsed
	if len(headers.Directives) > 0 { // a server's settings can change while its files do not
		fromHeader := func(d page.Directive) bool { return d.Name == "" }
		response.Directives = slices.Concat(headers.Directives, slices.DeleteFunc(response.Directives, fromHeader))
	}
	targets, err := f.targets.fromBefore(f.lasting, f.crawl, links)
	if f.failed(err) {
		return response
	}
	f.readFacts(&response.Facts)
	for i, link := range links {
		if targets[i] == nil {
			f.failed(fmt.Errorf("the earlier crawl of %s is damaged; start anew with --fresh", f.job.URL))
			break
		}
		f.follow(targets[i], &page.Link{Text: []byte(link.Text), Rel: []byte(link.Rel), Kind: link.Kind, Flags: link.Flags})
	}
	return response
}
