package app

import (
	"context"
	"errors"
	"strings"

	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/store"
)

// App runs the use cases. It is safe for concurrent use, and its zero value
// works on SQLite files only.
type App struct {
	Cluster Cluster
}

// Cluster is the part of the use cases that needs PostgreSQL. Package clustered
// provides it, so that a program which keeps its crawls in files links no driver.
type Cluster interface {
	// Holds reports whether a store's address is a database's, and not a file's path.
	Holds(address string) bool
	// Open opens a database that holds crawls. Reading it takes no right to write.
	Open(ctx context.Context, address string) (*store.DB, error)
	// Crawl runs a job with the database's workers. Unless it fails, the caller closes the store.
	Crawl(ctx context.Context, job *Job, hooks Hooks) (*store.DB, engine.Ending, error)
	// Activity returns the workers that are alive and, by the ID of each of these
	// crawls, the hosts that wait because their turns could not be stored.
	Activity(ctx context.Context, address string, crawls []*store.Crawl) ([]Worker, map[int64][]engine.Wait, error)
}

// OnCluster reports whether a store's address is that of a database.
func (a App) OnCluster(address string) bool { return a.Cluster != nil && a.Cluster.Holds(address) }

// checkPath keeps a database's URL, with its password, from being taken for a file's name.
func checkPath(address string) error {
	if strings.Contains(address, "://") {
		return errors.New("a store here is a file's path, not a URL")
	}
	return nil
}
