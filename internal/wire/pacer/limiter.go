package pacer

import (
	"sync"
	"time"

	"github.com/crawlvet/crawlvet/weburl"
)

const (
	// A refusal that changes may be one site's passing fault. changesOfLimiter of
	// them, each within changesWithin of the last, are a rate limiter's.
	changesOfLimiter = 3
	changesWithin    = 10 * time.Second
	// banLasts is how long an address is taken to refuse everything, once waiting has not helped.
	banLasts = 10 * time.Minute
)

// limiterWatch is what [Client.Confirmed] knows of an address's rate limiter, if it has one.
type limiterWatch struct {
	mu         sync.Mutex
	open, last *round // the one that can be joined, and the one before it

	witness        weburl.URL
	witnessClient  uint64 // another might not be allowed to ask it
	witnessRefused bool

	changes     int
	lastChange  time.Time
	slowed      time.Time
	bannedUntil time.Time
}

// join adds a member to the next round. Its leader must wait for before, unless that is nil.
func (w *limiterWatch) join() (r, before *round, leads bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	leads = w.open == nil
	if leads {
		w.open = &round{begun: make(chan struct{}), ended: make(chan struct{})}
	}
	w.open.asking.Add(1)
	return w.open, w.last, leads
}

// closeRound lets no more join, and reports whether the witness was refused when last asked.
func (w *limiterWatch) closeRound() (witnessRefused bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.open, w.last = nil, w.open
	return w.witnessRefused
}

func (w *limiterWatch) setWitness(c *Client, u weburl.URL) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.witness, w.witnessClient = u, c.id
}

func (w *limiterWatch) witnessOf(c *Client) (u weburl.URL, found bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.witness, w.witnessClient == c.id
}

// dropWitness forgets one that cannot be asked, such as for its Crawl-delay. One
// that has just been refused is kept, since nothing else would show that a ban goes on.
func (w *limiterWatch) dropWitness() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.witnessRefused {
		w.witnessClient = 0
	}
}

func (w *limiterWatch) noteWitness(refused bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.witnessRefused = refused
}

// noteChanged counts a refusal that gave way to an answer, and reports whether the
// rate is too high. A request from before the last slowing says nothing of today's rate.
func (w *limiterWatch) noteChanged(asked, now time.Time) (tooFast bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if asked.Before(w.slowed) {
		return false
	}
	if now.Sub(w.lastChange) > changesWithin {
		w.changes = 0
	}
	w.changes, w.lastChange = w.changes+1, now
	return w.changes == changesOfLimiter
}

func (w *limiterWatch) noteSlowed(now time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.slowed, w.changes = now, 0
}

func (w *limiterWatch) noteBan(now time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.bannedUntil = now.Add(banLasts)
}

func (w *limiterWatch) isBanned(now time.Time) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return now.Before(w.bannedUntil)
}
