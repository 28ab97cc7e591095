package clustered

import (
	"context"

	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/store/postgres"
)

// OpenToWatch opens a database for a watcher, and makes its schema if need be.
func OpenToWatch(ctx context.Context, address string) (*store.DB, error) {
	// A watcher that stalls within a commit must not hold up the others.
	db, _, err := postgres.OpenCrawls(ctx, address, postgres.Options{Create: true, Settings: "SET idle_in_transaction_session_timeout = '30s'"})
	return db, err
}
