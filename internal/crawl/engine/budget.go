package engine

import "sync"

// budget counts pages against --max-pages before they are requested.
type budget struct {
	limit int // zero for none

	mu        sync.Mutex
	committed int
	pending   int // in flight, or fetched in a turn that has not committed
}

// take sets one page aside, and reports whether there was one.
func (b *budget) take() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.limit > 0 && b.committed+b.pending >= b.limit {
		return false
	}
	b.pending++
	return true
}

// giveBack undoes take, for a page that was not fetched after all.
func (b *budget) giveBack() { b.settle(0, 1) }

// settle notes the store's count of pages, and that n taken ones are no longer pending.
func (b *budget) settle(committed, n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.committed, b.pending = max(b.committed, committed), b.pending-n
}

func (b *budget) used() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.committed + b.pending
}

func (b *budget) isSpent() bool { return b.limit > 0 && b.used() >= b.limit }
