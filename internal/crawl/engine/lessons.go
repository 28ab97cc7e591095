package engine

import (
	"context"
	"slices"

	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/weburl"
)

// lessons are what the store says that the crawl has learnt. They do not change.
type lessons struct {
	store.Learnt
	number int // as in store.Totals
	traps  scope.Traps
}

// catchUpOnLessons needs rootsMu. A lesson counts only once it is stored, so that
// every process, and a resumed crawl, goes by the same ones.
func (e *Engine) catchUpOnLessons(ctx context.Context, totals store.Totals) error {
	if totals.Lessons <= e.lessons.Load().number {
		return nil
	}
	learnt, err := e.crawl.CurrentLearnt(ctx)
	if err != nil {
		return err
	}
	e.lessons.Store(&lessons{learnt, totals.Lessons, scope.NewTraps(learnt.Traps)})
	e.targets.clear() // each remembers how much its row is wanted, which a trap lowers
	return nil
}

// learnTraps adds to the turn's last commit the traps that its pages have proved.
func (t *turn) learnTraps(host store.Host) {
	e := t.engine
	var traps []store.Trap
	for _, origin := range host.Queued {
		traps = append(traps, e.learner.Lessons(origin.Origin)...)
	}
	if len(traps) == 0 {
		return
	}
	all := scope.NewTraps(slices.Concat(e.lessons.Load().Traps, traps))
	t.batch.add(func(rows *store.Batch) {
		rows.Lesson.Traps, rows.Lesson.Redo = traps, e.redo
		rows.Lesson.Fate = func(u weburl.URL) store.Fate { return all.Judge(u, e.learner.IsFirst) }
	})
}

func (e *Engine) redo(u weburl.URL, want store.Want) store.Discovery {
	switch to := e.targets.classify(u); {
	case to.excluded:
		return store.Discovery{Want: store.WantExcluded}
	case to.trap != "":
		return store.Discovery{Want: store.WantTrap, Why: to.trap}
	case want == store.WantTrap: // for its parameters, which are gone
		return store.Discovery{Want: store.WantFetch}
	}
	return store.Discovery{Want: want}
}

// pastTraps returns where a link leads in the light of the traps learnt, and why
// it is not to be followed, if so.
func (f *follower) pastTraps(to *target, link *page.Link) (*target, string) {
	e := f.engine
	traps := e.lessons.Load().traps
	if len(traps) == 0 || !to.onSite || f.job.IsSitemap || !store.Trappable(link.Kind) {
		return to, ""
	}
	fate := traps.Judge(to.URL, e.learner.IsFirst)
	// A canonical or an alternate is a claim about one URL, and must stay as it was made.
	if fate.Instead.IsZero() || link.Kind == page.Canonical || link.Kind == page.Hreflang {
		return to, fate.Why
	}
	// A link that is left out anyway is recorded as it is.
	if to.excluded || f.isNofollow(link) && !e.scope.FollowNofollow || e.rules.judgeEarly(to.URL, store.WantFetch).State == store.Blocked {
		return to, ""
	}
	return e.targets.targetOf(fate.Instead), ""
}
