package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/output/rows"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
)

// shownUnmet is how many URLs the text table of traffic has.
const shownUnmet = 20

type trafficCommand struct {
	searchConsoleFlags
	days  int
	lists app.Lists
	out   formatFlags
}

func newTrafficCommand() *cobra.Command {
	var c trafficCommand
	cmd := &cobra.Command{
		Use:   "traffic [FILE...] --db PATH",
		Short: "Store clicks or views beside a crawl, to weigh its findings",
		Long: `Store the traffic of an export beside a crawl, in place of any that it had. Findings,
diff, compare and the report then weigh by it. Depth and orphans do not change.
--search-console takes the clicks from Google's API, in place of a FILE.

The rows are the URLs that have traffic but that the crawl never met. With no
FILE, they come from the traffic that is stored.

Exit status: 0 done; 3 a row was invalid, or Google's quota is used up.`,
		Example: `  crawlvet traffic search-console.zip --db example.com.db
  crawlvet traffic analytics.csv --weight Sessions --db example.com.db
  crawlvet traffic --search-console sc-domain:example.com --credentials key.json --db example.com.db
  crawlvet traffic --db example.com.db -o unmet.csv`,
		RunE: c.run,
	}
	c.register(cmd)
	cmd.Flags().IntVar(&c.days, "days", 28, "with --search-console, take the clicks of the latest `N` days")
	registerOptions(cmd, &c.lists)
	c.out.register(cmd)
	return cmd
}

func (c *trafficCommand) run(cmd *cobra.Command, args []string) error {
	var crawl *audit.Crawl
	var invalid int
	// The output is opened first, so that a slip in -o or --format replaces no traffic.
	err := c.out.write(cmd, func(out io.Writer) (err error) {
		if invalid, err = c.store(cmd, args); err != nil {
			return err
		}
		err = useCases.Read(cmd.Context(), app.Source{Location: c.where}, func(snapshot *store.Snapshot) (err error) {
			crawl, err = audit.Load(snapshot)
			return err
		})
		if err != nil {
			return err
		}
		if crawl.Traffic == nil {
			return errors.New("no traffic is stored beside this crawl: give an export, as in crawlvet traffic FILE --db PATH")
		}
		return c.writeUnmet(out, crawl.Traffic.Unmet)
	})
	if err != nil {
		return err
	}
	c.printSummary(c.out.summaries(cmd), crawl.Traffic)
	printNotices(cmd, crawl.Notices())
	return outcome(invalid > 0, false)
}

// store imports what the command line names, if anything.
func (c *trafficCommand) store(cmd *cobra.Command, files []string) (invalidRows int, err error) {
	c.lists.Input = append(c.lists.Input, files...)
	switch hasFiles := len(c.lists.Input) > 0; {
	case hasFiles && c.account.Property != "":
		return 0, errors.New("give files or --search-console, not both")
	case c.account.Property != "":
		console, err := c.searchConsole(cmd)
		if err != nil {
			return 0, err
		}
		return 0, console.ImportTraffic(cmd.Context(), c.days)
	case cmd.Flags().Changed("days"):
		return 0, errors.New("--days is for --search-console")
	case !hasFiles:
		return 0, nil
	}
	stats, err := useCases.ImportTraffic(cmd.Context(), consoleOf(cmd), c.where, c.lists)
	if err == nil {
		say(cmd.ErrOrStderr(), "%s.", stats)
	}
	return stats.Invalid, err
}

func (c *trafficCommand) writeUnmet(out io.Writer, unmet []audit.UnmetURL) error {
	if c.out.format() == rows.Text && !c.out.toFile() {
		if unmet = unmet[:min(len(unmet), shownUnmet)]; len(unmet) == 0 {
			return nil
		}
	}
	return writeTable(out, c.out.format(), []rows.Column[audit.UnmetURL]{
		textField("url", func(u *audit.UnmetURL) string { return u.Address }),
		{Name: "traffic", Right: true, Value: func(u *audit.UnmetURL) rows.Cell { return rows.Number(u.Amount) }},
	}, unmet)
}

func (c *trafficCommand) printSummary(out io.Writer, t *audit.Traffic) {
	crawl := storeArguments(plain.WithoutCredentials(c.where.DB), c.where.Name)
	if len(t.Unmet) > 0 {
		say(out, "")
		say(out, "The crawl never met %s with %s. To list and fetch them all:", plain.Count(len(t.Unmet), "URL"), t.Describe(t.UnmetTotal()))
		say(out, "  crawlvet traffic %s --format csv | crawlvet crawl -i - --no-follow --db unmet.db", crawl)
	}
	say(out, "Stored: %s, from %s. To see what is at risk:", t.Amount(t.Total), t.Source)
	say(out, "  crawlvet export findings %s", crawl)
}
