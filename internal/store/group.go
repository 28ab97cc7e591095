package store

import (
	"context"
	"sync"
	"time"
)

// gatherFor is well within the gap that the default rate leaves between two requests.
const gatherFor = 40 * time.Millisecond

// commitGroup is the batches that will share a transaction.
type commitGroup struct {
	batches []*Batch
	results []Committed
	err     error
	done    chan struct{}
}

// gatherer holds the group that batches may still join.
type gatherer struct {
	mu   sync.Mutex
	open *commitGroup
}

func (g *gatherer) join(batch *Batch) (group *commitGroup, place int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.open == nil {
		g.open = &commitGroup{done: make(chan struct{})}
	}
	g.open.batches = append(g.open.batches, batch)
	return g.open, len(g.open.batches) - 1
}

func (g *gatherer) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.open = nil
}

// CommitWithOthers is Commit for a caller that expects many others at about the
// same time. It waits a moment for them, since a transaction costs more than a
// small batch does. An error in any of the batches undoes them all.
func (c *Crawl) CommitWithOthers(ctx context.Context, batch *Batch) (Committed, error) {
	group, place := c.gatherer.join(batch)
	if place == 0 {
		time.Sleep(gatherFor)
		c.gatherer.close()
		_, group.err = c.write(ctx, func(w *write) {
			for _, batch := range group.batches {
				w.store(batch)
				group.results = append(group.results, w.committed())
			}
			for i := range group.results {
				group.results[i].Totals = w.totals
			}
		})
		close(group.done)
	}
	if <-group.done; group.err != nil {
		return Committed{}, group.err
	}
	return group.results[place], nil
}
