package crawler

import (
	"context"
	"time"
)

// RunStatus is how far a run came.
type RunStatus string

// The statuses of a run.
const (
	Complete   RunStatus = "complete"   // nothing is left in the queue
	Partial    RunStatus = "partial"    // a limit stopped it
	Unfinished RunStatus = "unfinished" // under way, interrupted, or given up
)

// Run is one time that a site was crawled. Resuming continues a run.
type Run struct {
	Number  int // from 1
	Started time.Time
	Status  RunStatus
	// Kept is false once only this row is left of the run, and [Open] cannot read it.
	Kept bool
	// Counts is nil if they are not known, as for another agent than Googlebot once the run is not kept.
	Counts *Counts
}

// Counts are a run's audit in figures.
type Counts struct {
	URLs, Indexable  int // the site's own pages, fetched or not
	Errors, Warnings int // findings
}

// History returns every run of a crawl, oldest first, whatever source.Run is.
// It audits each run whose counts are not stored.
func History(ctx context.Context, source Source) ([]Run, error) {
	agent, err := source.agent()
	if err != nil {
		return nil, err
	}
	rows, err := useCases.History(ctx, source.location(), agent)
	var runs []Run
	for _, row := range rows {
		run := Run{Number: row.Run, Started: row.Started, Status: RunStatus(row.Status), Kept: row.Kept}
		if s := row.Summary; s != nil {
			run.Counts = &Counts{s.URLs, s.Indexable, s.Errors, s.Warnings}
		}
		runs = append(runs, run)
	}
	return runs, asFieldsOf("Source", err)
}
