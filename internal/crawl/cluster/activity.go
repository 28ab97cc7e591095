package cluster

import (
	"context"
	"encoding/json"
	"time"

	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/store"
)

// Worker is a process whose lease lasts: a worker, or a crawl command.
type Worker struct {
	Machine       string
	PID           int
	Started, Seen time.Time
	// Turns has, for the ID of each crawl that it takes part in, the hosts that it is working on.
	Turns map[int64]int
}

// Workers returns the processes that are alive, the oldest first.
func (db *DB) Workers(ctx context.Context) (workers []Worker, err error) {
	err = db.Transact(ctx, func(tx store.Tx) {
		var w Worker
		var turns string
		tx.Each(`SELECT machine, pid, started, seen, (SELECT COALESCE(json_object_agg(joined,
				(SELECT COUNT(*) FROM turns WHERE crawl = joined AND worker = w.id)), '{}')::text FROM unnest(crawls) joined)
			FROM workers w WHERE expires > now() ORDER BY started`, nil, store.Values{&w.Machine, &w.PID, &w.Started, &w.Seen, &turns}, func() {
			found := Worker{Machine: w.Machine, PID: w.PID, Started: db.local(w.Started), Seen: db.local(w.Seen)}
			tx.Fail(json.Unmarshal([]byte(turns), &found.Turns))
			workers = append(workers, found)
		})
	})
	return workers, err
}

// Failing returns a crawl's hosts that wait because their turns could not be stored.
func (db *DB) Failing(ctx context.Context, crawl int64) (waits []engine.Wait, err error) {
	err = db.Transact(ctx, func(tx store.Tx) {
		waits = readWaits(tx, crawl, "failures > $3 AND reason <> ''", keptWaits, excusedFailures)
	})
	db.localWaits(waits)
	return waits, err
}
