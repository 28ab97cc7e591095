package main

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/crawl/cluster"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/store/postgres"
)

// run crawls to the end, in this process or with the workers of a database.
// Unless there is an error, the caller must close the store.
func (c *crawlFlags) run(cmd *cobra.Command, base *fetch.Base, network fetch.Options) (db *store.DB, ending engine.Ending, err error) {
	display := newCrawlDisplay(cmd.ErrOrStderr(), !c.operation.logs())
	defer display.close()
	config, stop, err := c.operation.start(cmd, noticeHandler{notify: display.notify})
	if err != nil {
		return nil, ending, err
	}
	defer stop()
	notify := func(message string) { config.Log.Info(message) }

	if postgres.IsURL(c.store.db) {
		var shared *cluster.DB
		sub := cluster.Submission{
			Plan: &c.plan, Bounds: c.bounds, Limits: c.pace.limits(), Network: network, Trust: c.network.trusted,
			Notify: notify, Progress: display.updater(),
		}
		if shared, err = cluster.Open(cmd.Context(), c.store.db, c.operation.lease); err != nil {
			return nil, ending, err
		}
		db = shared.DB
		ending, err = cluster.Crawl(cmd.Context(), shared, config, sub)
	} else {
		if db, err = store.OpenFile(context.WithoutCancel(cmd.Context()), c.store.db); err != nil {
			return nil, ending, err
		}
		opts := engine.Options{
			Bounds: c.bounds, Pacer: fetch.NewPacer(base, c.pace.limits()), Notify: notify,
			Concurrency: config.Concurrency, Observer: config.Observer,
		}
		ending, err = engine.RunLocal(cmd.Context(), db, &c.plan, opts, display.updater())
	}
	if err != nil {
		db.Close()
	}
	return db, ending, err
}

// noticeHandler shows log records as plain notices, for a person at a terminal.
type noticeHandler struct {
	notify func(string)
}

func (noticeHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}

func (h noticeHandler) WithAttrs([]slog.Attr) slog.Handler { return h }

func (h noticeHandler) WithGroup(string) slog.Handler { return h }

func (h noticeHandler) Handle(_ context.Context, record slog.Record) error {
	parts := []string{record.Message}
	record.Attrs(func(attr slog.Attr) bool {
		parts = append(parts, fmt.Sprint(attr.Value))
		return true
	})
	h.notify(strings.Join(parts, ": "))
	return nil
}
