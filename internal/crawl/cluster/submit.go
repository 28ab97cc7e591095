package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/store/postgres"
	"github.com/crawlvet/crawlvet/internal/wire"
)

const submitLock = 0x63726177_6c727573

// Submission is a crawl as its command describes it.
type Submission struct {
	Plan   *engine.Plan
	Bounds engine.Bounds
	Limits fetch.Limits
	// Network is from [engine.Plan.Network]. Trust stands for its TLS.
	Network fetch.Options
	Trust   wire.Trust

	// Notify is as in [engine.Options], for all workers. Progress may be nil.
	Notify   func(message string)
	Progress func(engine.Progress)
}

// Crawl begins or resumes a crawl, and takes part in it to its end. When ctx
// ends, the crawl stops for all workers. If this process dies, they go on.
func Crawl(ctx context.Context, db *DB, config Config, sub Submission) (engine.Ending, error) {
	storeCtx := context.WithoutCancel(ctx)
	config.Secrets = Secrets{sub.Network.Header, sub.Network.Proxy, sub.Network.HeldCookies}
	// The command needs a browser of its own, or the crawl could wait for one for ever.
	if pool, err := engine.StartBrowser(storeCtx, sub.Plan.Render, config.Browser); err != nil {
		return engine.Ending{}, err
	} else if pool != nil {
		pool.Close()
	}
	n, err := startNode(storeCtx, db, config)
	if err != nil {
		return engine.Ending{}, err
	}
	defer n.stop()
	crawl, err := n.submit(storeCtx, sub)
	if err != nil {
		return engine.Ending{}, err
	}
	n.queue.tidy(storeCtx)
	w := watcher{node: n, sub: sub, crawl: crawl.ID(), reached: time.Now()}
	for {
		if ending, err := w.follow(ctx); err != nil {
			return engine.Ending{}, err
		} else if ending != nil {
			db.localWaits(ending.Waiting)
			return *ending, nil
		}
	}
}

func (n *node) submit(ctx context.Context, sub Submission) (crawl *store.Crawl, err error) {
	access, err := n.keys.seal(accessOf(sub.Network, sub.Trust))
	if err != nil {
		return nil, err
	}
	// Commands take turns, so that two of one name make one crawl.
	lockErr := n.db.Transact(ctx, func(lock store.Tx) {
		lock.Exec(fmt.Sprintf("SET LOCAL idle_in_transaction_session_timeout = 0; SELECT pg_advisory_xact_lock(%d)", int64(submitLock)))
		if lock.Failed() {
			return
		}
		var resumed bool
		if crawl, resumed, err = engine.Begin(ctx, n.db.DB, sub.Plan, sub.Bounds); err != nil {
			return
		}
		if resumed {
			sub.Notify(engine.ResumeNotice(n.db.DB, crawl))
		}
		var hosts []string
		if hosts, err = crawl.QueuedHosts(ctx); err == nil {
			err = crawl.SetStatusWith(ctx, store.Running, "", func(tx store.Tx, _ store.Totals) {
				n.beginRun(tx, crawl.ID(), limits{sub.Bounds, sub.Limits}, access, hosts)
			})
		}
	})
	if err == nil && crawl == nil {
		err = lockErr
	}
	return crawl, err
}

