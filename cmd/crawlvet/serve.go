package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/policy/origins"
	"github.com/crawlvet/crawlvet/internal/web"
	"github.com/crawlvet/crawlvet/weburl"
)

const defaultServeAddress = "127.0.0.1:8309"

type serveFlags struct {
	address string
	stored  storeFlags
	network networkFlags
}

func newServeCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve [FILE|URL]",
		Short: "Test, build and review a robots.txt in a browser",
		Long: `Serve a page, on this machine only, that tests a robots.txt as you type, builds one
from a preset, and shows exactly what an edit changes. FILE or URL is the robots.txt to start with.
With --db, the page also browses a stored or running crawl, and tries a draft against it.`,
		Example: `  crawlvet serve
  crawlvet serve robots.txt
  crawlvet serve --db example.com.db`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.run,
	}
	cmd.Flags().StringVar(&flags.address, "addr", "", "listen on this loopback `HOST:PORT` (default "+defaultServeAddress+", or a free port if that is taken)")
	flags.stored.register(cmd)
	flags.network.register(cmd)
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command, args []string) error {
	config, err := f.config(cmd, args)
	if err != nil {
		return err
	}
	ctx := cmd.Context()
	listener, err := web.Listen(ctx, cmp.Or(f.address, defaultServeAddress))
	if f.address == "" && errors.Is(err, syscall.EADDRINUSE) {
		listener, err = web.Listen(ctx, "127.0.0.1:0")
	}
	if err != nil {
		return fmt.Errorf("--addr: %w", err)
	}
	server := &http.Server{Handler: web.New(config), ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: 64 << 10}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	fmt.Fprintf(cmd.OutOrStdout(), "Open http://%s/ in a browser. Ctrl-C stops the server.\n", listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (f *serveFlags) config(cmd *cobra.Command, args []string) (config web.Config, err error) {
	// Only a site named here gets credentials or may be private, never one typed into the page.
	var named []weburl.URL
	if len(args) > 0 {
		source, err := loadRobots(cmd, args[0], &f.network)
		if err != nil {
			return config, err
		}
		if source.Fetch == nil {
			config.Start, err = web.NewDocument(source.Name, source.Body)
		} else {
			named = append(named, source.URL)
			config.Start, err = web.Fetched(source.URL, source.Fetch)
		}
		if err != nil {
			return config, err
		}
	}
	if f.stored != (storeFlags{}) {
		if config.Crawls, err = web.OpenCrawls(cmd.Context(), useCases, f.stored.source()); err != nil {
			return config, err
		}
	}
	options, err := f.network.options(named...)
	if err != nil {
		return config, err
	}
	config.Transport, err = origins.NewTransport(options)
	return config, err
}
