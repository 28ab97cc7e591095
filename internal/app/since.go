package app

import (
	"context"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/weburl"
)

// DefaultStore is the file for a crawl that starts at u and names no store.
func DefaultStore(u weburl.URL) string { return defaultStore(u) }

// Load reads a stored run into memory.
func (a App) Load(ctx context.Context, source Source) (crawl *audit.Crawl, err error) {
	err = a.Read(ctx, source, func(snapshot *store.Snapshot) error {
		crawl, err = audit.Load(snapshot)
		return err
	})
	return crawl, err
}

// BaselineAmong returns the run to compare a later one with, among those up to last:
// the newest complete one, or else the newest that came furthest, or 0.
func BaselineAmong(runs []store.Run, last int) int { return bestBaseline(runs, last+1) }

// Ignoring returns a judge that leaves out the ignored findings, and has no baseline.
func (g Gate) Ignoring() (*Judge, error) { return Gate{Ignore: g.Ignore}.parse() }
