package main

import (
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/app/google"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/output/rows"
	"github.com/crawlvet/crawlvet/internal/plain"
)

// searchConsoleFlags name a stored crawl, and its property in Search Console.
type searchConsoleFlags struct {
	where   app.Location
	account google.Account
	network networkFlags
}

func (f *searchConsoleFlags) register(cmd *cobra.Command) {
	registerOptions(cmd, &f.where)
	registerOptions(cmd, &f.account)
	f.network.register(cmd)
}

func (f *searchConsoleFlags) searchConsole(cmd *cobra.Command) (google.SearchConsole, error) {
	access, err := f.network.access()
	return google.SearchConsole{Account: f.account, App: useCases, Crawl: f.where, Access: access, Console: consoleOf(cmd)}, err
}

type inspectCommand struct {
	searchConsoleFlags
	options google.Inspection
	out     formatFlags
}

func newInspectCommand() *cobra.Command {
	c := inspectCommand{options: google.NewInspection()}
	cmd := &cobra.Command{
		Use:   "inspect --db PATH --search-console PROPERTY",
		Short: "Put Google's own verdict on the main pages beside the crawl's",
		Long: `Ask Search Console what Google's index holds of the pages that matter most, and show
where that differs from the crawl. Answers are remembered in the store, so a run that
the day's quota stops goes on from there the next time.

Exit status: 0 no difference; 1 Google differs on a page; 3 pages are left to ask.`,
		Example: `  crawlvet inspect --db example.com.db --search-console sc-domain:example.com --credentials key.json`,
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	c.register(cmd)
	registerOptions(cmd, &c.options)
	c.out.register(cmd)
	return cmd
}

func (c *inspectCommand) run(cmd *cobra.Command, _ []string) error {
	if c.account.Property == "" {
		return errors.New("say which property with --search-console, such as sc-domain:example.com")
	}
	console, err := c.searchConsole(cmd)
	if err != nil {
		return err
	}
	var result *google.Inspections
	// The output is opened first, so that a slip in -o or --format costs no quota.
	err = c.out.write(cmd, func(out io.Writer) (err error) {
		if result, err = console.Inspect(cmd.Context(), c.options); err != nil {
			return err
		}
		return writeTable(out, c.out.format(), inspectionColumns(), result.Pages)
	})
	if err != nil {
		return err
	}
	answered, differing := 0, 0
	for _, p := range result.Pages {
		if !p.Asked.IsZero() {
			answered++
		}
		if p.Difference != "" {
			differing++
		}
	}
	out := c.out.summaries(cmd)
	say(out, "Google differs on %s of %s; %s asked now. It tells of its last crawl, not of the live page.",
		plain.Number(differing), plain.Count(answered, "page"), plain.Number(result.Asked))
	if result.Left > 0 {
		say(out, "Left to ask: %s, because %v. The same command goes on from here.", plain.Count(result.Left, "page"), result.Stopped)
	}
	return outcome(result.Left > 0, differing > 0)
}

func inspectionColumns() []rows.Column[google.Inspected] {
	type row = google.Inspected
	// ofGoogle is null for a page that is left to ask.
	ofGoogle := func(name string, detail bool, value func(*row) string) rows.Column[row] {
		return rows.Column[row]{Name: name, Detail: detail, Value: func(r *row) rows.Cell {
			if r.Asked.IsZero() {
				return rows.Null()
			}
			return rows.String(value(r))
		}}
	}
	return []rows.Column[row]{
		textField("url", func(r *row) string { return r.Page.Address }),
		{Name: "traffic", Right: true, Value: func(r *row) rows.Cell {
			if !r.Page.HasTraffic {
				return rows.Null()
			}
			return rows.Number(r.Page.Traffic)
		}},
		{Name: "indexable", Value: func(r *row) rows.Cell {
			if r.Page.Indexable == audit.NotKnown {
				return rows.Null()
			}
			return rows.Bool(r.Page.Indexable == audit.Yes)
		}},
		ofGoogle("google_verdict", false, func(r *row) string { return r.Google.Verdict }),
		ofGoogle("difference", false, func(r *row) string { return r.Difference }),
		ofGoogle("coverage", true, func(r *row) string { return r.Google.CoverageState }),
		ofGoogle("robots_txt_state", true, func(r *row) string { return r.Google.RobotsTxtState }),
		ofGoogle("indexing_state", true, func(r *row) string { return r.Google.IndexingState }),
		ofGoogle("page_fetch_state", true, func(r *row) string { return r.Google.PageFetchState }),
		ofGoogle("google_canonical", true, func(r *row) string { return r.Google.GoogleCanonical }),
		ofGoogle("user_canonical", true, func(r *row) string { return r.Google.UserCanonical }),
		ofGoogle("last_crawl", true, func(r *row) string { return r.Google.LastCrawlTime }),
		momentField("asked", func(r *row) time.Time { return r.Asked.UTC() }),
	}
}
