package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/store"
)

// storeFlags name a stored crawl, for the commands that read one.
type storeFlags struct {
	db   string
	name string
}

func (s *storeFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.db, "db", "", "the crawl's store: a file's `PATH`, or a postgres:// URL")
	cmd.Flags().StringVar(&s.name, "name", "", "which crawl, where one store holds several")
}

// open opens the store for reading. The crawl in it is db.Snapshot(ctx, s.name).
func (s *storeFlags) open(ctx context.Context) (*store.DB, error) {
	if s.db == "" {
		return nil, errors.New("say which crawl with --db PATH")
	}
	return store.ReadFile(ctx, s.db)
}
