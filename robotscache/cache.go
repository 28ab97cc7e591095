// Package robotscache fetches robots.txt files, decides what each answer
// means, and keeps the parsed rules for at most 24 hours.
//
//	2xx                      the first 500 KiB are the rules
//	3xx                      five hops are followed; more, or a loop, count as 404
//	4xx but 429              no rules: everything is allowed
//	429, 5xx, no answer      the rules are unknown, and the fetch is tried again later;
//	                         after 12 hours of that, a good copy under 30 days old applies
package robotscache

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

// DefaultMinLifetime keeps "max-age=0" from causing a fetch for each page.
const DefaultMinLifetime = time.Minute

// Options tune a Cache. The zero value is the standard behaviour.
type Options struct {
	// MaxBytes bounds the memory of the cached files. Zero means 64 MiB.
	MaxBytes int
	// Timeout bounds one fetch with its redirects. Zero means one minute. A
	// negative value leaves time-outs to the RoundTripper.
	Timeout time.Duration
	// FailureLifetime is the least time for which a failure is cached. Without
	// it, the wait before the next try doubles from a second to five minutes.
	FailureLifetime time.Duration
	// MinLifetime gives the floor down to which Cache-Control may shorten a
	// file's lifetime. Nil means DefaultMinLifetime.
	MinLifetime func(*robots.File) time.Duration
}

func (o Options) timeout() time.Duration { return cmp.Or(o.Timeout, time.Minute) }

// Cache holds the robots.txt of many origins, and drops the least recently
// used beyond a byte budget. An origin is written as [weburl.URL.Origin] writes
// it. A Cache is safe for concurrent use and runs no goroutine while idle.
type Cache struct {
	rt   http.RoundTripper
	opts Options

	mu      sync.Mutex
	entries *simplelru.LRU[string, *entry] // expired ones stay: a failure needs the last good copy
	bytes   int
	flights map[string]*flight
	// lent are the entries last given out, the latest first. A file grows with each
	// agent that it is asked about, so they are weighed again as others follow.
	lent [4]*entry
}

type entry struct {
	result *Result // nil once evicted
	parsed int     // its size before any agent's rules are compiled
	size   int     // as counted in Cache.bytes
}

func (e *entry) currentSize() int {
	if e.result.File == nil {
		return e.parsed
	}
	return e.parsed + e.result.File.CompiledSize()
}

// flight is one fetch that any number of callers wait for.
type flight struct {
	done    chan struct{}
	cancel  context.CancelFunc
	waiters int
	result  *Result
	err     error
}

// New returns a cache that fetches through rt, or through
// [http.DefaultTransport] if rt is nil.
func New(rt http.RoundTripper, opts Options) *Cache {
	if rt == nil {
		rt = http.DefaultTransport
	}
	opts.MaxBytes = cmp.Or(opts.MaxBytes, 64<<20)
	c := &Cache{rt: rt, opts: opts, flights: map[string]*flight{}}
	// The only error is for a size below one.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ string, e *entry) {
		c.bytes -= e.size
		e.result = nil
	})
	return c
}

// Get returns the origin's current rules, fetching them if need be. However
// many callers wait, one fetch is in flight, and it ends when the last gives up.
// The error is as for [Fetch], or says that origin is not one.
func (c *Cache) Get(ctx context.Context, origin string) (*Result, error) {
	for {
		c.mu.Lock()
		held := c.lend(origin)
		if held.Fresh(time.Now()) {
			c.mu.Unlock()
			return held, nil
		}
		f := c.flights[origin]
		if f == nil {
			f = c.takeOff(origin)
		}
		f.waiters++
		c.mu.Unlock()

		select {
		case <-f.done:
			// A flight that all had left before we joined is cancelled: start another.
			if !errors.Is(f.err, context.Canceled) {
				return f.result, f.err
			}
		case <-ctx.Done():
			c.leave(f)
			return nil, ctx.Err()
		}
	}
}

// takeOff starts a fetch under a context of its own, so that it depends on no
// one caller's deadline and carries no one caller's values.
func (c *Cache) takeOff(origin string) *flight {
	ctx, cancel := context.WithCancel(context.Background())
	f := &flight{done: make(chan struct{}), cancel: cancel}
	c.flights[origin] = f
	go func() {
		defer close(f.done)
		defer cancel()
		f.result, f.err = c.Refresh(ctx, c.rt, origin)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.flights, origin)
	}()
	return f
}

func (c *Cache) leave(f *flight) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f.waiters--
	if f.waiters == 0 {
		f.cancel()
	}
}

// Peek returns what the cache holds for an origin, fresh or not, or nil.
func (c *Cache) Peek(origin string) *Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lend(origin)
}

// Refresh fetches the origin's file now, through rt, and caches the result. It
// is for a scheduler that gives each origin one owner; others use [Cache.Get].
func (c *Cache) Refresh(ctx context.Context, rt http.RoundTripper, origin string) (*Result, error) {
	address, err := weburl.Parse(origin + "/robots.txt")
	if err != nil {
		return nil, err
	}
	var before Record
	if held := c.Peek(origin); held != nil {
		before = held.Record
	}
	result, err := c.opts.fetch(ctx, rt, address, before)
	if err == nil {
		c.put(origin, result)
	}
	return result, err
}

// Restore puts a stored record into the cache, with the expiry that it has.
func (c *Cache) Restore(origin string, record Record) *Result {
	result := record.Result(time.Now())
	c.put(origin, result)
	return result
}

func (c *Cache) put(origin string, result *Result) {
	e := &entry{result: result, parsed: len(origin) + result.size()}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(origin) // replacing a key would skip the eviction callback
	c.entries.Add(origin, e)
	c.lend(origin)
}

// lend returns the origin's result, or nil, and keeps the cache within its budget. It needs c.mu.
func (c *Cache) lend(origin string) *Result {
	e, found := c.entries.Get(origin)
	if !found {
		return nil
	}
	if e == c.lent[0] {
		return e.result
	}
	copy(c.lent[1:], c.lent[:])
	c.lent[0] = e
	for _, recent := range c.lent {
		if recent != nil && recent.result != nil {
			size := recent.currentSize()
			c.bytes, recent.size = c.bytes+size-recent.size, size
		}
	}
	for c.bytes > c.opts.MaxBytes && c.entries.Len() > 1 {
		c.entries.RemoveOldest()
	}
	return e.result
}
