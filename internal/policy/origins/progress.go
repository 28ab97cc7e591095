package origins

import (
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/crawlvet/crawlvet/internal/wire/pacer"
)

// Progress is how a Transport's work stands.
type Progress struct {
	// Done counts the requests that have ended, and Waiting those that await their moment or an answer.
	Done, Waiting int64
	// Backlog is the longest line of sites for one address, or nil if there is none.
	Backlog *Backlog
}

// Backlog is the sites that wait for an address that they share.
type Backlog struct {
	Address   netip.Addr
	PerSecond float64
	// Slowed says that PerSecond is below our own limit, because the server refused more.
	Slowed bool
	// Left is the time until the last site that has been read so far is asked.
	Left time.Duration
}

type progress struct {
	done, waiting atomic.Int64

	mu     sync.Mutex
	latest pacer.Deferred // of all that an address has caused
}

func (p *progress) noteDeferred(deferred *pacer.Deferred) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if deferred.Address.IsValid() && deferred.Until.After(p.latest.Until) {
		p.latest = *deferred
	}
}

// Progress may be called from any goroutine.
func (t *Transport) Progress() Progress {
	p := &t.progress
	now := Progress{Done: p.done.Load(), Waiting: p.waiting.Load()}
	p.mu.Lock()
	defer p.mu.Unlock()
	if left, gap := time.Until(p.latest.Until), p.latest.Gap; left > 0 {
		slowed := gap > pacer.Gap(t.client.Limits().RatePerAddress)
		now.Backlog = &Backlog{Address: p.latest.Address, PerSecond: 1 / gap.Seconds(), Slowed: slowed, Left: left}
	}
	return now
}
