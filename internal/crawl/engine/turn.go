package engine

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// The bounds of a turn.
const (
	turnWindow = 2 * time.Second // no request starts later
	// maxPause is the longest wait that a turn sits out; a host that needs more
	// gives up its worker. It is just above the gap of the default rate.
	maxPause    = 250 * time.Millisecond
	maxTurnJobs = 512
	// crowd is the number of turns at once from which they share their commits.
	crowd = 150
	// stopGrace lets requests in flight finish after a stop, so that a resumed
	// crawl need not ask for them again.
	stopGrace = 3 * time.Second
	// hopelessBackOff, after six failures in a row, ends the wait for a host
	// that may not keep the crawl waiting.
	hopelessBackOff = 30 * time.Second
)

// Claim is a scheduler's grant of one host to one turn.
type Claim struct {
	Host string
	Pace fetch.Pace
	// GiveUp makes the turn send nothing, and fail the URLs of origins that may
	// not keep the crawl waiting.
	GiveUp bool
	// Pages, if not zero, is the turn's share of --max-pages.
	Pages int
	// Robots, if set, spares a request for a file that another crawl holds.
	Robots SharedRobots
	// Held, if set, is asked just before each request whether the claim still stands.
	Held func() bool
	// Hook, if set, runs last in the turn's transaction; its error undoes the turn.
	Hook func(*sql.Tx, Report) error
	// Midway is Hook for the commits that a turn with many links makes before its last.
	Midway func(*sql.Tx, store.Committed) error
}

// SharedRobots holds the good copies of crawls that reach sites in the same way.
type SharedRobots interface {
	// Load returns the zero Record if there is none.
	Load(ctx context.Context, origin string) (robotscache.Record, error)
	Share(ctx context.Context, origin string, record robotscache.Record) error
}

// Report is how a turn ended.
type Report struct {
	store.Committed
	Pace fetch.Pace
	// Wait says when a host that has More is next due.
	Wait Wait
	// Progress reports whether the turn settled a URL or got an origin's rules.
	Progress bool
}

// Wait is a host that is not due yet.
type Wait struct {
	Host   string
	Until  time.Time
	Reason string
	// ForRobots marks a wait for robots.txt, which URLs of another origin need not share.
	ForRobots bool
	// Final marks a fault that waiting does not mend, such as a bad certificate.
	Final bool
}

// turn fetches a bounded batch of one host's URLs at that host's pace.
type turn struct {
	*Engine
	claim Claim
	gate  *fetch.Gate
	// ctx ends when no request may start, sending when those in flight must end,
	// and lasting never: what was fetched is stored whatever happens.
	ctx, sending, lasting context.Context
	end                   time.Time

	admitting chan struct{} // held to take the next job and wait for the gate
	over      bool          // no more requests in this turn
	asked     int           // pages, against the claim's share

	committing sync.Mutex // held for a commit midway
	woken      []string   // by those commits

	mu       sync.Mutex
	batch    store.Batch
	inFlight int
	held     int // the weight of the batch's links
	pages    int // in the batch, and taken from the budget
	progress bool
	err      error
}

// Turn runs one turn and commits it. When ctx ends it stops early, and still
// commits what it has.
func (e *Engine) Turn(ctx context.Context, claim Claim) (report Report, err error) {
	if e.opts.Observer != nil {
		ended := e.opts.Observer.TurnBegan(e.crawl.Name, claim.Host)
		defer func() { ended(report, err) }()
	}
	t := &turn{
		Engine: e, claim: claim, gate: e.gates.join(claim.Host, claim.Pace),
		ctx: ctx, lasting: context.WithoutCancel(ctx), end: time.Now().Add(turnWindow),
		batch: store.Batch{Host: claim.Host, Judge: e.judgeEarly}, admitting: make(chan struct{}, 1),
	}
	defer e.gates.leave(claim.Host)
	e.turns.Add(1)
	defer e.turns.Add(-1)
	var abort context.CancelFunc
	t.sending, abort = context.WithCancel(t.lasting)
	defer abort()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, abort) })()

	report, err = t.commit(t.work())
	e.budget.settle(report.Totals.Fetched, t.pages)
	e.uncommitted.Add(int64(-t.held))
	if err != nil {
		t.forgetRobots(t.batch.Robots)
		return Report{Pace: t.gate.Pace()}, err
	}
	t.tellCrawlDelay(report)
	return report, nil
}

// work goes through the host's origins. If all of them only wait for a
// robots.txt, it returns the shortest of those waits.
func (t *turn) work() (robotsWait *Wait) {
	host, err := t.crawl.Host(t.lasting, t.claim.Host)
	if t.failed(err) || t.failed(t.catchUp(t.lasting, host.Totals)) {
		return nil
	}
	t.applyCrawlDelay(host)
	onlyWaiting := true
	for _, origin := range host.Queued {
		if t.over || t.err != nil {
			return nil
		}
		if t.needsRobots(origin) && !t.claim.GiveUp && t.refreshRobots(origin) {
			t.applyCrawlDelay(host)
			// Stored before any page is asked for, the delay outlives a kill.
			t.over = t.gate.Pace().CrawlDelay > 0
		}
		wait := t.workOn(origin)
		onlyWaiting = onlyWaiting && wait != nil
		if wait != nil && (robotsWait == nil || robotsWait.Final || !wait.Final && wait.Until.Before(robotsWait.Until)) {
			robotsWait = wait
		}
	}
	if !onlyWaiting {
		return nil
	}
	return robotsWait
}

