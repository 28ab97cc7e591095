package store

import (
	"sync"
	"time"
)

// maxDrift is how fast two clocks may part: a second in 2,000, as when NTP slews one.
const maxDrift = 2000

// Clock knows how far the store's clock is ahead of this machine's. Stored paces
// and expiries are on the store's, so machines need not agree on the time. The
// zero value is for a store on this machine.
type Clock struct {
	mu          sync.Mutex
	least, most time.Duration
	observed    time.Time
}

// Observe notes that the store's clock read stored at some moment between sent and now.
func (c *Clock) Observe(sent, stored time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	least, most := stored.Sub(now), stored.Sub(sent)
	// A slow answer says little, so what is known stands unless a clock was set.
	drift := now.Sub(c.observed) / maxDrift
	if low, high := max(least, c.least-drift), min(most, c.most+drift); !c.observed.IsZero() && low <= high {
		least, most = low, high
	}
	c.least, c.most, c.observed = least, most, now
}

// Ahead returns the bounds of the lead. Callers take the one that errs on the polite side.
func (c *Clock) Ahead() (least, most time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.least, c.most
}

// Clock returns the store's clock.
func (db *DB) Clock() *Clock { return &db.clock }

func shifted(t time.Time, by time.Duration) time.Time {
	if t.IsZero() {
		return t
	}
	return t.Add(by)
}
