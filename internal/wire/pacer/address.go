package pacer

import (
	"context"
	"net/netip"
	"sync"
	"time"

	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/weburl"
)

// addressQueue is the wait for an address that any caller sits out. It keeps
// the address busy while the hosts beyond it give up their workers.
const addressQueue = time.Second

// SharedAddresses books requests for several processes.
type SharedAddresses interface {
	// Book takes the first free moment of an address, and the gap after it.
	Book(ctx context.Context, addr netip.Addr, gap time.Duration) (time.Time, error)
}

// address paces the requests of all the names that resolve to it.
type address struct {
	mu     sync.Mutex
	next   time.Time // the first moment that no request has booked
	recall time.Time // when the last host that was turned away comes back
}

// book gives a request its moment, if there is one by latest. Otherwise it says
// when to come back: one host in each gap, so that they do not all come at once.
func (a *address) book(now, latest time.Time, gap time.Duration) (at time.Time, booked bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	at = wire.Later(a.next, now)
	if at.After(wire.Later(latest, now.Add(addressQueue))) {
		a.recall = wire.Later(a.recall.Add(gap), at.Add(-addressQueue/2))
		return a.recall, false
	}
	a.next = at.Add(gap)
	return at, true
}

// takenUntil notes that other processes have booked the moments before next.
func (a *address) takenUntil(next time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.next = wire.Later(a.next, next)
}

// bookAddress is book for the address of u.
func (c *Client) bookAddress(ctx context.Context, u weburl.URL, latest time.Time) (at time.Time, booked bool) {
	addr := c.network.Address(ctx, u)
	if !addr.IsValid() {
		return time.Time{}, true
	}
	a, gap := c.pacer.address(addr), Gap(c.limits.RatePerAddress)
	at, booked = a.book(time.Now(), latest, gap)
	if !booked || c.pacer.shared == nil {
		return at, booked
	}
	at, err := c.pacer.shared.Book(ctx, addr, gap)
	if err != nil { // with no booking there is no request
		return time.Now().Add(addressQueue), false
	}
	a.takenUntil(at.Add(gap))
	return at, true
}

func (p *Pacer) address(addr netip.Addr) *address {
	if a, known := p.addresses.Get(addr); known {
		return a
	}
	a := new(address)
	first, lost, _ := p.addresses.PeekOrAdd(addr, a)
	if lost {
		return first
	}
	return a
}
