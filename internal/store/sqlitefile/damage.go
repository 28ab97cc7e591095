package sqlitefile

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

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

// checkIntegrity reads the whole file. Writing to a damaged one spreads the damage,
// and a queue whose index disagrees with its rows asks for the same URL for ever.
func checkIntegrity(ctx context.Context, db *sql.DB) error {
	var verdict string
	if err := db.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w, and was left as it is; give another --db", ErrDamaged)
}
