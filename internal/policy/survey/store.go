package survey

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/store/postgres"
	"github.com/crawlvet/crawlvet/internal/store/sqlitefile"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// A failure leaves the last good file in place.
const (
	schema = `CREATE TABLE robots (
	origin       TEXT NOT NULL,
	route        TEXT NOT NULL,    -- empty, or a digest of --name, the proxy, --resolve and trust
	checked_at   INTEGER NOT NULL, -- Unix milliseconds
	status       INTEGER NOT NULL, -- 0 if no answer came
	failure      TEXT NOT NULL,    -- empty if the last fetch settled the rules
	url          TEXT NOT NULL DEFAULT '',
	redirects    INTEGER NOT NULL DEFAULT 0,
	content_type TEXT NOT NULL DEFAULT '',
	body         BLOB,
	PRIMARY KEY (origin, route)
)`
	selectOne = `SELECT checked_at, status, failure, url, redirects, content_type, body FROM robots WHERE origin = $1 AND route = $2`
	saveCopy  = `INSERT INTO robots VALUES ($1, $2, $3, $4, '', $5, $6, $7, $8)` + orUpdate +
		`, url = excluded.url, redirects = excluded.redirects, content_type = excluded.content_type, body = excluded.body`
	saveFailed = `INSERT INTO robots (origin, route, checked_at, status, failure) VALUES ($1, $2, $3, $4, $5)` + orUpdate
	orUpdate   = ` ON CONFLICT (origin, route) DO UPDATE SET checked_at = excluded.checked_at, status = excluded.status, failure = excluded.failure`
)

// Store keeps each site's robots.txt in a SQLite file or PostgreSQL.
type Store struct {
	db       *sql.DB
	closer   io.Closer
	label    string    // names the store in errors
	lookUp   *sql.Stmt // nil for a file that began empty: each origin is asked for once
	route    string
	signedIn []string // the hosts that get credentials
	saves    chan saving
	stopped  chan struct{}
}

type saving struct {
	origin string
	record robotscache.Record
	done   chan error
}

// OpenStore opens or creates the store at a path or a postgres:// URL. It shares
// outcomes only between runs of one name that reach sites in the same way as opts does, and
// trust the same further authorities, which are DER certificates.
func OpenStore(ctx context.Context, where, name string, opts fetch.Options, authorities [][]byte) (*Store, error) {
	s := &Store{route: routeOf(name, opts, authorities), saves: make(chan saving, 1024), stopped: make(chan struct{})}
	err := s.open(ctx, where)
	if err != nil {
		return nil, err
	}
	if len(opts.Header) > 0 {
		s.signedIn = opts.PrivateHosts
	}
	var used bool
	if err = s.db.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM robots)").Scan(&used); err == nil && used {
		s.lookUp, err = s.db.PrepareContext(ctx, selectOne)
	}
	if err != nil {
		s.closer.Close()
		return nil, fmt.Errorf("%s: %w", s.label, err)
	}
	go s.write()
	return s, nil
}

func (s *Store) open(ctx context.Context, where string) error {
	if postgres.IsURL(where) {
		format := postgres.Format{Name: "survey", Schema: "crawlvet_survey", Migrations: []store.Step{store.Statements(store.InPostgres(schema))}}
		db, err := postgres.Open(ctx, where, format, postgres.Options{Create: true})
		if err == nil {
			s.db, s.closer, s.label = db.DB, db, db.Label
		}
		return err
	}
	file, err := sqlitefile.OpenWriter(ctx, where, sqlitefile.Format{Name: "survey", AppID: 0x43567473, Migrations: []store.Step{store.Statements(schema)}})
	if err == nil {
		s.db, s.closer, s.label = file.DB, file, where
	}
	return err
}

func routeOf(name string, opts fetch.Options, authorities [][]byte) string {
	var parts []string
	for _, der := range authorities {
		parts = append(parts, fmt.Sprintf("ca %x", der))
	}
	if name != "" {
		parts = append(parts, "name "+name)
	}
	for _, route := range opts.Resolve {
		parts = append(parts, fmt.Sprint(route))
	}
	if opts.Proxy != nil {
		parts = append(parts, opts.Proxy.Redacted())
	}
	if opts.TLS != nil && opts.TLS.InsecureSkipVerify {
		parts = append(parts, "insecure")
	}
	if parts == nil {
		return ""
	}
	slices.Sort(parts)
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, parts)))
}

// keeps is false for a file that is fetched with credentials.
func (s *Store) keeps(u weburl.URL) bool { return !slices.Contains(s.signedIn, u.Hostname()) }

// load returns the zero Record for an origin that is not stored.
func (s *Store) load(ctx context.Context, origin string) (robotscache.Record, error) {
	if s.lookUp == nil {
		return robotscache.Record{}, nil
	}
	var c robotscache.Copy
	var failure string
	var millis int64
	err := s.lookUp.QueryRowContext(context.WithoutCancel(ctx), origin, s.route).Scan(&millis, &c.Status, &failure, &c.URL, &c.Redirects, &c.ContentType, &c.Body)
	switch c.FetchedAt = time.UnixMilli(millis); {
	case errors.Is(err, sql.ErrNoRows):
		return robotscache.Record{}, nil
	case err != nil:
		return robotscache.Record{}, fmt.Errorf("%s: %w", s.label, err)
	case failure != "":
		return robotscache.Record{Failure: &robotscache.Failure{Reason: failure, Status: c.Status, Since: c.FetchedAt, Count: 1}}, nil
	}
	return robotscache.Record{Copy: &c}, nil
}

// save returns once the record is committed, so no row is shown that a kill could lose.
func (s *Store) save(origin string, record robotscache.Record) error {
	done := make(chan error, 1)
	s.saves <- saving{origin, record, done}
	if err := <-done; err != nil {
		return fmt.Errorf("%s: %w", s.label, err)
	}
	return nil
}

// write commits together whatever came while the last commit was under way.
func (s *Store) write() {
	defer close(s.stopped)
	for first := range s.saves {
		batch := []saving{first}
		for range len(s.saves) {
			batch = append(batch, <-s.saves)
		}
		err := s.commit(batch)
		for _, one := range batch {
			one.done <- err
		}
	}
}

func (s *Store) commit(batch []saving) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	copies, copiesErr := tx.Prepare(saveCopy)
	failures, failuresErr := tx.Prepare(saveFailed)
	if err := cmp.Or(copiesErr, failuresErr); err != nil {
		return err
	}
	// In one order, two surveys of one database cannot deadlock.
	slices.SortStableFunc(batch, func(a, b saving) int { return strings.Compare(a.origin, b.origin) })
	for _, one := range batch {
		at := checkedAt(one.record).UnixMilli()
		if f, c := one.record.Failure, one.record.Copy; f != nil {
			_, err = failures.Exec(one.origin, s.route, at, f.Status, store.Text(f.Reason))
		} else {
			_, err = copies.Exec(one.origin, s.route, at, c.Status, c.URL, c.Redirects, store.Text(c.ContentType), c.Body)
		}
		if err != nil {
			return err
		}
	}
	return tx.Commit()
}

// Close closes the store. Every Run that uses the store must have returned.
func (s *Store) Close() error {
	close(s.saves)
	<-s.stopped
	return s.closer.Close()
}
