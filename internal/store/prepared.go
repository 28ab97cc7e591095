package store

import (
	"context"
	"database/sql"
	"sync"
)

const maxKeptStatements = 256

// statementKey is a query before translation, and the crawl that it is about.
type statementKey struct{ query, prefix string }

// keptStatements are prepared once for all transactions. A turn on a small host
// would otherwise spend longer on compiling SQL than on running it.
type keptStatements struct {
	mu    sync.Mutex
	stmts map[statementKey]*sql.Stmt // nil for a query that one transaction has used
}

func (k *keptStatements) get(key statementKey) *sql.Stmt {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.stmts[key]
}

// recurs notes that a transaction used a query, and reports whether it is time to prepare it.
func (k *keptStatements) recurs(key statementKey) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	stmt, seen := k.stmts[key]
	if !seen && len(k.stmts) < maxKeptStatements {
		if k.stmts == nil {
			k.stmts = map[statementKey]*sql.Stmt{}
		}
		k.stmts[key] = nil
	}
	return seen && stmt == nil
}

// put reports whether it kept stmt, which another caller may have prepared too.
func (k *keptStatements) put(key statementKey, stmt *sql.Stmt) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.stmts[key] != nil {
		return false
	}
	k.stmts[key] = stmt
	return true
}

// keepStatements prepares what a transaction had in common with an earlier one.
// The transaction must be over, since it holds the only connection.
func (db *DB) keepStatements(ctx context.Context, t *txn) {
	for key := range t.prepared {
		if !db.kept.recurs(key) {
			continue
		}
		// One that fails, such as a CREATE that has run, is run directly as before.
		stmt, err := db.sql.PrepareContext(ctx, db.dialect.translate(key.query, key.prefix))
		if err == nil && !db.kept.put(key, stmt) {
			stmt.Close()
		}
	}
}

// statement returns query prepared, or nil to run it directly.
func (t *txn) statement(query string) *sql.Stmt {
	key := statementKey{query, t.prefix}
	stmt, seen := t.prepared[key]
	if stmt != nil || !t.dialect.prepares {
		return stmt
	}
	if kept := t.kept.get(key); kept != nil {
		stmt = t.tx.StmtContext(t.ctx, kept)
	} else if seen { // only what is used twice is worth preparing
		stmt, t.err = t.tx.PrepareContext(t.ctx, t.dialect.translate(query, t.prefix))
	}
	t.prepared[key] = stmt
	return stmt
}
