// Package engine crawls. Its unit of work is the host turn, which the scheduler
// here hands out on one machine, and package cluster on many.
//
// Each role is one type, which owns its state and its lock:
//
//	Engine     one crawl in this process: its scope, caches and page budget
//	rulebook   the robots.txt rules that the crawl obeys
//	scheduler  which host has the next turn, on one machine
//	turn       one host for up to two seconds: robots.txt first, then its queue
//	admission  whether the turn may send its next request
//	worker     one request, and the download of its body
//	follower   what the links of one response ask for
//	batch      what the turn has learnt, until it is committed
//	tabs       which tab of the browser renders next, on one machine
//	fileFetcher  the requests of one page that is being rendered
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
	"github.com/crawlvet/crawlvet/internal/crawl/extract"
	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/wire/pacer"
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

	// Browser is for [RunLocal], in a crawl that renders; see [StartBrowser].
	Browser render.Options
	// OnRender, if set, sees each render before it is stored, with a picture if
	// Screenshots is set. It is called from many goroutines.
	OnRender    func(weburl.URL, *render.Result)
	Screenshots bool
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
	opts    Options
	clock   clock
	client  *pacer.Client
	crawl   *store.Crawl
	scope   *scope.Scope
	rules   *rulebook
	extract *extract.Rules
	targets *targetCache
	learner *scope.Learner
	lessons atomic.Pointer[lessons]
	budget  budget
	workers sync.Pool
	spool   spool
	readers *readers

	uncommitted  atomic.Int64 // the weight of all turns' batches
	turns        atomic.Int32 // under way
	notified     sync.Map     // the keys of notices already given
	lostSessions sync.Map     // by origin, why its session is taken to have ended

	rootsMu sync.Mutex
	roots   int // that the scope has been told of
}

// New returns an engine for a crawl that [Begin] has opened.
func New(ctx context.Context, crawl *store.Crawl, opts Options) (*Engine, error) {
	rules, err := newRulebook(crawl.Settings, systemClock)
	if err != nil {
		return nil, err
	}
	sc, err := scope.New(crawl.Settings.Scope)
	if err != nil {
		return nil, err
	}
	extraction, err := extract.Parse(crawl.Settings.Extract)
	if err != nil {
		return nil, err
	}
	e := &Engine{
		opts: opts, clock: systemClock, client: (*pacer.Client)(opts.Pacer), crawl: crawl, scope: sc, rules: rules,
		extract: extraction,
		targets: newTargetCache(sc),
		learner: scope.NewLearner(sc.Rules),
		budget:  budget{limit: opts.MaxPages},
		readers: newReaders(),
	}
	e.lessons.Store(new(lessons))
	e.workers.New = func() any { return newWorker(e) }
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
	err := e.catchUpOnLessons(ctx, totals)
	if err != nil || totals.Roots <= e.roots {
		return err
	}
	roots, err := e.crawl.Roots(ctx, e.roots)
	for _, root := range roots {
		e.scope.AddRoot(root.Origin)
		if root.Role.Given() {
			e.rules.addGivenOrigin(root.Origin)
		}
	}
	e.roots += len(roots)
	return err
}

// notify gives a notice once for each key.
func (e *Engine) notify(key, format string, args ...any) {
	_, already := e.notified.LoadOrStore(key, true)
	switch {
	case already:
	case e.opts.Announce != nil:
		e.opts.Announce(key, fmt.Sprintf(format, args...))
	case e.opts.Notify != nil:
		e.opts.Notify(fmt.Sprintf(format, args...))
	}
}

func (e *Engine) hasNotified(key string) bool {
	_, already := e.notified.Load(key)
	return already
}

func (e *Engine) observe(status int, sent time.Time) {
	if e.opts.Observer != nil {
		e.opts.Observer.Answered(status, e.clock.since(sent))
	}
}
