// Package check gives verdicts for a stream of URLs, in order, without
// fetching a page and with memory that does not grow with the stream.
package check

import (
	"context"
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

	cache    *robotscache.Cache
	queue    *lookahead.Queue[waitingRow]
	fetching map[string]*site               // until a first row of the origin is out
	failed   map[string]*robotscache.Result // never evicted: a failure holds for the run
	last     *site                          // lists tend to stay on one origin

	judges    []verdict.Judge
	judgesFor *site
	result    Result
	rows      int
}

// site is an origin and the outcome of its fetch, once job is done.
type site struct {
	origin string
	job    *lookahead.Job // nil once the outcome is known to be there
	result *robotscache.Result
}

type waitingRow struct {
	row  urllist.Row
	site *site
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
	c.fetching, c.failed = map[string]*site{}, map[string]*robotscache.Result{}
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
		c.useSite(s)
		return c.judge(row)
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
	s := &site{origin: origin, result: c.failed[origin]}
	if s.result == nil {
		if held := c.cache.Peek(origin); held.Fresh(time.Now()) {
			s.result = held
		}
	}
	if s.origin = strings.Clone(origin); s.result == nil {
		c.Transport.Listed(row.URL)
		c.fetching[s.origin] = s
		s.job = c.queue.Start(func(ctx context.Context) (bytes int, err error) {
			if s.result, err = c.cache.Refresh(ctx, c.Transport, s.origin); err == nil && s.result.File != nil {
				bytes = s.result.File.Size() + cap(s.result.Copy.Body)
			}
			return bytes, err
		})
	}
	c.last = s
	return s
}

// release judges a row whose turn has come.
func (c *checker) release(w *waitingRow) error {
	if s := w.site; s != nil && s.job != nil {
		s.job = nil
		delete(c.fetching, s.origin)
		if s.result.File == nil {
			c.failed[s.origin] = &robotscache.Result{Record: robotscache.Record{Failure: s.result.Failure}}
		}
	}
	c.useSite(w.site)
	return c.judge(&w.row)
}

func (c *checker) useSite(s *site) {
	if s == nil || s == c.judgesFor {
		return
	}
	c.judgesFor = s
	for i, agent := range c.Agents {
		c.judges[i] = verdict.ForFetch(s.result, agent)
	}
}

func (c *checker) judge(row *urllist.Row) error {
	if c.rows++; c.rows%1024 == 0 && c.ctx.Err() != nil {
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
