package watch

import (
	"context"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/store"
)

// Alerts returns the newest alerts of a watched site, newest first. It is safe while a watcher runs.
func Alerts(ctx context.Context, a app.App, where app.Location, limit int) ([]store.StoredAlert, error) {
	db, err := a.Open(ctx, where.DB)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	return db.Alerts(ctx, where.Name, limit)
}
