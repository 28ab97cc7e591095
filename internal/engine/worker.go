package engine

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/gocolly/colly/v2"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/page"
	"github.com/crawlvet/crawlvet/internal/store"
)

const (
	// smallBody is as much as any worker may read at once.
	smallBody    = 1 << 20
	maxBigBodies = 4
	// worthDraining is the size up to which reading an unwanted body is cheaper
	// than the new connection that dropping it costs.
	worthDraining = 32 << 10
	sniffBytes    = 512
)

// worker requests one page at a time through its own synchronous collector.
// colly's robots check, limits and visited set stay off: each would contradict ours.
type worker struct {
	engine    *Engine
	collector *colly.Collector
	*reader   // nil until there is an answer to read
	holdsBig  bool
	exchange  exchange
}

// reader is the memory for reading one answer. A worker mostly waits, and holds
// none meanwhile, so a few serve a thousand hosts and stay in the CPU's cache.
type reader struct {
	buffer  []byte
	scanner page.Scanner
	links   store.LinksBuilder
}

func (w *worker) borrowReader() *reader {
	if w.reader == nil {
		w.reader = w.engine.readers.Get().(*reader)
	}
	return w.reader
}

// exchange is one request and its answer, as the transport saw them. colly
// would lose the answer to a malformed Location, and rewrite the body's charset.
type exchange struct {
	pass     fetch.Pass
	wantBody bool
	sent     bool

	status    int
	header    http.Header
	html      []byte // nil unless the body is HTML and was wanted
	size      int64
	truncated bool
	elapsed   time.Duration
	err       error
}

func newWorker(e *Engine) *worker {
	w := &worker{engine: e, collector: new(colly.Collector)} // NewCollector would obey COLLY_* variables
	w.collector.Init()
	w.collector.AllowURLRevisit = true
	w.collector.ParseHTTPErrorResponse = true
	w.collector.SetClient(&http.Client{
		Transport:     w,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
	return w
}

var acceptPages = []string{"text/html,application/xhtml+xml,*/*;q=0.8"}

// get requests a page. The exchange lasts until done.
func (w *worker) get(ctx context.Context, job *store.Job, pass fetch.Pass, wantBody bool) *exchange {
	header := http.Header{"Accept": acceptPages}
	if job.Before != nil && job.Before.ETag != "" {
		header.Set("If-None-Match", job.Before.ETag)
	}
	if job.Before != nil && job.Before.LastModified != "" {
		header.Set("If-Modified-Since", job.Before.LastModified)
	}
	w.exchange = exchange{pass: pass, wantBody: wantBody}
	w.collector.Context = ctx
	if err := w.collector.Request(http.MethodGet, job.URL.String(), nil, nil, header); !w.exchange.sent {
		pass.Cancel()
		w.exchange.err = err
	}
	return &w.exchange
}

// done gives the worker back.
func (w *worker) done() {
	if w.holdsBig {
		<-w.engine.bigBodies
	}
	if w.reader != nil && !w.holdsBig { // else it goes, with all the buffers that the page swelled
		w.engine.readers.Put(w.reader)
	}
	w.exchange, w.collector.Context, w.reader, w.holdsBig = exchange{}, nil, nil, false
	w.engine.workers.Put(w)
}

// RoundTrip is the collector's transport.
func (w *worker) RoundTrip(req *http.Request) (*http.Response, error) {
	x, start := &w.exchange, time.Now()
	x.sent = true
	resp, err := x.pass.RoundTrip(req)
	if x.err = err; err != nil {
		return nil, err
	}
	x.status, x.header, x.size = resp.StatusCode, resp.Header, resp.ContentLength
	if err := w.readBody(req.Context(), resp); x.status/100 == 2 {
		x.err = err // for any other status, the status is the answer
	}
	x.elapsed = time.Since(start)
	resp.Body.Close()
	resp.Body = http.NoBody
	return resp, nil
}

func (w *worker) readBody(ctx context.Context, resp *http.Response) error {
	x, contentType := &w.exchange, resp.Header.Get("Content-Type")
	w.borrowReader()
	w.buffer = w.buffer[:0]
	wanted := x.wantBody && x.status/100 != 3
	if wanted && contentType == "" {
		if _, err := w.fill(ctx, resp.Body, sniffBytes); err != nil {
			return err
		}
		contentType = http.DetectContentType(w.buffer)
	}
	if !wanted || !page.IsHTML(contentType) {
		if 0 <= resp.ContentLength && resp.ContentLength <= worthDraining {
			_, _ = io.Copy(io.Discard, resp.Body)
		}
		return nil
	}
	limit := w.engine.crawl.Settings.MaxBody
	w.buffer = slices.Grow(w.buffer, int(min(resp.ContentLength+1, limit, smallBody)))
	more, err := w.fill(ctx, resp.Body, limit+1)
	if err != nil {
		return err
	}
	x.html, x.truncated = w.buffer[:min(int64(len(w.buffer)), limit)], more
	if x.size = int64(len(x.html)); more {
		x.size = max(x.size, resp.ContentLength)
	}
	return nil
}

// fill reads until the buffer holds limit bytes, and reports whether it got that far.
func (w *worker) fill(ctx context.Context, body io.Reader, limit int64) (bool, error) {
	for int64(len(w.buffer)) < limit {
		if len(w.buffer) >= smallBody && !w.holdsBig {
			select {
			case w.engine.bigBodies <- struct{}{}:
				w.holdsBig = true
			case <-ctx.Done():
				return false, ctx.Err()
			}
		}
		if len(w.buffer) == cap(w.buffer) {
			w.buffer = slices.Grow(w.buffer, max(len(w.buffer), 16<<10))
		}
		n, err := body.Read(w.buffer[len(w.buffer):min(int64(cap(w.buffer)), limit)])
		w.buffer = w.buffer[:len(w.buffer)+n]
		if errors.Is(err, fetch.ErrBodyTooLarge) {
			return true, nil
		} else if err == io.EOF {
			break
		} else if err != nil {
			return false, err
		}
	}
	return int64(len(w.buffer)) >= limit, nil
}
