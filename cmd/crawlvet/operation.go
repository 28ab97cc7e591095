package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/crawl/cluster"
	"github.com/crawlvet/crawlvet/internal/crawl/metrics"
)

// operationFlags are for running a process that crawls: those of crawl and worker.
type operationFlags struct {
	concurrency         int
	lease               time.Duration
	metrics             string
	logFormat, logLevel string
}

func (o *operationFlags) register(cmd *cobra.Command) {
	f := cmd.Flags()
	f.IntVar(&o.concurrency, "concurrency", 0,
		fmt.Sprintf("work on at most `N` hosts of a crawl at once (default %d on PostgreSQL, 1024 on a file)", cluster.DefaultConcurrency))
	f.DurationVar(&o.lease, "lease", cluster.DefaultLease, "on PostgreSQL: others take this process's hosts once it has been silent this long")
	f.StringVar(&o.metrics, "metrics", "", "serve Prometheus metrics at http://`HOST:PORT`/metrics")
	f.StringVar(&o.logFormat, "log-format", "", "write log lines to standard error as `FORMAT`: text or json")
	f.StringVar(&o.logLevel, "log-level", "", "log from this `LEVEL` up: debug (each turn), info, warn or error")
}

// logs reports whether the user asked for log lines.
func (o *operationFlags) logs() bool { return o.logFormat != "" || o.logLevel != "" }

// start checks the flags, and serves the metrics until stop. Log lines go to
// plainLog, if that is set, unless the user asked for others.
func (o *operationFlags) start(cmd *cobra.Command, plainLog slog.Handler) (config cluster.Config, stop func(), err error) {
	if o.concurrency < 0 || o.concurrency > 10_000 || o.concurrency == 0 && cmd.Flags().Changed("concurrency") {
		return config, nil, errors.New("--concurrency takes a number from 1 to 10000")
	}
	if o.lease < time.Second || o.lease > time.Hour {
		return config, nil, errors.New("--lease takes a time from 1s to 1h")
	}
	if o.logs() || plainLog == nil {
		if plainLog, err = o.handler(cmd); err != nil {
			return config, nil, err
		}
	}
	go paceCollector(cmd.Context())
	config, stop = cluster.Config{Concurrency: o.concurrency, Log: slog.New(plainLog)}, func() {}
	if o.metrics == "" && !config.Log.Enabled(context.Background(), slog.LevelDebug) {
		return config, stop, nil
	}
	watching := metrics.New(config.Log)
	if config.Observer = watching; o.metrics != "" {
		listener, err := net.Listen("tcp", o.metrics)
		if err != nil {
			return config, nil, fmt.Errorf("--metrics takes a free address such as 127.0.0.1:9090: %w", err)
		}
		stop = watching.Serve(listener)
		config.Log.Info("serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
	}
	return config, stop, nil
}

func (o *operationFlags) handler(cmd *cobra.Command) (slog.Handler, error) {
	var level slog.Level
	if o.logLevel != "" && level.UnmarshalText([]byte(o.logLevel)) != nil {
		return nil, fmt.Errorf("--log-level %q: use debug, info, warn or error", o.logLevel)
	}
	switch opts := (&slog.HandlerOptions{Level: level}); o.logFormat {
	case "", "text":
		return slog.NewTextHandler(cmd.ErrOrStderr(), opts), nil
	case "json":
		return slog.NewJSONHandler(cmd.ErrOrStderr(), opts), nil
	}
	return nil, fmt.Errorf("--log-format %q: use text or json", o.logFormat)
}
