package cluster

import (
	"encoding/json"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/store"
)

// Why a run is stopping, while turns under way finish.
const (
	stoppedByUser    = "interrupted"
	stoppedByMaxTime = "--max-time"
)

// limits are the crawl command's, which bind every worker.
type limits struct {
	engine.Bounds
	Pace fetch.Limits `json:"pace"`
}

// run is what one crawl command asked for. It does not change.
type run struct {
	crawl, generation int64
	name              string
	limits
	access sealed
}

// readRun returns the crawl's current run, or fails with [store.ErrReplaced].
func readRun(tx store.Tx, crawl int64) run {
	r := run{crawl: crawl}
	var encoded string
	if tx.Row("SELECT generation, name, limits, access, proof FROM runs JOIN crawls ON id = crawl WHERE crawl = $1",
		store.Values{crawl}, &r.generation, &r.name, &encoded, &r.access.text, &r.access.proof) {
		tx.Fail(json.Unmarshal([]byte(encoded), &r.limits))
	} else {
		tx.Fail(store.ErrReplaced)
	}
	return r
}

// state is how a run stands. Its times are on the database's clock.
type state struct {
	generation                 int64
	now, started, lastProgress time.Time
	stopping                   string
	ending                     *engine.Ending
	totals                     store.Totals
	// first is the host that is due first, or nil if none has queued URLs.
	first *engine.Wait
	// busy reports a turn under way in a worker that is alive.
	busy bool
}

// readState fails with [store.ErrReplaced] for a crawl that has gone.
func readState(tx store.Tx, crawl int64) (s state) {
	var ending string
	var first engine.Wait
	// Time for which the database was down is not time spent waiting for a site.
	if !tx.Row(`SELECT generation, clock_timestamp(), r.started, GREATEST(last_progress, pg_postmaster_start_time()), stopping, ending,
			queued, fetched, blocked, failed, unrendered, rendered, COALESCE(host, ''), COALESCE(due, now()), COALESCE(reason, ''), COALESCE(final, false),
			EXISTS (SELECT 1 FROM turns t JOIN workers w ON w.id = t.worker WHERE crawl = $1 AND worker IS NOT NULL)
		FROM runs r JOIN crawls c ON c.id = r.crawl
		LEFT JOIN (SELECT host, due, reason, final FROM turns WHERE crawl = $1 ORDER BY final, due LIMIT 1) first ON true
		WHERE r.crawl = $1`, store.Values{crawl}, &s.generation, &s.now, &s.started, &s.lastProgress, &s.stopping, &ending,
		&s.totals.Queued, &s.totals.Fetched, &s.totals.Blocked, &s.totals.Failed, &s.totals.Unrendered, &s.totals.Rendered,
		&first.Host, &first.Until, &first.Reason, &first.Final, &s.busy) {
		tx.Fail(store.ErrReplaced)
	}
	if first.Host != "" {
		s.first = &first
	}
	if ending != "" {
		tx.Fail(json.Unmarshal([]byte(ending), &s.ending))
	}
	return s
}

// readWaits returns the first hosts that match a condition, with times on the database's clock.
func readWaits(tx store.Tx, crawl int64, where string, limit int, args ...any) (waits []engine.Wait) {
	var w engine.Wait
	tx.Each("SELECT host, due, reason, for_robots, final FROM turns WHERE crawl = $1 AND "+where+" ORDER BY final, due LIMIT $2",
		append(store.Values{crawl, limit}, args...), store.Values{&w.Host, &w.Until, &w.Reason, &w.ForRobots, &w.Final}, func() { waits = append(waits, w) })
	return waits
}

func (db *DB) localWaits(waits []engine.Wait) {
	for i := range waits {
		waits[i].Until = db.local(waits[i].Until)
	}
}
