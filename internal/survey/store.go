package survey

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/sqlitefile"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// A failure leaves the last good file in place.
const (
	schema = `CREATE TABLE robots (
	origin       TEXT NOT NULL,
	route        TEXT NOT NULL,    -- empty, or a digest of the proxy, --resolve and trust
	checked_at   INTEGER NOT NULL, -- Unix milliseconds
	status       INTEGER NOT NULL, -- 0 if no answer came
	failure      TEXT NOT NULL,    -- empty if the last fetch settled the rules
	url          TEXT NOT NULL DEFAULT '',
	redirects    INTEGER NOT NULL DEFAULT 0,
	content_type TEXT NOT NULL DEFAULT '',
	body         BLOB,
	PRIMARY KEY (origin, route)
)`
	selectOne  = `SELECT checked_at, status, failure, url, redirects, content_type, body FROM robots WHERE origin = ? AND route = ?`
	saveCopy   = `INSERT OR REPLACE INTO robots VALUES (?, ?, ?, ?, '', ?, ?, ?, ?)`
	saveFailed = `INSERT INTO robots (origin, route, checked_at, status, failure) VALUES (?, ?, ?, ?, ?)
	ON CONFLICT DO UPDATE SET checked_at = excluded.checked_at, status = excluded.status, failure = excluded.failure`
)

// Store keeps each site's robots.txt in a SQLite file.
type Store struct {
	file     *sqlitefile.File
	path     string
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

// OpenStore opens or creates the file. It shares outcomes only between runs
// that reach sites in the same way as opts does.
func OpenStore(ctx context.Context, path string, opts fetch.Options) (*Store, error) {
	file, err := sqlitefile.OpenWriter(ctx, path, sqlitefile.Format{Name: "survey", AppID: 0x43567473, Migrations: []string{schema}})
	if err != nil {
		return nil, err
	}
	s := &Store{file: file, path: path, route: routeOf(opts), saves: make(chan saving, 1024), stopped: make(chan struct{})}
	if len(opts.Header) > 0 {
		s.signedIn = opts.PrivateHosts
	}
	var used bool
	if err = file.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM robots)").Scan(&used); err == nil && used {
		s.lookUp, err = file.PrepareContext(ctx, selectOne)
	}
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	go s.write()
	return s, nil
}

func routeOf(opts fetch.Options) string {
	var parts []string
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
		return robotscache.Record{}, fmt.Errorf("%s: %w", s.path, err)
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
		return fmt.Errorf("%s: %w", s.path, err)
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
	tx, err := s.file.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	copies, copiesErr := tx.Prepare(saveCopy)
	failures, failuresErr := tx.Prepare(saveFailed)
	if err := cmp.Or(copiesErr, failuresErr); err != nil {
		return err
	}
	for _, one := range batch {
		at := checkedAt(one.record).UnixMilli()
		if f, c := one.record.Failure, one.record.Copy; f != nil {
			_, err = failures.Exec(one.origin, s.route, at, f.Status, f.Reason)
		} else {
			_, err = copies.Exec(one.origin, s.route, at, c.Status, c.URL, c.Redirects, c.ContentType, c.Body)
		}
		if err != nil {
			return err
		}
	}
	return tx.Commit()
}

// Close closes the file. Every Run that uses the store must have returned.
func (s *Store) Close() error {
	close(s.saves)
	<-s.stopped
	return s.file.Close()
}
