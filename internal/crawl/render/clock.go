package render

import (
	"context"
	"sync"
	"time"
)

// pageClock counts down a page's real time. It stands while any request is with
// the Fetcher, since waiting for our own pace is no fault of the page.
type pageClock struct {
	mu       sync.Mutex
	timer    *time.Timer
	deadline time.Time
	holds    int
	heldAt   time.Time
	released chan struct{} // closed when holds drops to 0
}

func startPageClock(limit time.Duration, expire func()) *pageClock {
	return &pageClock{timer: time.AfterFunc(limit, expire), deadline: time.Now().Add(limit)}
}

func (c *pageClock) hold() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.holds++
	if c.holds == 1 {
		c.timer.Stop()
		c.heldAt, c.released = time.Now(), make(chan struct{})
	}
}

func (c *pageClock) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.holds--
	if c.holds == 0 {
		c.deadline = c.deadline.Add(time.Since(c.heldAt))
		c.timer.Reset(time.Until(c.deadline))
		close(c.released)
	}
}

func (c *pageClock) isHeld() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.holds > 0
}

// awaitRelease waits until the Fetcher has no request, or ctx ends.
func (c *pageClock) awaitRelease(ctx context.Context) {
	c.mu.Lock()
	released := c.released
	c.mu.Unlock()
	if released != nil {
		select {
		case <-released:
		case <-ctx.Done():
		}
	}
}

func (c *pageClock) stop() { c.timer.Stop() }
