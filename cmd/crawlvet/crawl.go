package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/store"
)

func newCrawlCommand() *cobra.Command {
	var flags crawlFlags
	cmd := &cobra.Command{
		Use:   "crawl URL...",
		Short: "Crawl a site as its robots.txt allows, and audit it",
		Long: `Crawl a site as its robots.txt allows, store what was seen, and audit it.

The crawler calls itself crawlvet and obeys that token. Run the same command
again to resume an interrupted crawl, or to crawl a finished one anew.`,
		Example: `  crawlvet crawl example.com
  crawlvet crawl example.com --exclude '/search' --drop-param 'utm_*' --max-pages 500
  crawlvet crawl -i urls.csv --no-follow --db list.db
  crawlvet crawl https://staging.example.com --user me:secret --robots draft.txt`,
		RunE: func(cmd *cobra.Command, args []string) error { return runCrawl(cmd, &flags, args) },
	}
	flags.register(cmd)
	return cmd
}

func runCrawl(cmd *cobra.Command, flags *crawlFlags, args []string) error {
	invalidRows, err := flags.complete(cmd, args)
	if err != nil {
		return err
	}
	base, network, err := flags.connect(cmd.Context())
	if err != nil {
		return err
	}
	defer base.CloseIdleConnections()
	started := time.Now()
	db, ending, err := flags.run(cmd, base, network)
	if _, ofStore := errors.AsType[*store.Error](err); ofStore && !errors.Is(err, store.ErrDamaged) {
		return incompleteError{fmt.Errorf("%w\nWhat was stored before is whole: mend the cause and run the same command again", err)}
	} else if err != nil {
		return err
	}
	defer db.Close()

	// An interrupted crawl is still summed up.
	snapshot, err := db.NewestSnapshot(context.WithoutCancel(cmd.Context()), flags.plan.Name)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	summary, err := newCrawlSummary(snapshot, ending, flags.store.arguments(db), time.Since(started))
	if err != nil {
		return err
	}
	var text strings.Builder
	summary.writeCounts(&text)
	gate, err := flags.audit.write(&text, snapshot, summary)
	if err != nil {
		return err
	}
	summary.writeAdvice(&text)
	if _, err := fmt.Fprint(cmd.OutOrStdout(), text.String()); err != nil {
		return err
	}
	return outcome(invalidRows > 0 || summary.incomplete() || gate.unchecked != nil, len(gate.failing) > 0 || summary.seedBlocked())
}
