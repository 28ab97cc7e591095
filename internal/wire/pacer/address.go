package pacer

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/weburl"
)

const (
	// addressQueue is the wait for an address that any caller sits out. It keeps
	// the address busy while the hosts beyond it give up their workers.
	addressQueue = time.Second
	// An address is shared if sharedNames names have used it within sharedFor.
	sharedNames = 3
	sharedFor   = 5 * time.Minute
	// slowestGap bounds how far a rate limiter can slow an address down.
	slowestGap = 2 * time.Second
)

// SharedAddresses books requests for several processes.
type SharedAddresses interface {
	// Book takes the first free moment of an address, and the gap after it.
	Book(ctx context.Context, addr netip.Addr, gap time.Duration) (time.Time, error)
}

// address paces the requests of all the names that resolve to it.
type address struct {
	ip      netip.Addr
	limiter limiterWatch

	mu       sync.Mutex
	next     time.Time // the first moment that no request has booked
	recall   time.Time // when the last host that was turned away comes back
	leastGap time.Duration
	names    []nameUse // the last few, the latest last
}

type nameUse struct {
	name string
	at   time.Time
}

// booking is a request's moment at an address or, if it got none, when to come back.
type booking struct {
	at     time.Time
	booked bool
	ip     netip.Addr
	gap    time.Duration
}

// book gives a request its moment, if there is one by latest. Otherwise it says
// when to come back: one host in each gap, so that they do not all come at once.
func (a *address) book(name string, now, latest time.Time, gap time.Duration) booking {
	a.mu.Lock()
	defer a.mu.Unlock()
	if now.Sub(a.next) > sharedFor {
		a.leastGap = 0
	}
	a.noteName(name, now)
	at, gap := wire.Later(a.next, now), max(gap, a.leastGap)
	if at.After(wire.Later(latest, now.Add(addressQueue))) {
		a.recall = wire.Later(a.recall.Add(gap), at.Add(-addressQueue/2))
		return booking{a.recall, false, a.ip, gap}
	}
	a.next = at.Add(gap)
	return booking{at, true, a.ip, gap}
}

func (a *address) noteName(name string, now time.Time) {
	i := slices.IndexFunc(a.names, func(use nameUse) bool { return use.name == name })
	if i < 0 && len(a.names) == sharedNames {
		i = 0
	}
	if i >= 0 {
		a.names = slices.Delete(a.names, i, i+1)
	}
	a.names = append(a.names, nameUse{name, now})
}

// isShared reports whether the address gets more from us than one or two sites would.
func (a *address) isShared(now time.Time) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.names) == sharedNames && now.Sub(a.names[0].at) < sharedFor
}

// takenUntil keeps requests from the moments before next.
func (a *address) takenUntil(next time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.next = wire.Later(a.next, next)
}

// halveRate doubles the gap, which is at least ours, until the address is left alone for a while.
func (a *address) halveRate(ours time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.leastGap = min(2*max(a.leastGap, ours), slowestGap)
}

// bookAddress is book for the address of u.
func (c *Client) bookAddress(ctx context.Context, u weburl.URL, latest time.Time) booking {
	a := c.addressOf(ctx, u)
	if a == nil {
		return booking{booked: true}
	}
	b := a.book(wire.PacedHost(u), time.Now(), latest, Gap(c.limits.RatePerAddress))
	if !b.booked || c.shared == nil {
		return b
	}
	at, err := c.shared.Book(ctx, a.ip, b.gap)
	if err != nil { // with no booking there is no request
		return booking{at: time.Now().Add(addressQueue)}
	}
	a.takenUntil(at.Add(b.gap))
	b.at = at
	return b
}

// pause leaves the address alone for d, after the requests that are booked.
func (c *Client) pause(ctx context.Context, a *address, d time.Duration) {
	a.mu.Lock()
	a.next = wire.Later(a.next, time.Now()).Add(d)
	a.mu.Unlock()
	if c.shared != nil {
		_, _ = c.shared.Book(ctx, a.ip, d) // the next request meets the same error
	}
}

// addressOf returns nil if the address is not known.
func (c *Client) addressOf(ctx context.Context, u weburl.URL) *address {
	ip := c.network.Address(ctx, u)
	if !ip.IsValid() {
		return nil
	}
	if a, known := c.pacer.addresses.Get(ip); known {
		return a
	}
	a := &address{ip: ip}
	first, lost, _ := c.pacer.addresses.PeekOrAdd(ip, a)
	if lost {
		return first
	}
	return a
}
