package sqlitefile

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// ErrDamaged reports stored data that contradicts itself. Running again does not mend it.
var ErrDamaged = errors.New("the store is damaged")

// Explain makes SQLite's own reports of damage match [ErrDamaged].
func Explain(err error) error {
	if code := codeOf(err); code == codes.SQLITE_CORRUPT || code == codes.SQLITE_NOTADB {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return err
}

// codeOf returns SQLite's primary code for an error, or zero.
func codeOf(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

// Querier is a database or a transaction.
type Querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// CheckIntegrity reads a table with its indexes, or the whole file if table is
// empty. Writing to a damaged file spreads the damage, and a queue whose index
// disagrees with its rows asks for the same URL for ever.
func CheckIntegrity(ctx context.Context, db Querier, table string) error {
	subject := "1" // the most faults to list
	if table != "" {
		subject = "'" + strings.ReplaceAll(table, "'", "''") + "'"
	}
	var verdict string
	if err := db.QueryRowContext(ctx, "PRAGMA integrity_check("+subject+")").Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w, and was left as it is; give another --db", ErrDamaged)
}

// checkLength refuses a file that ends within a page, whose missing bytes SQLite
// would read as zeros. Beside a log it may, since the log has the page.
func checkLength(ctx context.Context, db *sql.DB, path string) error {
	var pageSize int64
	if err := db.QueryRowContext(ctx, "PRAGMA page_size").Scan(&pageSize); err != nil {
		return fmt.Errorf("%s: %w", path, Explain(err))
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil && hasContent(resolved+"-wal", resolved+"-journal") {
		return nil
	}
	info, err := os.Stat(path)
	if err == nil && info.Size()%pageSize != 0 {
		return fmt.Errorf("%s: %w: its end is missing, as after a copy that was cut short", path, ErrDamaged)
	}
	return err
}

func hasContent(paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Size() > 0
	})
}
