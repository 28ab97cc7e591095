package watch

import (
	"context"
	"slices"

	"github.com/crawlvet/crawlvet/internal/crawl/metrics"
)

// publish gives the site's figures to the monitor. They come from the store, so
// they outlast a restart, and hold whichever watcher did the work.
func (s *site) publish(ctx context.Context, st *state) error {
	if s.w.Monitor == nil {
		return nil
	}
	db, err := s.store.Open(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	figures := metrics.Site{Origin: s.origin, Name: s.Name, GoodRound: st.GoodRound, Crawled: st.Crawled}
	for _, c := range s.couriers {
		unsent, err := db.Outbox(ctx, s.Name, c.Label())
		if err != nil {
			return err
		}
		figures.Unsent += len(unsent)
	}
	if st.Run > 0 {
		runs, err := db.History(ctx, s.Name)
		if err != nil {
			return err
		}
		for _, run := range slices.Backward(runs) {
			if run.Status.Finished() && run.Summary != nil {
				figures.Summary = run.Summary
				break
			}
		}
	}
	s.w.Monitor.SetSite(figures)
	return nil
}
