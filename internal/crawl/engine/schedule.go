package engine

import (
	"cmp"
	"container/heap"
	"context"
	"slices"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/wire"
)

const (
	maxTurns      = 1024
	progressEvery = 200 * time.Millisecond
	// suspendedAfter is the time with no tick from which the process must have been suspended.
	suspendedAfter = time.Second
	// ShownWaits is the most that a Progress holds.
	ShownWaits = 5
)

// Progress is a crawl under way.
type Progress struct {
	Totals store.Totals
	// Waiting are a few of the hosts that wait for more than the rate.
	Waiting []Wait
}

// scheduler hands out turns on one machine: each to the host that is due first.
type scheduler struct {
	engine *Engine
	clock  clock
	db     *store.DB

	hosts   map[string]*slot // those with queued URLs
	due     dueHeap
	running int
	reports chan turnEnd
	tabs    tabs

	totals       store.Totals
	lastProgress time.Time
	lastAwake    time.Time
	err          error
}

// slot is a host's place in the schedule.
type slot struct {
	Wait
	index   int // in the heap, or -1 during its turn
	woken   bool
	givenUp bool
}

type turnEnd struct {
	host   string
	report Report
	err    error
}

// run crawls on this machine until the queue is empty, a bound is reached or ctx
// ends, and records the crawl's status. pool and progress may be nil.
func (e *Engine) run(ctx context.Context, db *store.DB, pool *render.Pool, progress func(Progress)) (Ending, error) {
	storeCtx := context.WithoutCancel(ctx)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if e.opts.MaxTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, e.opts.MaxTime, ErrMaxTime)
		defer cancel()
	}
	s := &scheduler{engine: e, clock: e.clock, db: db, hosts: map[string]*slot{}, reports: make(chan turnEnd), tabs: newTabs(pool), lastProgress: e.clock.now()}
	for {
		hosts, err := e.crawl.QueuedHosts(storeCtx)
		if err == nil {
			s.totals, err = e.crawl.CurrentTotals(storeCtx)
		}
		if err != nil {
			return Ending{}, err
		}
		s.wake(hosts)
		s.tabs.offers++
		s.loop(ctx, stop, progress)
		if s.err != nil {
			return Ending{}, s.err
		}
		more, end := false, s.cutShort(ctx)
		if len(s.hosts) == 0 && (end.Totals.Unrendered == 0 || ctx.Err() == nil) {
			if more, end, err = e.Refill(storeCtx); err != nil {
				return Ending{}, err
			}
		}
		if !more {
			return end, e.crawl.SetStatus(storeCtx, end.Status, end.Limit)
		}
	}
}

// Capacity is the most turns to run at once.
func (o Options) Capacity() int {
	// Each turn may hold Conns sockets, and a quarter of the files are for idle ones.
	return max(min(cmp.Or(o.Concurrency, maxTurns), wire.OpenFileLimit()/2/o.Pacer.Limits().Conns), 1)
}

// loop starts turns until none can start and none is running.
func (s *scheduler) loop(ctx context.Context, stop context.CancelFunc, progress func(Progress)) {
	capacity := s.engine.opts.Capacity()
	tick := time.Tick(progressEvery)
	s.lastAwake = s.clock.now()
	for {
		var alarm <-chan time.Time
		var stopped <-chan struct{}
		s.startRenders(ctx)
		for ctx.Err() == nil && len(s.due) > 0 && s.running < capacity && !s.engine.budget.isSpent() {
			next := s.due[0]
			if s.engine.opts.Hopeless(next.Wait, s.lastProgress) {
				if s.running+s.tabs.busy == 0 {
					s.giveUp(ctx, capacity)
				}
				break
			}
			if wait := s.clock.until(next.Until); wait > 0 {
				alarm, stopped = time.After(wait), ctx.Done()
				break
			}
			s.start(ctx, next, false)
		}
		if s.running+s.tabs.busy == 0 && alarm == nil {
			return
		}
		select {
		case end := <-s.reports:
			s.finish(end)
		case end := <-s.tabs.ends:
			s.finishRender(end)
		case <-tick:
			if progress != nil {
				progress(s.progress())
			}
		case <-alarm:
		case <-stopped:
		}
		if s.err != nil {
			stop()
		}
		s.noteAwake()
	}
}

