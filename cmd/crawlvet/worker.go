package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/crawl/cluster"
	"github.com/crawlvet/crawlvet/internal/store/postgres"
)

type workerCommand struct {
	store     storeFlags
	operation operationFlags
	network   networkFlags
}

func newWorkerCommand() *cobra.Command {
	var c workerCommand
	cmd := &cobra.Command{
		Use:   "worker --db postgres://…",
		Short: "Take part in the crawls of a PostgreSQL database",
		Long: `Take part in every crawl that runs in a PostgreSQL database, now or later.

The pace, limits and scope are each crawl's own. Credentials and the proxy are
never stored: a worker joins a crawl that has them only if it has the same.
On SIGTERM or Ctrl-C it commits the turns under way, and exits with status 0.`,
		Example: `  crawlvet worker --db postgres://crawlvet@db.internal/crawls
  CRAWLVET_USER=me:secret crawlvet worker --db postgres://db.internal/crawls --name staging
  crawlvet worker --db postgres://db.internal/crawls --metrics :9090 --log-format json`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	cmd.Flags().SortFlags = false
	c.store.register(cmd)
	cmd.Flags().Lookup("db").Usage = "the database's postgres:// `URL`"
	cmd.Flags().Lookup("name").Usage = "take part only in the crawl of this name"
	c.operation.register(cmd)
	c.network.registerSecrets(cmd)
	return cmd
}

func (c *workerCommand) run(cmd *cobra.Command, _ []string) error {
	if !postgres.IsURL(c.store.db) {
		return errors.New("a worker needs --db postgres://…, since a file has only one writer")
	}
	header, headerErr := c.network.header()
	proxy, proxyErr := c.network.proxyURL()
	if err := errors.Join(headerErr, proxyErr); err != nil {
		return err
	}
	config, stop, err := c.operation.start(cmd, nil)
	if err != nil {
		return err
	}
	defer stop()
	db, err := cluster.Open(cmd.Context(), c.store.db, c.operation.lease)
	if err != nil {
		return err
	}
	defer db.Close()
	config.Secrets = cluster.Secrets{Header: header, Proxy: proxy}
	onlyOne := cmd.Flags().Changed("name")
	return cluster.Work(cmd.Context(), db, config, func(name string) bool { return !onlyOne || name == c.store.name })
}
