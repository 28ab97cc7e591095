package main

import (
	"bufio"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/store"
)

func newWhyCommand() *cobra.Command {
	var flags viewFlags
	var all bool
	cmd := &cobra.Command{
		Use:   "why URL|PATH --db PATH",
		Short: "Tell everything that a crawl knows about one URL",
		Long: `Tell everything that a stored crawl knows about one URL: the verdict and line
for each agent, whether it can be indexed, the shortest click path, redirects,
directives, canonical, sitemaps, and the pages that link to it.`,
		Example: `  crawlvet why https://example.com/shop/boots --db example.com.db
  crawlvet why /shop/boots --db example.com.db --agent bingbot --robots draft.txt`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one URL or path: crawlvet why URL --db PATH")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return flags.with(cmd, func(view *audit.View, snapshot *store.Snapshot) error {
				story, err := app.Why(view, snapshot, args[0], all)
				if err != nil {
					return err
				}
				return writeStory(cmd.OutOrStdout(), story)
			})
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "list every agent and every link, not the first few")
	return cmd
}

func writeStory(out io.Writer, story *audit.Story) error {
	w := bufio.NewWriter(out)
	say(w, "%s", story.URL)
	for i, line := range story.Lines {
		if i > 0 && story.Lines[i-1].Label == line.Label {
			line.Label = ""
		}
		say(w, "  %-12s %s", line.Label, line.Text)
	}
	return w.Flush()
}
