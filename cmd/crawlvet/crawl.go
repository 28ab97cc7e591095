package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
)

type crawlCommand struct {
	spec      app.Spec
	secrets   app.Secrets
	operation operationFlags
}

func newCrawlCommand() *cobra.Command {
	c := crawlCommand{spec: app.NewSpec()}
	cmd := &cobra.Command{
		Use:   "crawl URL...",
		Short: "Crawl a site as its robots.txt allows, and audit it",
		Long: `Crawl a site as its robots.txt allows, store what was seen, and audit it.

The crawler calls itself crawlvet and obeys that token. Run the same command
again to resume an interrupted crawl, or to add a new run after a finished one.`,
		Example: `  crawlvet crawl example.com
  crawlvet crawl example.com --exclude '/search' --drop-param 'utm_*' --max-pages 500
  crawlvet crawl -i urls.csv --no-follow --db list.db
  crawlvet crawl https://staging.example.com --user me:secret --robots draft.txt`,
		RunE: c.run,
	}
	cmd.Flags().SortFlags = false
	registerOptions(cmd, &c.spec)
	cmd.Flags().Lookup("db").Usage += " (default ./HOST.db)"
	registerOptions(cmd, &c.secrets)
	c.operation.register(cmd)
	return cmd
}

func (c *crawlCommand) run(cmd *cobra.Command, args []string) (err error) {
	if len(args)+len(c.spec.Input) == 0 {
		return errors.New("give a URL to crawl, such as: crawlvet crawl example.com")
	}
	if c.spec.Seeds, c.spec.Input, err = splitArguments(args, c.spec.Input, c.spec.Base != ""); err != nil {
		return err
	}
	if err := c.spec.Validate(); err != nil {
		return err
	}
	if _, err := reportedAgent(cmd, c.spec.Agent); err != nil { // it hints at a likely slip
		return err
	}
	job, err := useCases.Prepare(cmd.Context(), c.spec, app.Inputs{Console: consoleOf(cmd), Secrets: c.secrets.WithEnvironment()})
	if err != nil {
		return err
	}
	return runJob(cmd, job, &c.operation)
}

// runJob crawls with live progress, prints the summary, and returns the exit status.
func runJob(cmd *cobra.Command, job *app.Job, operation *operationFlags) error {
	result, err := watchJob(cmd, job, operation)
	if _, mendable := errors.AsType[app.IncompleteError](err); mendable {
		return fmt.Errorf("%w\nWhat was stored before is whole: mend the cause and run the same command again", err)
	} else if err != nil {
		return err
	}
	var text strings.Builder
	summary := crawlSummary{result}
	summary.writeCounts(&text)
	if result.Audit != nil {
		writeAudit(&text, result.Audit)
	}
	summary.writeAdvice(&text)
	if _, err := fmt.Fprint(cmd.OutOrStdout(), text.String()); err != nil {
		return err
	}
	return outcome(result.Incomplete(), result.Failed())
}

func watchJob(cmd *cobra.Command, job *app.Job, operation *operationFlags) (*app.Result, error) {
	display := newCrawlDisplay(cmd.ErrOrStderr(), !operation.logs())
	defer display.close()
	log, observer, stop, err := operation.start(cmd, noticeHandler{notify: display.notify})
	if err != nil {
		return nil, err
	}
	defer stop()
	return job.Run(cmd.Context(), app.Hooks{Log: log, Observer: observer, Progress: display.updater(), Auditing: display.auditing})
}
