// Package engine crawls. Its unit of work is the host turn, which the scheduler
// here hands out on one machine, and package cluster on many.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// Bounds end a crawl early. Zero values set no bound, except for MaxWait.
type Bounds struct {
	MaxPages int           `json:"max_pages,omitempty"`
	MaxDepth *int          `json:"max_depth,omitempty"`
	MaxTime  time.Duration `json:"max_time,omitempty"`
	// MaxWait is the longest time with no progress. Zero means fetch.DefaultMaxWait.
	MaxWait time.Duration `json:"max_wait,omitempty"`
}

// Patience is MaxWait, with its default.
func (b Bounds) Patience() time.Duration { return cmp.Or(b.MaxWait, fetch.DefaultMaxWait) }

// Options are what may differ between two runs of one crawl.
type Options struct {
	Bounds
	Pacer *fetch.Pacer
	// Notify, if set, is told what a person should know at once.
	Notify func(message string)
	// Announce, if set, replaces Notify. Notices with one key say the same thing.
	Announce func(key, message string)
	// Concurrency bounds the turns that run at once. Zero means 2,048.
	Concurrency int
	Observer    Observer // may be nil
	// OnResponse, if set, sees each page's answer before it is stored. It is
	// called from many goroutines, and body, which is nil unless HTML, is only lent.
	OnResponse func(u weburl.URL, status int, header http.Header, body []byte)
}

// Observer watches a process at work. It is called from many goroutines.
type Observer interface {
	// Answered is told of each request. The status is zero if no answer came.
	Answered(status int, elapsed time.Duration)
	TurnBegan(crawl, host string) (ended func(Report, error))
}

// Engine runs the turns of one crawl. It keeps only caches between them, so any
// process with an Engine for the crawl can take the next. It is safe for
// concurrent use, as long as no two turns have the same host.
type Engine struct {
	opts     Options
	crawl    *store.Crawl
	agent    robots.Agent
	scope    *scope.Scope
	robots   *robotscache.Cache
	override *robotscache.Result
	targets  *targetCache
	copies   *copyCounter
	gates    *gates
	budget   budget
	workers  sync.Pool
	spool    spool
	readers  *readers
	// uncommitted is the weight of the links that turns hold.
	uncommitted atomic.Int64
	turns       atomic.Int32 // under way
	told        sync.Map     // the keys of notices already given

	rootsMu sync.Mutex
	roots   int
	given   sync.Map // origins, kept only for an override
}

// New returns an engine for a crawl that [Begin] has opened.
func New(ctx context.Context, crawl *store.Crawl, opts Options) (*Engine, error) {
	agent, err := fetch.AgentToObey(crawl.Settings.Obey)
	if err != nil {
		return nil, err
	}
	sc, err := scope.New(crawl.Settings.Scope)
	if err != nil {
		return nil, err
	}
	e := &Engine{
		opts: opts, crawl: crawl, agent: agent, scope: sc,
		robots:  robotscache.New(nil, fetch.CacheOptions(agent)), // only Refresh fetches, through the turn's gate
		targets: newTargetCache(sc),
		copies:  newCopyCounter(),
		gates:   newGates(opts.Pacer),
		budget:  budget{limit: opts.MaxPages},
		readers: newReaders(),
	}
	e.workers.New = func() any { return newWorker(e) }
	if override := crawl.Settings.Override; override != nil {
		record := override.Record()
		record.Expires = time.Now().AddDate(100, 0, 0)
		e.override = record.Result(time.Now())
	}
	totals, err := crawl.CurrentTotals(ctx)
	if err != nil {
		return nil, err
	}
	return e, e.catchUp(ctx, totals)
}

// catchUp takes in what other turns, in any process, have committed.
func (e *Engine) catchUp(ctx context.Context, totals store.Totals) error {
	e.budget.settle(totals.Fetched, 0)
	e.rootsMu.Lock()
	defer e.rootsMu.Unlock()
	if totals.Roots <= e.roots {
		return nil
	}
	roots, err := e.crawl.Roots(ctx, e.roots)
	for _, root := range roots {
		e.scope.AddRoot(root.Origin)
		if e.override != nil && root.Role.Given() {
			e.given.Store(root.Origin, true)
		}
	}
	e.roots += len(roots)
	return err
}

// notify gives a notice once for each key.
func (e *Engine) notify(key, format string, args ...any) {
	switch _, told := e.told.LoadOrStore(key, true); {
	case told:
	case e.opts.Announce != nil:
		e.opts.Announce(key, fmt.Sprintf(format, args...))
	case e.opts.Notify != nil:
		e.opts.Notify(fmt.Sprintf(format, args...))
	}
}

func (e *Engine) observe(status int, sent time.Time) {
	if e.opts.Observer != nil {
		e.opts.Observer.Answered(status, time.Since(sent))
	}
}

// budget counts pages against --max-pages before they are requested.
type budget struct {
	mu        sync.Mutex
	limit     int
	committed int
	pending   int // in flight, or fetched in a turn that has not committed
}

func (b *budget) take() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.limit > 0 && b.committed+b.pending >= b.limit {
		return false
	}
	b.pending++
	return true
}

// settle notes the store's count of pages, and that n taken ones are no longer pending.
func (b *budget) settle(committed, n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.committed, b.pending = max(b.committed, committed), b.pending-n
}

func (b *budget) used() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.committed + b.pending
}

// OutOfPages reports whether --max-pages leaves no room for another request.
func (e *Engine) OutOfPages() bool { return e.budget.limit > 0 && e.budget.used() >= e.budget.limit }
