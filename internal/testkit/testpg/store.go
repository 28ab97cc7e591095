package testpg

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/crawl/cluster"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/store/postgres"
)

// portVariable holds the port of the server that "make test-cluster" has started.
const portVariable = "CRAWLVET_TEST_POSTGRES_PORT"

// Environment is the variable that makes [Store] use the server.
func (s *Server) Environment() string { return portVariable + "=" + s.port }

// Store returns what a test of either store gives as --db: path, or under
// "make test-cluster" the URL of a new database.
func Store(t testing.TB, path string) string {
	t.Helper()
	if port := os.Getenv(portVariable); port != "" {
		return (&Server{port: port}).Database(t)
	}
	return path
}

// OpenStore opens an empty [Store], which the caller must close. It works under
// testing/synctest, whose clock then stands years behind the database's.
func OpenStore(t testing.TB) *store.DB {
	t.Helper()
	address := Store(t, filepath.Join(t.TempDir(), "crawl.db"))
	if postgres.IsURL(address) {
		db, err := cluster.Open(context.Background(), address, time.Hour)
		check(t, err)
		return db.DB
	}
	db, err := store.OpenFile(context.Background(), address)
	check(t, err)
	return db
}
