// Package cluster hands out host turns to many processes, as River jobs on
// PostgreSQL. The turn itself is package engine's.
//
// Three rules keep it safe. A host with queued URLs has a row in turns, made and
// removed only under the crawl's lock, and the row names the one job that may
// take the turn. A job sends requests only while it holds the host's row in
// hosts and its worker's lease lasts. And a turn commits only if it still holds both rows.
package cluster

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/store/postgres"
)

const schemaName = "crawlvet"

const schema = `
ALTER TABLE hosts ADD worker TEXT, ADD job BIGINT; -- who holds the host
CREATE TABLE salt AS SELECT gen_random_uuid()::text AS salt;
CREATE TABLE workers (
	id TEXT PRIMARY KEY, machine TEXT NOT NULL, pid BIGINT NOT NULL, crawls BIGINT[] NOT NULL,
	started TIMESTAMPTZ NOT NULL DEFAULT now(), seen TIMESTAMPTZ NOT NULL, expires TIMESTAMPTZ NOT NULL
);
-- What the last crawl command asked for. Each one that resumes begins a generation.
CREATE TABLE runs (
	crawl BIGINT PRIMARY KEY REFERENCES crawls ON DELETE CASCADE, generation BIGINT NOT NULL,
	limits TEXT NOT NULL, access TEXT NOT NULL, proof BYTEA NOT NULL,
	started TIMESTAMPTZ NOT NULL, last_progress TIMESTAMPTZ NOT NULL,
	stopping TEXT NOT NULL, ending TEXT NOT NULL
);
CREATE TABLE turns (
	crawl BIGINT REFERENCES runs ON DELETE CASCADE, host TEXT COLLATE "C", PRIMARY KEY (host, crawl),
	job BIGINT NOT NULL DEFAULT 0, -- 0 for a wait that is final
	due TIMESTAMPTZ NOT NULL DEFAULT now(), reason TEXT NOT NULL DEFAULT '',
	for_robots BOOLEAN NOT NULL DEFAULT false, final BOOLEAN NOT NULL DEFAULT false,
	woken BOOLEAN NOT NULL DEFAULT false, -- it has got URLs since its last turn ended
	giving_up BOOLEAN NOT NULL DEFAULT false, given_up BOOLEAN NOT NULL DEFAULT false,
	failures INTEGER NOT NULL DEFAULT 0, -- turns in a row that could not be stored
	worker TEXT, pages BIGINT NOT NULL DEFAULT 0 -- during a turn, and its share of --max-pages
);
CREATE INDEX turns_by_due ON turns (crawl, final, due);
CREATE INDEX turns_under_way ON turns (crawl) WHERE worker IS NOT NULL;
CREATE TABLE shared_robots (
	key BYTEA, crawl BIGINT REFERENCES runs ON DELETE CASCADE, PRIMARY KEY (key, crawl),
	expires TIMESTAMPTZ NOT NULL, copy TEXT NOT NULL
);
CREATE TABLE notices (
	crawl BIGINT REFERENCES runs ON DELETE CASCADE, key TEXT, PRIMARY KEY (crawl, key),
	message TEXT NOT NULL, shown BOOLEAN NOT NULL DEFAULT false
);
CREATE INDEX notices_to_show ON notices (crawl) WHERE NOT shown`

func format() postgres.Format {
	// The store's first version and ours are one. Later ones of either must join the end, in order of release.
	ofStore := store.PostgresMigrations()
	migrations := slices.Concat([]string{ofStore[0] + ";" + schema}, ofStore[1:])
	return postgres.Format{Name: "crawl", Schema: schemaName, Migrations: migrations, Before: migrateRiver}
}

func migrateRiver(ctx context.Context, db *sql.DB) error {
	migrator, err := rivermigrate.New(riverdatabasesql.New(db), &rivermigrate.Config{Schema: schemaName, Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

// DefaultLease is how long a silent worker keeps its hosts.
const DefaultLease = 10 * time.Second

// DB is one process's connection to a store on PostgreSQL.
type DB struct {
	*store.DB
	sql   *sql.DB
	id    string // of this process, in workers and as its application_name
	lease time.Duration
}

// Open connects as a process that crawls, and makes the schema if need be.
func Open(ctx context.Context, url string, lease time.Duration) (*DB, error) {
	return open(ctx, url, lease, true)
}

// Read connects to a database that holds crawls, and needs no right to write.
func Read(ctx context.Context, url string) (*DB, error) { return open(ctx, url, DefaultLease, false) }

func open(ctx context.Context, url string, lease time.Duration, create bool) (*DB, error) {
	id := "crawlvet " + rand.Text()[:12]
	conn, err := postgres.Open(ctx, url, format(), postgres.Options{
		Create: create, Process: id,
		// A process that stalls inside a commit must not keep the crawl's lock.
		Settings: fmt.Sprintf("%s; SET idle_in_transaction_session_timeout = %d", store.PostgresSettings, lease.Milliseconds()/2),
	})
	if err != nil {
		return nil, err
	}
	db := &DB{DB: store.OnPostgres(conn.DB, conn.Label), sql: conn.DB, id: id, lease: lease}
	if err := db.Transact(ctx, func(tx store.Tx) { db.readClock(tx) }); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// beat is how often a process renews its lease, and looks for those of others that have ended.
func (db *DB) beat() time.Duration { return min(db.lease/10, time.Second) }

// readClock returns the database's time, and keeps the store's clock true.
func (db *DB) readClock(tx store.Tx) (now time.Time) {
	sent := time.Now()
	if tx.Row("SELECT clock_timestamp()", nil, &now) {
		db.Clock().Observe(sent, now)
	}
	return now
}

// stored carries a time to the database's clock, and local from it. Both err late.
func (db *DB) stored(local time.Time) time.Time {
	_, most := db.Clock().Ahead()
	return local.Add(most)
}

func (db *DB) local(stored time.Time) time.Time {
	least, _ := db.Clock().Ahead()
	return stored.Add(-least).Local()
}