// beginRun makes every queued host due. Turns of an earlier run that are under way still commit.
func (n *node) beginRun(tx store.Tx, crawl int64, l limits, access sealed, hosts []string) {
	encoded, err := json.Marshal(l)
	tx.Fail(err)
	tx.Exec(`INSERT INTO runs VALUES ($1, 1, $2, $3, $4, clock_timestamp(), clock_timestamp(), '', '') ON CONFLICT (crawl) DO UPDATE SET
		(generation, limits, access, proof, started, last_progress, stopping, ending) =
		(runs.generation + 1, $2, $3, $4, excluded.started, excluded.started, '', '')`, crawl, string(encoded), access.text, access.proof)
	tx.Exec("DELETE FROM shared_robots WHERE crawl = $1", crawl)
	tx.Exec("DELETE FROM notices WHERE crawl = $1", crawl)
	// Those that a turn has woken since hosts was read are among them.
	waiting := hostsOf(tx, "DELETE FROM turns WHERE crawl = $1 AND worker IS NULL RETURNING host", crawl)
	hosts = slices.Compact(slices.Sorted(slices.Values(append(waiting, hosts...))))
	n.queue.book(tx, crawl, wake(tx, crawl, hosts))

	for _, host := range hostsOf(tx, `SELECT name FROM hosts h WHERE name = ANY($2) AND worker IS NULL
		AND NOT EXISTS (SELECT 1 FROM turns WHERE host = h.name COLLATE "C" AND crawl <> $1) FOR UPDATE SKIP LOCKED`, crawl, hosts) {
		if pace := tx.Pace(host); pace != engine.Restarted(pace) {
			tx.SavePace(host, engine.Restarted(pace))
		}
	}
}

// watcher is the crawl command while its crawl runs.
type watcher struct {
	node    *node
	sub     Submission
	crawl   int64
	reached time.Time // when the database last answered
}

// follow takes part in the current run. It returns no ending if it is to be
// called again, as when another command has resumed the crawl with its own limits.
func (w *watcher) follow(ctx context.Context) (*engine.Ending, error) {
	storeCtx := context.WithoutCancel(ctx)
	m, err := w.node.join(ctx, w.crawl)
	if _, unfit := errors.AsType[unfitError](err); unfit {
		return nil, fmt.Errorf("another command has taken the crawl over, and %w", err)
	} else if err != nil {
		time.Sleep(superviseEvery)
		return nil, w.fatal(ctx, err)
	}
	defer m.drain()
	for s := m.newSupervisor(); ; time.Sleep(superviseEvery) {
		var now state
		var err error
		if ctx.Err() != nil {
			err = s.stop(stoppedByUser)
		}
		if err == nil {
			now, err = s.step(storeCtx)
		}
		fatal := w.fatal(ctx, err)
		if fatal != nil {
			return nil, fatal
		} else if err != nil {
			continue
		}
		w.show(now)
		if now.generation != m.run.generation {
			return nil, nil
		} else if now.ending != nil {
			return now.ending, nil
		}
	}
}

// fatal returns err once it ends the command. It sits out a failing database for up to --max-wait, or briefly once the user wants to stop.
func (w *watcher) fatal(ctx context.Context, err error) error {
	if err == nil {
		w.reached = time.Now()
		return nil
	}
	patience := max(w.sub.Bounds.Patience(), w.node.db.lease)
	if ctx.Err() != nil {
		patience = w.node.db.lease / 2
	}
	if errors.Is(err, store.ErrReplaced) {
		err = errors.New("another command has started the crawl anew")
	} else if time.Since(w.reached) < patience {
		return nil
	} else if _, ofStore := errors.AsType[*store.Error](err); ofStore {
		err = &store.Error{Store: w.node.db.String(), Err: postgres.Brief(errors.Unwrap(err))}
	}
	w.node.leave()
	return err
}

func (w *watcher) show(now state) {
	var notices []string
	progress := engine.Progress{Totals: now.totals}
	err := w.node.db.briefly(func(tx store.Tx) {
		var message string
		tx.Each("UPDATE notices SET shown = true WHERE crawl = $1 AND NOT shown RETURNING message", store.Values{w.crawl},
			store.Values{&message}, func() { notices = append(notices, message) })
		if w.sub.Progress != nil {
			progress.Waiting = readWaits(tx, w.crawl, "NOT final AND due > now() AND reason NOT IN ('', $3)", engine.ShownWaits, fetch.ReasonRate)
		}
	})
	if err != nil {
		return
	}
	for _, message := range notices {
		w.sub.Notify(message)
	}
	if w.sub.Progress != nil {
		w.node.db.localWaits(progress.Waiting)
		w.sub.Progress(progress)
	}
}
