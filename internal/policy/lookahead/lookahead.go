// Package lookahead runs slow jobs many at a time, ahead of a stream whose
// items must come out in the order in which they went in.
package lookahead

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/wire"
)

// DefaultParallel is how many jobs may be under way.
const DefaultParallel = 1000

// A thousand handshakes or name look-ups at once would make good hosts time
// out. So only a few jobs are fresh at a time, and one that turns out slow
// gives up its place among them.
const (
	freshJobs = 64
	slowAfter = 200 * time.Millisecond
)

// Job is work that items wait for.
type Job struct {
	done  chan struct{}
	err   error
	bytes int64 // that its result holds, until its first item is out
}

// Queue is for one goroutine, on which it also emits.
type Queue[T any] struct {
	ctx     context.Context
	cancel  context.CancelFunc
	emit    func(*T) error
	err     error
	budget  int64
	bytes   atomic.Int64
	head    *waiting[T]
	tail    *waiting[T]
	fresh   chan struct{}
	running chan struct{}
	workers sync.WaitGroup
}

type waiting[T any] struct {
	item  T
	job   *Job
	bytes int64
	next  *waiting[T]
}

// New returns a queue whose waiting items and results hold about budget bytes
// at most. A parallel of zero means DefaultParallel. Call Stop at the end.
func New[T any](ctx context.Context, parallel int, budget int64, emit func(*T) error) *Queue[T] {
	parallel = max(min(cmp.Or(parallel, DefaultParallel), wire.OpenFileLimit()/3), 1)
	q := &Queue[T]{emit: emit, budget: budget, fresh: make(chan struct{}, freshJobs), running: make(chan struct{}, parallel)}
	q.ctx, q.cancel = context.WithCancel(ctx)
	return q
}

// Work returns the bytes that its result holds. Its error ends the stream when an
// item reaches it, but for a [*fetch.DeferredError], which has it run again when that says.
type Work func(context.Context) (bytes int, err error)

// Start runs work as soon as there is room.
func (q *Queue[T]) Start(work Work) *Job {
	job := &Job{done: make(chan struct{})}
	q.workers.Add(1)
	q.awaitRoom()
	go q.run(job, work)
	return job
}

func (q *Queue[T]) awaitRoom() {
	q.running <- struct{}{}
	q.fresh <- struct{}{}
}

func (q *Queue[T]) run(job *Job, work Work) {
	slow := time.AfterFunc(slowAfter, func() { <-q.fresh })
	bytes, err := work(q.ctx)
	stillFresh := slow.Stop()
	if stillFresh {
		<-q.fresh
	}
	<-q.running
	if deferred, ok := errors.AsType[*fetch.DeferredError](err); ok {
		q.runAt(deferred.Until, job, work)
	} else {
		q.finish(job, bytes, err)
	}
}

// runAt holds neither a place nor a goroutine meanwhile, so any number of jobs
// can wait for one server while the others go on.
func (q *Queue[T]) runAt(at time.Time, job *Job, work Work) {
	due, cancel := context.WithDeadline(q.ctx, at)
	context.AfterFunc(due, func() {
		cancel()
		if err := q.ctx.Err(); err != nil {
			q.finish(job, 0, err)
			return
		}
		q.awaitRoom()
		q.run(job, work)
	})
}

func (q *Queue[T]) finish(job *Job, bytes int, err error) {
	job.bytes, job.err = int64(bytes), err
	q.bytes.Add(job.bytes)
	close(job.done)
	q.workers.Done()
}

// Empty reports whether no item waits, so that a ready one may bypass the queue.
func (q *Queue[T]) Empty() bool { return q.head == nil }

// Push adds an item that holds so many bytes and waits for job, which may be
// nil. It emits the items that are ready, and blocks while over budget.
func (q *Queue[T]) Push(item T, bytes int, job *Job) error {
	w := &waiting[T]{item: item, job: job, bytes: int64(bytes)}
	if q.head == nil {
		q.head = w
	} else {
		q.tail.next = w
	}
	q.tail = w
	q.bytes.Add(w.bytes)
	q.err = q.emitDownTo(q.budget)
	return q.err
}

// Finish waits for every item and emits it, unless the stream has failed
// already. cause is why the input ended, or nil, and is passed on.
func (q *Queue[T]) Finish(cause error) error {
	if q.err == nil {
		q.err = q.emitDownTo(-1)
	}
	return cmp.Or(q.err, cause)
}

func (q *Queue[T]) emitDownTo(budget int64) error {
	for ; q.head != nil; q.head = q.head.next {
		if job := q.head.job; job != nil {
			if q.bytes.Load() <= budget && !job.finished() {
				break
			}
			<-job.done
			if job.err != nil {
				return job.err
			}
			q.bytes.Add(-job.bytes)
			job.bytes = 0
		}
		q.bytes.Add(-q.head.bytes)
		if err := q.emit(&q.head.item); err != nil {
			return err
		}
	}
	return q.ctx.Err()
}

func (j *Job) finished() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// Stop cancels the jobs that are still under way, and waits for them.
func (q *Queue[T]) Stop() {
	q.cancel()
	q.workers.Wait()
}
