package app

import (
	"context"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

// View reads a stored run and judges it for an agent, under a draft if that is not nil.
// It says if the results are old or partial. The view outlasts use; the snapshot does not.
func (a App) View(ctx context.Context, console Console, source Source, agent robots.Agent, draft *audit.Draft, use func(*audit.View, *store.Snapshot) error) error {
	return a.Read(ctx, source, func(snapshot *store.Snapshot) error {
		if console.Loading != nil {
			console.Loading(int(snapshot.Totals.URLs))
		}
		crawl, err := audit.Load(snapshot)
		if err != nil {
			return err
		}
		view := crawl.View(agent, draft)
		console.notices(view.Notices()...)
		return use(view, snapshot)
	})
}
