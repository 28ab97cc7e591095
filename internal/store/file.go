package store

import (
	"context"
	"database/sql"

	"github.com/crawlvet/crawlvet/internal/store/sqlitefile"
)

func fileFormat() sqlitefile.Format {
	return sqlitefile.Format{Name: "crawl", AppID: 0x43567431, Migrations: steps(sqliteDialect()), Check: checkWritableTables}
}

// OpenFile opens or creates a SQLite store, as its only writer.
func OpenFile(ctx context.Context, path string) (*DB, error) {
	return openFile(ctx, path, sqlitefile.OpenWriter)
}

// ReadFile opens a SQLite store that exists, for reading only. It never changes the file.
func ReadFile(ctx context.Context, path string) (*DB, error) {
	return openFile(ctx, path, sqlitefile.OpenReader)
}

func openFile(ctx context.Context, path string, open func(context.Context, string, sqlitefile.Format) (*sqlitefile.File, error)) (*DB, error) {
	file, err := open(ctx, path, fileFormat())
	if err != nil {
		return nil, err
	}
	return &DB{sql: file.DB, closer: file, dialect: sqliteDialect(), label: path}, nil
}

// checkWritableTables leaves out the tables of earlier runs and the hits of logs, which
// a crawl never writes, so that starting a crawl takes no longer as its history grows.
func checkWritableTables(ctx context.Context, db *sql.DB) error {
	t := (&DB{sql: db, dialect: sqliteDialect()}).begin(ctx, &sql.TxOptions{ReadOnly: true})
	if t.err != nil {
		return t.err
	}
	defer t.tx.Rollback() //nolint:errcheck // it changed nothing
	var table string
	tables := []string{"sqlite_schema"} // which stands for the list of free pages too
	t.each(`SELECT name FROM sqlite_schema s WHERE type = 'table' AND name <> 'bot_hits' AND NOT EXISTS (SELECT 1 FROM crawls
		WHERE s.name GLOB 'crawl' || id || '_*' AND id NOT IN (SELECT MAX(id) FROM crawls GROUP BY name))`,
		nil, values{&table}, func() { tables = append(tables, table) })
	for _, table := range tables {
		t.checkIntegrity(table)
	}
	return t.err
}

func (t *txn) checkIntegrity(table string) {
	if t.err == nil {
		t.err = sqlitefile.CheckIntegrity(t.ctx, t.tx, t.dialect.translate(table, t.prefix))
	}
}
