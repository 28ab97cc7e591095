package engine

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/crawlvet/crawlvet/fetch"
)

// gates gives a host one gate in this process. Besides the host's own turn, the
// robots.txt of another host may need it, by redirecting there.
type gates struct {
	pacer *fetch.Pacer

	mu   sync.Mutex
	open map[string]*sharedGate
	// recent are the paces of gates that closed, which the store may not have.
	recent *simplelru.LRU[string, fetch.Pace]
}

type sharedGate struct {
	*fetch.Gate
	users int
}

func newGates(pacer *fetch.Pacer) *gates {
	recent, _ := simplelru.NewLRU[string, fetch.Pace](1<<14, nil) // the only error is for a size below one
	return &gates{pacer: pacer, open: map[string]*sharedGate{}, recent: recent}
}

// join returns the host's gate, which the caller must leave.
func (g *gates) join(host string, stored fetch.Pace) *fetch.Gate {
	g.mu.Lock()
	defer g.mu.Unlock()
	shared := g.open[host]
	if shared == nil {
		shared = &sharedGate{Gate: g.pacer.Gate(stored)}
		g.open[host] = shared
		recent, _ := g.recent.Get(host)
		shared.Absorb(recent)
	} else {
		shared.Absorb(stored)
	}
	shared.users++
	return shared.Gate
}

func (g *gates) leave(host string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	shared := g.open[host]
	if shared.users--; shared.users == 0 {
		delete(g.open, host)
		g.recent.Add(host, shared.Pace())
	}
}
