package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"
)

// Device is the screen that pages are laid out for.
type Device string

// The devices.
const (
	Mobile  Device = "mobile"
	Desktop Device = "desktop"
)

// Options set up a Pool. A zero field takes its default.
type Options struct {
	Browser   string // a path or a program's name; by default, what Find gives
	NoSandbox bool
	Tabs      int    // pages rendered at once; by default one for each core, from 2 to 4
	Device    Device // Mobile by default
	UserAgent string // what scripts read in navigator.userAgent

	// RenderTime is how long a page's timers run, in virtual time: the page's clock
	// jumps to the next timer, and stands while a request is out. 5 s by default.
	RenderTime time.Duration
	// Timeout bounds a page's real time, less the waits for the Fetcher. 30 s by default.
	Timeout time.Duration
	// MaxRequests bounds the files of a page; 500 by default. Requests that are
	// never sent, such as those for images, may be twenty times as many.
	MaxRequests int
	// MaxBytes bounds the bodies that a page sends and gets; 64 MiB by default.
	MaxBytes int
	// CacheBytes bounds the scripts and styles that are kept; 128 MiB by default.
	CacheBytes int
}

func (o Options) withDefaults() Options {
	o.Tabs = cmp.Or(o.Tabs, min(max(runtime.GOMAXPROCS(0), 2), 4))
	o.Device = cmp.Or(o.Device, Mobile)
	o.RenderTime = cmp.Or(o.RenderTime, 5*time.Second)
	o.Timeout = cmp.Or(o.Timeout, 30*time.Second)
	o.MaxRequests = cmp.Or(o.MaxRequests, 500)
	o.MaxBytes = cmp.Or(o.MaxBytes, 64<<20)
	o.CacheBytes = cmp.Or(o.CacheBytes, 128<<20)
	return o
}

var (
	// ErrRoot is returned for root, unless the sandbox is off.
	ErrRoot = errors.New("the browser's sandbox does not work for root: run as another user, " +
		"or, if you trust the site's scripts, turn it off with --no-sandbox or CRAWLVET_NO_SANDBOX=1")
	// ErrClosed is returned by Render after Close.
	ErrClosed = errors.New("the browser was closed")
)

// Pool renders pages in a fixed number of tabs. Each tab has a browser of its
// own, so a request can belong to one page only, and a crash costs one page only.
type Pool struct {
	options Options
	cache   *cache

	closed     context.Context
	markClosed context.CancelFunc
	closeOnce  sync.Once

	turns chan struct{} // holds a token for each tab in use
	mu    sync.Mutex
	idle  []*browser // the one used last is last
}

// Start returns a pool, once it has seen a browser start. ctx bounds only that.
func Start(ctx context.Context, options Options) (*Pool, error) {
	o := options.withDefaults()
	if _, known := screens[o.Device]; !known {
		return nil, fmt.Errorf("the device is %q, but must be %s or %s", o.Device, Mobile, Desktop)
	}
	if o.Tabs < 0 || o.RenderTime < 0 {
		return nil, errors.New("the number of tabs and the render time cannot be negative")
	}
	var err error
	if o.Browser, err = Find(o.Browser); err != nil {
		return nil, err
	}
	if os.Geteuid() == 0 && !o.NoSandbox {
		return nil, ErrRoot
	}
	first, err := launch(ctx, o)
	if err != nil {
		return nil, err
	}
	p := &Pool{options: o, cache: newCache(o.CacheBytes), turns: make(chan struct{}, o.Tabs), idle: []*browser{first}}
	p.closed, p.markClosed = context.WithCancel(context.Background())
	return p, nil
}

// Tabs returns how many calls of Render run at once. Further calls wait.
func (p *Pool) Tabs() int { return p.options.Tabs }

// Render runs a page. Whatever the page or the browser does, there is a Result.
// An error means that ctx ended, the pool was closed, the URL is not http or
// https, or no browser would start.
func (p *Pool) Render(ctx context.Context, page Page, fetch Fetcher) (*Result, error) {
	page.URL = withoutUser(page.URL)
	if !isWeb(page.URL) {
		return nil, fmt.Errorf("cannot render %q: it is not an http or https URL", page.URL)
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.closed, func() { cancel(ErrClosed) })()
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}

	b, err := p.browserFor(ctx, originOf(page.URL))
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	v := newVisit(ctx, b, page, p.cache.around(fetch))
	result := v.run()
	if ctx.Err() != nil {
		b.stop()
		return nil, context.Cause(ctx)
	}
	if result.HTML == nil {
		b.stop() // it may be stuck
	} else {
		p.putBack(ctx, b, v.leftState())
	}
	return result, nil
}

// browserFor returns a browser with an empty tab for a page of that origin.
func (p *Pool) browserFor(ctx context.Context, origin string) (*browser, error) {
	if b := p.takeIdle(origin); b != nil {
		if err := b.prepareTab(ctx, origin); err == nil {
			return b, nil
		}
		b.stop() // it died or hung while idle
	}
	b, err := launch(ctx, p.options)
	if err != nil {
		return nil, err
	}
	if err := b.prepareTab(ctx, origin); err != nil {
		b.stop()
		return nil, fmt.Errorf("%s opened no tab: %w", p.options.Browser, err)
	}
	return b, nil
}

// takeIdle prefers a browser whose tab served the same origin, since that tab can be used again.
func (p *Pool) takeIdle(origin string) *browser {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	i := max(0, slices.IndexFunc(p.idle, func(b *browser) bool { return b.tab != nil && b.tab.origin == origin }))
	b := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return b
}

func (p *Pool) putBack(ctx context.Context, b *browser, leftState bool) {
	if err := b.finishPage(ctx, leftState); err != nil {
		b.stop()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, b)
}

// Close ends the renders under way, and removes every browser and its profile.
func (p *Pool) Close() {
	p.closeOnce.Do(func() {
		p.markClosed()
		for range cap(p.turns) {
			p.turns <- struct{}{}
		}
		for _, b := range p.idle {
			b.stop()
		}
	})
}
