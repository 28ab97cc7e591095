package cluster

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivertype"

	"github.com/crawlvet/crawlvet/internal/store"
)

const (
	// pollEvery is how late a turn may start. No notification says that a job has come due.
	pollEvery   = 40 * time.Millisecond
	jobsAtOnce  = 2000
	keepOldJobs = 30 * time.Second
)

// turnArgs are the arguments of a turn's job. Its queue names the crawl.
type turnArgs struct {
	Host string `json:"host"`
}

func (turnArgs) Kind() string { return "host_turn" }

func queueOf(crawl int64) string { return fmt.Sprint("crawl", crawl) }

// queue keeps a River job for each row of turns. River never retries one: a
// turn that is to be tried again gets a new job, and so the old one's ID is a fence.
type queue struct {
	db     *DB
	client *river.Client[*sql.Tx]
}

func newQueue(db *DB) (*queue, error) {
	// River looks at a "scheduled" job only every five seconds, but fetches an
	// "available" one as soon as its time has come on the database's clock.
	available := river.HookInsertBeginFunc(func(_ context.Context, job *rivertype.JobInsertParams) error {
		job.State = rivertype.JobStateAvailable
		return nil
	})
	client, err := river.NewClient(riverdatabasesql.New(db.sql), &river.Config{
		Schema: schemaName, Hooks: []rivertype.Hook{available}, MaxAttempts: 1, Logger: slog.New(slog.DiscardHandler),
		FetchCooldown: time.Hour, FetchPollInterval: time.Hour, // which spaces the notifications that nobody listens to
	})
	return &queue{db, client}, err
}

// consume has work called for a crawl's jobs, until stop, which waits for those under way.
func (q *queue) consume(crawl int64, concurrency int, log *slog.Logger, work func(job int64, host string)) (stop func(), err error) {
	ctx := context.Background()
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[turnArgs]) error {
		work(job.ID, job.Args.Host)
		return nil
	}))
	client, err := river.NewClient(riverdatabasesql.New(q.db.sql), &river.Config{
		Schema: schemaName, Logger: riverLog(log), Workers: workers,
		Queues:   map[string]river.QueueConfig{queueOf(crawl): {MaxWorkers: concurrency}},
		PollOnly: true, FetchPollInterval: pollEvery, FetchCooldown: pollEvery / 4,
		JobTimeout:                  -1, // the lease bounds a turn
		CompletedJobRetentionPeriod: keepOldJobs, DiscardedJobRetentionPeriod: keepOldJobs,
	})
	if err == nil {
		err = client.Start(ctx)
	}
	return func() { _ = client.Stop(ctx) }, err // it fails only when its context ends
}

// appointment is when a host's next turn may start, on the database's clock. Zero means now.
type appointment struct {
	host string
	at   time.Time
}

func atOnce(hosts []string) []appointment {
	all := make([]appointment, len(hosts))
	for i, host := range hosts {
		all[i].host = host
	}
	return all
}

// book gives rows of turns, which the transaction has locked, new jobs.
func (q *queue) book(tx store.Tx, crawl int64, appointments []appointment) {
	for chunk := range slices.Chunk(appointments, jobsAtOnce) {
		params := make([]river.InsertManyParams, len(chunk))
		for i, a := range chunk {
			params[i] = river.InsertManyParams{Args: turnArgs{a.host}, InsertOpts: &river.InsertOpts{Queue: queueOf(crawl), ScheduledAt: a.at}}
		}
		var ids []int64
		tx.Use(func(ctx context.Context, tx *sql.Tx) error {
			inserted, err := q.client.InsertManyTx(ctx, tx, params)
			for _, result := range inserted {
				ids = append(ids, result.Job.ID)
			}
			return err
		})
		tx.Exec(`UPDATE turns SET job = j.id, worker = NULL, pages = 0
			FROM (SELECT id, args->>'host' AS host FROM river_job WHERE id = ANY($2) OFFSET 0) j
			WHERE turns.host = j.host AND crawl + 0 = $1`, crawl, ids)
	}
}

// wake returns the turns to book for hosts that have got URLs. The crawl must be locked.
func wake(tx store.Tx, crawl int64, hosts []string) []appointment {
	if len(hosts) == 0 {
		return nil
	}
	// A wait for one origin's robots.txt ends, since the URL may be another origin's.
	const ends = "(t.for_robots AND t.worker IS NULL)"
	return atOnce(hostsOf(tx, `WITH woken AS (
		INSERT INTO turns AS t (crawl, host) SELECT $1, unnest($2::text[]) ON CONFLICT (host, crawl) DO UPDATE SET
			woken = NOT `+ends+`, job = CASE WHEN `+ends+` THEN 0 ELSE t.job END,
			due = CASE WHEN `+ends+` THEN now() ELSE t.due END, reason = CASE WHEN `+ends+` THEN '' ELSE t.reason END,
			final = t.final AND NOT `+ends+`, for_robots = t.for_robots AND NOT `+ends+`
		WHERE NOT t.woken OR `+ends+` RETURNING host, job) SELECT host FROM woken WHERE job = 0`, crawl, hosts))
}

func hostsOf(tx store.Tx, query string, args ...any) (hosts []string) {
	var host string
	tx.Each(query, args, store.Values{&host}, func() { hosts = append(hosts, host) })
	return hosts
}

// rescue books again the turns whose worker has gone, and those whose job was
// fetched but never begun. River's own rescuer would take minutes.
func (q *queue) rescue(tx store.Tx, crawl int64) {
	q.book(tx, crawl, atOnce(hostsOf(tx, `SELECT host FROM turns t WHERE crawl = $1 AND job <> 0 AND CASE
		WHEN worker IS NOT NULL THEN NOT EXISTS (SELECT 1 FROM workers WHERE id = t.worker OFFSET 0)
		ELSE NOT EXISTS (SELECT 1 FROM river_job WHERE id = t.job AND
			(state = 'available' OR state = 'running' AND attempted_at > now() - make_interval(secs => $2)) OFFSET 0)
		END FOR UPDATE SKIP LOCKED`, crawl, q.db.lease.Seconds())))
}

// tidy removes what runs that are over have left behind. What it misses, the next call gets.
func (q *queue) tidy(ctx context.Context) {
	_ = q.db.Transact(ctx, func(tx store.Tx) {
		tx.Exec(`DELETE FROM river_job WHERE id IN (SELECT id FROM river_job WHERE state <> 'running'
			AND queue NOT IN (SELECT 'crawl' || crawl FROM runs WHERE ending = '') FOR UPDATE SKIP LOCKED)`)
	})
	_ = q.db.Transact(ctx, func(tx store.Tx) {
		tx.Exec(`DELETE FROM addresses WHERE address IN (SELECT address FROM addresses WHERE free < now() FOR UPDATE SKIP LOCKED)`)
	})
	_ = q.db.DropReplaced(ctx)
}
