// Package clustered is the part of the use cases that needs PostgreSQL.
package clustered

import (
	"context"
	"log/slog"
	"time"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/crawl/cluster"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/option"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/store/postgres"
)

// NewApp returns the use cases for stores of both kinds.
func NewApp() app.App { return app.App{Cluster: onPostgres{}} }

// onPostgres is an [app.Cluster].
type onPostgres struct{}

func (onPostgres) Holds(address string) bool { return postgres.IsURL(address) }

func (onPostgres) Open(ctx context.Context, address string) (*store.DB, error) {
	db, _, err := postgres.OpenCrawls(ctx, address, postgres.Options{})
	return db, err
}

func (onPostgres) Crawl(ctx context.Context, job *app.Job, hooks app.Hooks) (*store.DB, engine.Ending, error) {
	db, err := cluster.Open(ctx, job.DB, time.Duration(job.Work.Lease))
	if err != nil {
		return nil, engine.Ending{}, err
	}
	config := cluster.Config{Concurrency: job.Work.Concurrency, Log: hooks.Log, Observer: hooks.Observer, Browser: job.Work.Options()}
	ending, err := cluster.Crawl(ctx, db, config, cluster.Submission{
		Plan: job.Plan, Bounds: job.Bounds, Limits: job.Limits, Network: job.Access.Options, Trust: job.Access.Trust,
		Notify: hooks.Notify, Progress: hooks.Progress,
	})
	if err != nil {
		db.Close()
	}
	return db.DB, ending, err
}

func (onPostgres) Activity(ctx context.Context, address string, crawls []*store.Crawl) ([]app.Worker, map[int64][]engine.Wait, error) {
	db, err := cluster.Read(ctx, address)
	if err != nil {
		return nil, nil, err
	}
	defer db.Close()
	failing := map[int64][]engine.Wait{}
	for _, crawl := range crawls {
		if failing[crawl.ID()], err = db.Failing(ctx, crawl.ID()); err != nil {
			return nil, nil, err
		}
	}
	alive, err := db.Workers(ctx)
	var workers []app.Worker
	for _, worker := range alive {
		workers = append(workers, app.Worker(worker))
	}
	return workers, failing, err
}

// Worker is a process that takes part in the crawls of a database, and starts none.
type Worker struct {
	DB string
	// Only, if set, names the one crawl to take part in.
	Only     *string
	Work     app.Work
	Secrets  app.Secrets
	Log      *slog.Logger
	Observer engine.Observer // may be nil
}

// Run works until ctx ends, then commits the turns under way and returns nil.
func (w Worker) Run(ctx context.Context) error {
	if !postgres.IsURL(w.DB) {
		return option.Errorf("a worker needs %s postgres://…, since a file has only one writer", option.Name("db"))
	}
	if err := w.Work.Validate(); err != nil {
		return err
	}
	header, proxy, err := w.Secrets.Parse()
	if err != nil {
		return err
	}
	db, err := cluster.Open(ctx, w.DB, time.Duration(w.Work.Lease))
	if err != nil {
		return err
	}
	defer db.Close()
	config := cluster.Config{Secrets: cluster.Secrets{Header: header, Proxy: proxy}, Concurrency: w.Work.Concurrency, Log: w.Log, Observer: w.Observer}
	config.Browser = w.Work.Options()
	return cluster.Work(ctx, db, config, func(name string) bool { return w.Only == nil || name == *w.Only })
}
