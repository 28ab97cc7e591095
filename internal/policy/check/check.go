// Package check gives verdicts for a stream of URLs, in order, without
// fetching a page and with memory that grows only by a few dozen bytes an origin.
package check

import (
	"context"
	"net/http"
	"strings"
	"time"
	"unsafe"

	"github.com/crawlvet/crawlvet/internal/policy/lookahead"
	"github.com/crawlvet/crawlvet/internal/policy/origins"
	"github.com/crawlvet/crawlvet/internal/policy/verdict"
	"github.com/crawlvet/crawlvet/internal/read/urllist"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
)

const (
	cacheBytes     = 128 << 20
	lookAheadBytes = 48 << 20 // about 150,000 rows
)

// Config says whose verdicts are wanted, and by which file.
type Config struct {
	Agents []robots.Agent
	// Given, if set, makes the judge for every URL. Otherwise each origin's own
	// file is fetched through Transport.
	Given     func(robots.Agent) verdict.Judge
	Transport *origins.Transport
	Parallel  int
}

// Result is the answer for one row and agent. It lasts only for the call.
type Result struct {
	Row   *urllist.Row
	Agent int // the index in Config.Agents
	verdict.Answer
	judge *verdict.Judge
}

// Explain gives the steps to the answer.
func (r *Result) Explain() verdict.Explanation {
	if r.Row.Err != nil {
		return verdict.Explanation{Answer: r.Answer, Why: r.Reason}
	}
	return r.judge.Explain(r.Row.URL.Target())
}

// checker takes rows and emits results, all on the caller's goroutine.
type checker struct {
	Config
	ctx  context.Context
	emit func(*Result) error

	cache    *robotscache.Cache // parsed files, within a budget
	archive  *archive           // every outcome, so that no origin is asked twice
	queue    *lookahead.Queue[waitingRow]
	fetching map[string]*site // until a first row of the origin is out
	last     *site            // lists tend to stay on one origin

	judges    []verdict.Judge
	judgesFor string // an origin
	result    Result
	rows      int
}

// site is an origin whose outcome is in the archive, once job is done.
type site struct {
	origin string
	job    *lookahead.Job // nil once it is known to be done
}

type waitingRow struct {
	row  urllist.Row
	site *site // nil for a row that is no URL
}

// Run calls read with the function that takes each row, and returns when every
// result has been emitted.
func Run(ctx context.Context, cfg Config, read func(add func(*urllist.Row) error) error, emit func(*Result) error) error {
	c := &checker{Config: cfg, ctx: ctx, emit: emit, judges: make([]verdict.Judge, len(cfg.Agents))}
	if cfg.Given != nil {
		for i, agent := range cfg.Agents {
			c.judges[i] = cfg.Given(agent)
		}
		return read(c.judge)
	}
	c.fetching, c.archive = map[string]*site{}, newArchive()
	defer c.archive.close()
	c.cache = robotscache.New(cfg.Transport, robotscache.Options{
		MaxBytes: cacheBytes, Timeout: -1,
		MinLifetime: func(*robots.File) time.Duration { return 24 * time.Hour },
	})
	c.queue = lookahead.New(ctx, cfg.Parallel, lookAheadBytes, c.release)
	defer c.queue.Stop()
	// The rows before a fault in the list still get their verdicts.
	return c.queue.Finish(read(c.add))
}

func (c *checker) add(row *urllist.Row) error {
	var s *site
	var job *lookahead.Job
	if row.Err == nil {
		s = c.siteOf(row)
		job = s.job
	}
	if job == nil && c.queue.Empty() {
		return c.judgeOn(s, row)
	}
	return c.queue.Push(waitingRow{row.Clone(), s}, int(unsafe.Sizeof(waitingRow{}))+2*len(row.Text), job)
}

func (c *checker) siteOf(row *urllist.Row) *site {
	origin := row.URL.Origin()
	if c.last != nil && c.last.origin == origin {
		return c.last
	}
	if s := c.fetching[origin]; s != nil {
		c.last = s
		return s
	}
	s := &site{origin: strings.Clone(origin)}
	if !c.archive.holds(origin, time.Now()) {
		c.Transport.Listed(row.URL)
		c.fetching[s.origin] = s
		transport := c.Transport.Deferring()
		s.job = c.queue.Start(func(ctx context.Context) (int, error) { return 0, c.fetch(ctx, transport, s.origin) })
	}
	c.last = s
	return s
}

// fetch runs on a goroutine of its own.
func (c *checker) fetch(ctx context.Context, transport http.RoundTripper, origin string) error {
	result, err := c.cache.Refresh(ctx, transport, origin)
	if err != nil {
		return err
	}
	return c.archive.save(origin, result.Record)
}

// release judges a row whose turn has come.
func (c *checker) release(w *waitingRow) error {
	if s := w.site; s != nil && s.job != nil {
		s.job, c.judgesFor = nil, ""
		delete(c.fetching, s.origin)
	}
	return c.judgeOn(w.site, &w.row)
}

func (c *checker) judgeOn(s *site, row *urllist.Row) error {
	if s == nil || s.origin == c.judgesFor {
		return c.judge(row)
	}
	result := c.cache.Peek(s.origin)
	if result == nil {
		record, err := c.archive.load(s.origin)
		if err != nil {
			return err
		}
		result = c.cache.Restore(s.origin, record)
	}
	c.judgesFor = s.origin
	for i, agent := range c.Agents {
		c.judges[i] = verdict.ForFetch(result, agent)
	}
	c.cache.Peek(s.origin) // so that it weighs what the judges have compiled, however many fetches ended meanwhile
	return c.judge(row)
}

func (c *checker) judge(row *urllist.Row) error {
	c.rows++
	if c.rows%1024 == 0 && c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	r := &c.result
	r.Row = row
	for i := range c.judges {
		r.Agent, r.judge = i, &c.judges[i]
		if row.Err != nil {
			r.Answer = verdict.Answer{Verdict: verdict.Invalid, Reason: row.Problem()}
		} else {
			r.Answer = r.judge.Decide(row.URL.Target())
		}
		if err := c.emit(r); err != nil {
			return err
		}
	}
	return nil
}
