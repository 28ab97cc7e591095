package pacer

import (
	"slices"
	"sync"
	"time"

	"github.com/crawlvet/crawlvet/internal/wire"
)

// host is what all gates to one host name share.
type host struct {
	front   chan struct{} // held by the one caller that is next
	changed chan struct{} // wakes that caller

	mu       sync.Mutex
	gates    int // that are open
	inFlight int
	// pace has the Crawl-delay that was last read, for clients that have yet to read theirs.
	pace   wire.Pace
	delays []clientDelay // those above zero
	// addressDue is when the host's address has room for its next request.
	addressDue time.Time

	lastSender uint64
	lastGap    time.Duration // of lastSender's rate
	line       line
}

// CrawlDelay is what one origin's robots.txt asks for.
type CrawlDelay struct {
	Origin string
	Delay  time.Duration
}

// clientDelay is kept for each client, since each may obey another group of the file.
type clientDelay struct {
	client uint64
	CrawlDelay
}

func newHost() *host {
	return &host{front: make(chan struct{}, 1), changed: make(chan struct{}, 1)}
}

// update makes a change that may let the caller at the front go on.
func (h *host) update(change func()) {
	h.mu.Lock()
	change()
	h.mu.Unlock()
	select {
	case h.changed <- struct{}{}:
	default:
	}
}

func (h *host) open(now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.pace.BackOff > 0 && h.isAtRest(now) { // old failures say nothing of the host today
		h.pace.BackOff, h.pace.BackOffUntil = 0, time.Time{}
	}
	h.gates++
}

func (h *host) canBeForgotten(now time.Time) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.isAtRest(now)
}

// The methods below need h.mu.

// isAtRest reports whether the host is not in use, and every wait is long over.
func (h *host) isAtRest(now time.Time) bool {
	until, _ := h.pace.NotBefore()
	until = wire.Later(until, h.pace.LastSent.Add(h.lastGap))
	return h.gates == 0 && h.inFlight == 0 && now.Sub(until) > h.pace.BackOff
}

func (h *host) setDelay(client uint64, d CrawlDelay) {
	h.delays = slices.DeleteFunc(h.delays, func(old clientDelay) bool { return old.client == client && old.Origin == d.Origin })
	if d.Delay > 0 {
		h.delays = append(h.delays, clientDelay{client, d})
	}
}

// longestDelay binds all origins of the host, since one server answers for them.
func (h *host) longestDelay(client uint64) (longest time.Duration) {
	for _, d := range h.delays {
		if d.client == client {
			longest = max(longest, d.Delay)
		}
	}
	return longest
}

func (h *host) noteSent(c *Client, at time.Time) {
	h.pace.LastSent, h.lastSender, h.lastGap = at, c.id, Gap(c.limits.Rate)
	h.line.leave(c.id)
}
