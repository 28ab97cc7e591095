// Package pacer decides when each request of the process may be sent.
//
// The [Pacer] remembers every host name and every address in use. A [Client] is
// one user of it, such as a crawl, with a network and limits of its own. A client
// reaches a host through a [Gate], which gives a [Pass] for each request.
//
// Each client keeps to its own rate and to the Crawl-delay that it has read, both
// counted from the last request of any client. Requests in flight, Retry-After and
// back-off belong to the host, and so bind all.
package pacer

import (
	"context"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/weburl"
)

const (
	rememberedAddresses = 1 << 14
	// firstSweep is the number of hosts from which those at rest are forgotten.
	firstSweep = 1024
)

// Pacer holds what clients share. It is safe for concurrent use.
type Pacer struct {
	addresses *lru.Cache[netip.Addr, *address]

	mu      sync.Mutex
	hosts   map[string]*host
	sweepAt int
}

// Process returns the one Pacer of this process.
var Process = sync.OnceValue(New)

// New returns a Pacer that knows nothing of the [Process]'s requests.
func New() *Pacer {
	addresses, _ := lru.New[netip.Addr, *address](rememberedAddresses) // the only error is for a size below one
	return &Pacer{addresses: addresses, hosts: map[string]*host{}}
}

// Limits are fetch.Limits, with the defaults filled in. A rate below zero sets no limit.
type Limits struct {
	Rate           float64
	Conns          int
	RatePerAddress float64
}

// Gap is the time between two requests at a rate.
func Gap(perSecond float64) time.Duration {
	if perSecond <= 0 {
		return 0
	}
	return time.Duration(float64(time.Second) / perSecond)
}

// Network is how a client reaches sites. Package fetch has the one that sends.
type Network interface {
	// Address returns the address that a request for u goes to. It is not valid if
	// the name has none, or a proxy hides it.
	Address(ctx context.Context, u weburl.URL) netip.Addr
	// IsLocal reports whether the name stands for this machine, or for an address that the user chose.
	IsLocal(name string) bool
	KeepsCookies() bool
	// Send uses the pass, tells it the outcome, and releases it when the body ends.
	Send(pass Pass, req *http.Request) (*http.Response, error)
}

// Client is one user of a Pacer. A *fetch.Pacer converts to a *Client.
type Client struct {
	id      uint64 // hosts know a client by this, so that they do not keep it alive
	pacer   *Pacer
	network Network
	limits  Limits
	shared  SharedAddresses // may be nil

	localKeys map[string]string // see keyOf; guarded by pacer.mu
}

var clients atomic.Uint64

// Client returns a new client of p.
func (p *Pacer) Client(network Network, limits Limits) *Client {
	return &Client{id: clients.Add(1), pacer: p, network: network, limits: limits, localKeys: map[string]string{}}
}

// InCluster returns a client of p with c's network and limits, whose rate for an
// address also binds the other processes that use shared.
func (c *Client) InCluster(p *Pacer, shared SharedAddresses) *Client {
	member := p.Client(c.network, c.limits)
	member.shared = shared
	return member
}

// Pacer returns the Pacer that the client uses.
func (c *Client) Pacer() *Pacer { return c.pacer }

// Network returns the client's network.
func (c *Client) Network() Network { return c.network }

// Limits returns the client's limits.
func (c *Client) Limits() Limits { return c.limits }

// Open returns a gate to the host of u, which the caller must close.
func (c *Client) Open(u weburl.URL) *Gate { return c.OpenHost(wire.PacedHost(u), u.Port()) }

// OpenHost is Open for a name from [wire.PacedHost], and the port of one of its URLs.
func (c *Client) OpenHost(name, port string) *Gate {
	p, now := c.pacer, time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	key := c.keyOf(name, port)
	h := p.hosts[key]
	if h == nil {
		p.sweep(now)
		h = newHost()
		p.hosts[key] = h
	}
	h.open(now)
	return &Gate{client: c, host: h}
}

// Detached returns a gate to a host that only its caller keeps track of. It
// shares just the rate for its address, and need not be closed.
func (c *Client) Detached() *Gate { return &Gate{client: c, host: newHost()} }

// keyOf returns the key of a host, which is its name. On a local name, though,
// each port is most often another program, such as the server of another test.
// A client still paces such a name as one host, but shares it only with the
// clients that first came to it by the same port.
func (c *Client) keyOf(name, port string) string {
	key, seen := c.localKeys[name]
	switch {
	case seen:
		return key
	case !c.network.IsLocal(name):
		return name
	}
	key = name + " " + port
	c.localKeys[key[:len(name)]] = key
	return key
}

// sweep keeps memory in line with the hosts in use, and not with all hosts seen.
func (p *Pacer) sweep(now time.Time) {
	if len(p.hosts) < p.sweepAt {
		return
	}
	for key, h := range p.hosts {
		if h.canBeForgotten(now) {
			delete(p.hosts, key)
		}
	}
	p.sweepAt = max(2*len(p.hosts), firstSweep)
}
