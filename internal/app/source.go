package app

import (
	"context"

	"github.com/crawlvet/crawlvet/internal/option"
	"github.com/crawlvet/crawlvet/internal/store"
)

// Source names a stored crawl to read.
type Source struct {
	Location
}

// Open opens a store for reading. It is safe while a crawl writes there.
func (a App) Open(ctx context.Context, address string) (*store.DB, error) {
	switch {
	case address == "":
		return nil, option.Errorf("say which crawl with %s PATH", option.Name("db"))
	case a.OnCluster(address):
		return a.Cluster.Open(ctx, address)
	}
	if err := checkPath(address); err != nil {
		return nil, err
	}
	return store.ReadFile(ctx, address)
}

// Read opens a stored crawl for as long as use runs.
func (a App) Read(ctx context.Context, source Source, use func(*store.Snapshot) error) error {
	db, err := a.Open(ctx, source.DB)
	if err != nil {
		return err
	}
	defer db.Close()
	snapshot, err := db.Snapshot(ctx, source.Name)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	return use(snapshot)
}
