package store

import (
	"context"
	"database/sql"
	"io"
	"sync"

	"github.com/crawlvet/crawlvet/internal/store/sqlitefile"
)

// Shared is a store that several tasks of one process write. It is open only
// while one of them uses it, so other processes can write a file in between.
type Shared struct {
	open func(context.Context) (*DB, error)

	mu     sync.Mutex
	users  int
	db     *DB
	closer io.Closer // db's own
}

// Share returns the store that open opens.
func Share(open func(context.Context) (*DB, error)) *Shared { return &Shared{open: open} }

// ShareFile is Share for a SQLite file. Opening it checks no run's tables, which would take
// seconds for a large site: to write a run, use [Shared.OpenToCrawl].
func ShareFile(path string) *Shared {
	return Share(func(ctx context.Context) (*DB, error) {
		return openFile(ctx, path, func(ctx context.Context, path string, format sqlitefile.Format) (*sqlitefile.File, error) {
			format.Check = func(context.Context, *sql.DB) error { return nil }
			return sqlitefile.OpenWriter(ctx, path, format)
		})
	})
}

// Open returns the store, which the caller must close once.
func (s *Shared) Open(ctx context.Context) (*DB, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users == 0 {
		db, err := s.open(ctx)
		if err != nil {
			return nil, err
		}
		s.db, s.closer, db.closer = db, db.closer, sharedCloser{s}
	}
	s.users++
	return s.db, nil
}

// OpenToCrawl is Open for a file, with the check for damage that [OpenFile] makes.
func (s *Shared) OpenToCrawl(ctx context.Context) (*DB, error) {
	db, err := s.Open(ctx)
	if err != nil {
		return nil, err
	}
	if err := checkWritableTables(ctx, db.sql); err != nil {
		db.Close()
		return nil, db.explain(err)
	}
	return db, nil
}

type sharedCloser struct{ *Shared }

func (s sharedCloser) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users--; s.users > 0 {
		return nil
	}
	closer := s.closer
	s.db, s.closer = nil, nil
	return closer.Close()
}

// OpenScratch opens an empty store in memory, which is gone once it is closed.
func OpenScratch(ctx context.Context) (*DB, error) {
	conn, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	conn.SetMaxOpenConns(1) // each would be a database of its own
	db := &DB{sql: conn, closer: conn, dialect: sqliteDialect(), label: "the store in memory"}
	err = db.transact(ctx, nil, func(t *txn) {
		for _, m := range migrations {
			m.migrateStore(t)
		}
	})
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}
