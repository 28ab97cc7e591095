package fetch

import (
	"context"
	"sync"
	"time"

	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/weburl"
)

// addressQueue is the wait for an address that any caller sits out. It keeps
// the address busy while the hosts beyond it give up their workers.
const addressQueue = time.Second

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
	if at = wire.Later(a.next, now); at.After(wire.Later(latest, now.Add(addressQueue))) {
		a.recall = wire.Later(a.recall.Add(gap), at.Add(-addressQueue/2))
		return a.recall, false
	}
	a.next = at.Add(gap)
	return at, true
}

// bookAddress is book for the address of u.
func (p *Pacer) bookAddress(ctx context.Context, u weburl.URL, latest time.Time) (at time.Time, booked bool) {
	addrs, err := p.base.dialer.resolve(ctx, u.Hostname(), portOf(u))
	if err != nil {
		return time.Time{}, true // the error is the request's own, and it will meet it
	}
	a, known := p.addresses.Get(addrs[0])
	if !known {
		a = new(address)
		if first, lost, _ := p.addresses.PeekOrAdd(addrs[0], a); lost {
			a = first
		}
	}
	return a.book(time.Now(), latest, time.Duration(float64(time.Second)/p.limits.RatePerAddress))
}

func portOf(u weburl.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme() == "https":
		return "443"
	}
	return "80"
}
