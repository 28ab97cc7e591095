package origins

import (
	"sync"
	"time"

	"github.com/crawlvet/crawlvet/internal/wire"
)

// maxPerName is the number of fetches that may wait at the gate of one name.
const maxPerName = 32

// nameQueues keeps fetches from piling up at one name, as when thousands of parked
// domains redirect to it. Each would hold a place that another site could use.
type nameQueues struct {
	mu     sync.Mutex
	byName map[string]*nameQueue // while any fetch waits
}

type nameQueue struct {
	waiting int
	recall  time.Time // when the last fetch that was turned away comes back
}

// join gives a place, which leave frees. If there is none, it says when to come back: one fetch in each gap.
func (n *nameQueues) join(name string, now time.Time, gap time.Duration) (comeBack time.Time, joined bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	q := n.byName[name]
	if q == nil {
		q = new(nameQueue)
		n.byName[name] = q
	}
	if q.waiting == maxPerName {
		q.recall = wire.Later(q.recall.Add(gap), now.Add(gap*maxPerName/2))
		return q.recall, false
	}
	q.waiting++
	return time.Time{}, true
}

func (n *nameQueues) leave(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	q := n.byName[name]
	q.waiting--
	if q.waiting == 0 {
		delete(n.byName, name)
	}
}
