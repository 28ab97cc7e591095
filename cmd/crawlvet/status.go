package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/crawl/cluster"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/output/rows"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/store/postgres"
	"github.com/crawlvet/crawlvet/internal/store/sqlitefile"
)

type statusCommand struct {
	store storeFlags
	out   formatFlags

	now     time.Time
	crawls  []crawlStatus
	workers []cluster.Worker
}

type crawlStatus struct {
	app.CrawlStatus
	state string // the crawl's status, or abandoned
}

// abandoned is the state of a running crawl that no process works on.
const abandoned = "abandoned"

func newStatusCommand() *cobra.Command {
	var c statusCommand
	cmd := &cobra.Command{
		Use:   "status --db PATH|postgres://…",
		Short: "Show the progress of crawls, their workers, and the hosts that wait",
		Long: `Show each crawl in a store: its progress, its workers, and the hosts that wait,
with the reason. It only reads, so it is safe while a crawl runs.`,
		Example: `  crawlvet status --db example.com.db
  crawlvet status --db postgres://db.internal/crawls --name shop --format jsonl`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	c.store.register(cmd)
	cmd.Flags().Lookup("name").Usage = "show only the crawl of this name"
	c.out.register(cmd)
	return cmd
}

func (c *statusCommand) run(cmd *cobra.Command, _ []string) error {
	if err := c.read(cmd.Context(), cmd.Flags().Changed("name")); err != nil {
		return err
	}
	if c.out.format() != rows.Text {
		return writeAll(cmd, &c.out, statusColumns(), c.rows())
	}
	return c.out.write(cmd, func(w io.Writer) error {
		c.writeText(w)
		return nil
	})
}

func (c *statusCommand) read(ctx context.Context, onlyNamed bool) (err error) {
	var db *store.DB
	var shared *cluster.DB
	if !postgres.IsURL(c.store.db) {
		db, err = c.store.open(ctx)
	} else if shared, err = cluster.Read(ctx, c.store.db); err == nil {
		db = shared.DB
	}
	if err != nil {
		return err
	}
	defer db.Close()
	crawls, err := db.Crawls(ctx)
	if shared != nil && err == nil {
		c.workers, err = shared.Workers(ctx)
	}
	all := slices.Clone(crawls)
	if onlyNamed {
		crawls = slices.DeleteFunc(crawls, func(crawl *store.Crawl) bool { return crawl.Name != c.store.name })
		if len(crawls) == 0 && err == nil {
			err = fmt.Errorf("%s holds no crawl named %q", db, c.store.name)
		}
	}
	c.now = time.Now()
	for _, crawl := range crawls {
		err = errors.Join(err, c.readCrawl(ctx, crawl, all, shared))
	}
	return err
}

func (c *statusCommand) readCrawl(ctx context.Context, crawl *store.Crawl, all []*store.Crawl, shared *cluster.DB) (err error) {
	var failing []engine.Wait
	var attended bool
	if shared != nil {
		attended = len(c.workersOf(crawl)) > 0
		if failing, err = shared.Failing(ctx, crawl.ID()); err != nil {
			return err
		}
	} else { // a file has one writer, which works on the crawl that was last written
		attended = sqlitefile.BeingWritten(c.store.db) &&
			!slices.ContainsFunc(all, func(other *store.Crawl) bool { return other.Updated.After(crawl.Updated) })
	}
	found := crawlStatus{state: crawl.Status.String()}
	if crawl.Status == store.Running && !attended {
		found.state = abandoned
	}
	found.CrawlStatus, err = app.StatusOf(ctx, crawl, c.now, failing)
	c.crawls = append(c.crawls, found)
	return err
}

func (c *statusCommand) workersOf(crawl *store.Crawl) []cluster.Worker {
	return slices.DeleteFunc(slices.Clone(c.workers), func(w cluster.Worker) bool {
		_, joined := w.Turns[crawl.ID()]
		return !joined
	})
}

func (c *statusCommand) idleWorkers() []cluster.Worker {
	return slices.DeleteFunc(slices.Clone(c.workers), func(w cluster.Worker) bool { return len(w.Turns) > 0 })
}
