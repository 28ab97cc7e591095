package engine

import (
	"context"
	"strconv"

	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/store"
)

// tabs is the scheduler's account of the browser. The zero value has no tab, and does nothing.
type tabs struct {
	pool *render.Pool
	idle []string // by name
	busy int
	ends chan renderEnd
	// offers counts the times that pages may have joined the queue, and
	// drained is what that count was when a tab last found none.
	offers, drained int
}

type renderEnd struct {
	tab       string
	offers    int // when it began
	committed store.Committed
	rendered  bool
	err       error
}

func newTabs(pool *render.Pool) tabs {
	if pool == nil {
		return tabs{}
	}
	t := tabs{pool: pool, ends: make(chan renderEnd), offers: 1}
	for i := range pool.Tabs() {
		t.idle = append(t.idle, strconv.Itoa(i+1))
	}
	return t
}

// startRenders gives each idle tab a page, if there may be one.
func (s *scheduler) startRenders(ctx context.Context) {
	t := &s.tabs
	for ctx.Err() == nil && len(t.idle) > 0 && t.offers > t.drained {
		end := renderEnd{tab: t.idle[0], offers: t.offers}
		t.idle, t.busy = t.idle[1:], t.busy+1
		go func() {
			end.committed, end.rendered, end.err = s.engine.RenderNext(ctx, t.pool, end.tab, Claim{})
			t.ends <- end
		}()
	}
}

func (s *scheduler) finishRender(end renderEnd) {
	t := &s.tabs
	t.idle, t.busy = append(t.idle, end.tab), t.busy-1
	switch {
	case end.err != nil && s.err == nil:
		s.err = end.err
	case !end.rendered:
		t.drained = max(t.drained, end.offers)
	default:
		t.offers++ // the page may be tried again
		s.totals, s.lastProgress = end.committed.Totals, s.clock.now()
		s.wake(end.committed.Woken)
	}
}