// workOn settles what it can of one origin's queue, or returns the wait for its robots.txt.
func (t *turn) workOn(origin store.Origin) *Wait {
	rules := t.knownRobots(origin)
	unreachable := rules.File == nil && rules.Failure != nil
	switch reason := t.reasonToGiveUp(origin, rules); {
	case reason != "":
		t.giveUp(origin, reason)
	case unreachable && rules.Fresh(time.Now()):
		return t.waitForRobots(origin, rules)
	case rules.File != nil && rules.Fresh(time.Now()):
		t.seekSitemaps(origin, rules)
		jobs, err := t.crawl.Jobs(t.lasting, origin, t.batchSize())
		if !t.failed(err) {
			t.fetchAll(origin, rules, t.sift(jobs, rules))
		}
	}
	return nil
}

// batchSize is a little more than the pace lets one turn fetch.
func (t *turn) batchSize() int {
	perSecond := float64(maxTurnJobs)
	if rate := t.opts.Pacer.Limits().Rate; rate > 0 {
		perSecond = rate
	}
	if delay := t.gate.Pace().CrawlDelay; delay > 0 {
		perSecond = min(perSecond, 1/delay.Seconds())
	}
	return int(min(perSecond*turnWindow.Seconds()+16, maxTurnJobs))
}

// sift settles the jobs that need no request, and returns the others.
func (t *turn) sift(jobs []store.Job, rules *robotscache.Result) (allowed []*store.Job) {
	for i := range jobs {
		job := &jobs[i]
		if verdict := t.judge(rules, job.URL, job.Want); verdict.State != store.Queued {
			t.record(store.Result{Job: job, Verdict: verdict})
		} else {
			allowed = append(allowed, job)
		}
	}
	return allowed
}

func (t *turn) fetchAll(origin store.Origin, rules *robotscache.Result, jobs []*store.Job) {
	var group sync.WaitGroup
	for range min(len(jobs), t.opts.Pacer.Limits().Conns) {
		group.Go(func() {
			for {
				job, pass := t.admitNext(&jobs, rules)
				if job == nil {
					return
				}
				t.visit(origin, job, pass)
			}
		})
	}
	group.Wait()
}

// admitNext takes the first of the jobs once it may be sent, or returns nil.
func (t *turn) admitNext(jobs *[]*store.Job, rules *robotscache.Result) (*store.Job, fetch.Pass) {
	t.admitting <- struct{}{}
	defer func() { <-t.admitting }()
	if len(*jobs) == 0 {
		return nil, fetch.Pass{}
	}
	job := (*jobs)[0]
	if t.over = t.over || t.claim.GiveUp || t.full() || !job.IsSitemap && !t.takePage(); t.over {
		return nil, fetch.Pass{}
	}
	pass, err := t.enter(job.URL)
	if err == nil && !rules.Fresh(time.Now()) {
		pass.Cancel() // the verdict is from rules that expired during the wait
		err = robotscache.ErrNotSent
	}
	if t.over = err != nil; t.over {
		t.refund(job)
		return nil, fetch.Pass{}
	}
	*jobs = (*jobs)[1:]
	t.mu.Lock()
	defer t.mu.Unlock()
	t.inFlight++
	return job, pass
}

func (t *turn) takePage() bool {
	t.asked++
	return (t.claim.Pages == 0 || t.asked <= t.claim.Pages) && t.budget.take()
}

func (t *turn) full() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.err != nil || time.Now().After(t.end)
}

func (t *turn) enter(u weburl.URL) (fetch.Pass, error) {
	pass, err := t.gate.Enter(t.ctx, u, time.Now().Add(maxPause))
	if deferred, ok := errors.AsType[*fetch.DeferredError](err); ok && deferred.Reason == fetch.ReasonRate {
		t.mu.Lock()
		busy := t.inFlight > 0
		t.mu.Unlock()
		if busy { // the worker is held anyway
			pass, err = t.gate.Enter(t.ctx, u, t.end)
		}
	}
	return t.stillHeld(pass, err)
}

func (t *turn) stillHeld(pass fetch.Pass, err error) (fetch.Pass, error) {
	if err == nil && t.claim.Held != nil && !t.claim.Held() {
		pass.Cancel()
		return fetch.Pass{}, robotscache.ErrNotSent
	}
	return pass, err
}

func (t *turn) refund(job *store.Job) {
	if !job.IsSitemap {
		t.budget.settle(0, 1)
	}
}

func (t *turn) record(result store.Result) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.batch.Results = append(t.batch.Results, result)
	if result.State == store.Fetched && !result.Job.IsSitemap {
		t.pages++
	}
	t.progress = t.progress || result.State != store.Queued
}

// failed keeps the first error of the store, which ends the turn uncommitted.
func (t *turn) failed(err error) bool {
	if err == nil {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.err == nil {
		t.err = err
	}
	return true
}

func (t *turn) commit(robotsWait *Wait) (Report, error) {
	if t.err != nil {
		return Report{}, t.err
	}
	t.batch.Pace = t.gate.Pace()
	report := func(committed store.Committed) Report {
		committed.Woken = slices.Compact(slices.Sorted(slices.Values(slices.Concat(committed.Woken, t.woken))))
		wait := Wait{Host: t.claim.Host}
		wait.Until, wait.Reason = t.gate.Due()
		if robotsWait != nil && !slices.Contains(committed.Woken, t.claim.Host) {
			if robotsWait.Until.Before(wait.Until) {
				robotsWait.Until = wait.Until
			}
			wait = *robotsWait
		}
		return Report{Committed: committed, Pace: t.batch.Pace, Wait: wait, Progress: t.progress}
	}
	commit := t.crawl.Commit
	if t.claim.Hook != nil {
		t.batch.Hook = func(tx *sql.Tx, committed store.Committed) error { return t.claim.Hook(tx, report(committed)) }
	} else if t.turns.Load() >= crowd {
		commit = t.crawl.CommitWithOthers
	}
	committed, err := commit(t.lasting, &t.batch)
	return report(committed), err
}