// noteAwake keeps time for which the process was suspended from counting as a wait for a site.
func (s *scheduler) noteAwake() {
	if away := s.clock.since(s.lastAwake); away > suspendedAfter && s.lastProgress.Before(s.lastAwake) {
		s.lastProgress = s.lastProgress.Add(away)
	}
	s.lastAwake = s.clock.now()
}

// giveUp gives each waiting host a last turn, which fails the URLs that may not
// keep the crawl waiting.
func (s *scheduler) giveUp(ctx context.Context, capacity int) {
	for _, h := range slices.Clone(s.due) {
		if !h.givenUp && s.running < capacity {
			s.start(ctx, h, true)
		}
	}
}

func (s *scheduler) start(ctx context.Context, h *slot, giveUp bool) {
	heap.Remove(&s.due, h.index)
	h.woken, h.givenUp = false, giveUp
	s.running++
	go func(host string) {
		end := turnEnd{host: host}
		var pace fetch.Pace
		pace, end.err = s.db.Pace(context.WithoutCancel(ctx), host)
		if end.err == nil {
			end.report, end.err = s.engine.Turn(ctx, Claim{Host: host, Pace: pace, GiveUp: giveUp})
		}
		s.reports <- end
	}(h.Host)
}

func (s *scheduler) finish(end turnEnd) {
	s.running--
	if end.err != nil {
		if s.err == nil {
			s.err = end.err
		}
		return
	}
	now, report, h := s.clock.now(), end.report, s.hosts[end.host]
	s.totals = report.Totals
	if report.Totals.Unrendered > 0 {
		s.tabs.offers++
	}
	if report.Progress && h.givenUp {
		h.givenUp = false // it may have more to fail
	} else if report.Progress {
		s.lastProgress = now
	}
	if !report.More && !h.woken {
		delete(s.hosts, end.host)
	} else {
		h.Wait = report.Wait.From(now)
		heap.Push(&s.due, h)
		if h.woken {
			s.wake([]string{end.host})
		}
	}
	s.wake(slices.DeleteFunc(report.Woken, func(host string) bool { return host == end.host }))
}

// wake gives a turn to hosts that have got new URLs.
func (s *scheduler) wake(hosts []string) {
	for _, host := range hosts {
		switch h := s.hosts[host]; {
		case h == nil:
			h = &slot{Wait: Wait{Host: host, Until: s.lastProgress}}
			s.hosts[host] = h
			heap.Push(&s.due, h)
		case h.index < 0:
			h.woken = true
		case h.ForRobots:
			h.Wait = Wait{Host: host, Until: s.lastProgress}
			heap.Fix(&s.due, h.index)
		}
	}
}

func (s *scheduler) cutShort(ctx context.Context) Ending {
	totals, _ := s.engine.crawl.CurrentTotals(context.WithoutCancel(ctx)) // SetStatus meets the same error
	var waiting []Wait
	for _, h := range s.due {
		waiting = append(waiting, h.Wait)
	}
	return CutShort(totals, s.engine.budget.isSpent(), context.Cause(ctx), waiting)
}

func (s *scheduler) progress() Progress {
	p := Progress{Totals: s.totals}
	uncommitted := max(s.engine.budget.used()-p.Totals.Fetched, 0)
	p.Totals.Fetched, p.Totals.Queued = p.Totals.Fetched+uncommitted, max(p.Totals.Queued-uncommitted, 0)
	for _, h := range s.due {
		if len(p.Waiting) < ShownWaits && h.isForSite() && s.clock.until(h.Until) > 0 {
			p.Waiting = append(p.Waiting, h.Wait)
		}
	}
	return p
}
