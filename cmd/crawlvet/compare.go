package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/output/rows"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
)

type compareFlags struct {
	agent string
	names [2]string
	hosts []string
	out   formatFlags
}

func newCompareCommand() *cobra.Command {
	var flags compareFlags
	cmd := &cobra.Command{
		Use:   "compare OLD.db NEW.db",
		Short: "List what changed between two crawls",
		Long: `List what changed between two crawls: URLs that came or went (the field
"present"), robots.txt, and each URL's verdict, status, indexability, canonical,
directives, title and more. What either crawl does not know is no change.

Exit status 1 means that a verdict changed.`,
		Example: `  crawlvet compare last-week.db example.com.db
  crawlvet compare example.com.db staging.db --map staging.example.com=example.com -o changes.xlsx`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("give two crawls: crawlvet compare OLD.db NEW.db")
			}
			return nil
		},
		RunE: flags.run,
	}
	registerReportedAgent(cmd, &flags.agent)
	cmd.Flags().StringArrayVar(&flags.hosts, "map", nil, "read one host or origin as another, in both crawls: `FROM=TO`; repeats")
	cmd.Flags().StringVar(&flags.names[0], "old-name", "", "which crawl of OLD, where it holds several")
	cmd.Flags().StringVar(&flags.names[1], "new-name", "", "which crawl of NEW, where it holds several")
	flags.out.register(cmd)
	return cmd
}

func (f *compareFlags) run(cmd *cobra.Command, args []string) error {
	hosts, err := audit.ParseHostMap(f.hosts)
	if err != nil {
		return fmt.Errorf("--map %w", err)
	}
	agent, err := reportedAgent(cmd, f.agent)
	if err != nil {
		return err
	}
	var views [2]*audit.View
	for i, which := range [...]string{"the old crawl", "the new crawl"} {
		stored := storeFlags{db: args[i], name: f.names[i]}
		err := stored.read(cmd.Context(), func(snapshot *store.Snapshot) error {
			crawl, err := audit.Load(snapshot)
			if err == nil {
				views[i] = crawl.View(agent, nil)
				printNotices(cmd, app.About(which, views[i].Notices()))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	before, after := views[0], views[1]
	if hosts, err = hosts.Fit(before.Crawl, after.Crawl); err != nil {
		return fmt.Errorf("--map: %w", err)
	}
	if unused := hosts.Unused(before.Crawl, after.Crawl); len(unused) > 0 {
		return fmt.Errorf("--map: neither crawl met %s; they are of %s and %s", strings.Join(unused, " or "), before.Home().Name, after.Home().Name)
	}

	changes := audit.Compare(before, after, hosts)
	columns := []rows.Column[audit.Change]{
		{Name: "url", Value: func(c *audit.Change) rows.Cell { return rows.String(c.URL) }},
		{Name: "field", Value: func(c *audit.Change) rows.Cell { return rows.String(c.Field) }},
		{Name: "before", Value: func(c *audit.Change) rows.Cell { return changeCell(c.Field, c.Before) }},
		{Name: "after", Value: func(c *audit.Change) rows.Cell { return changeCell(c.Field, c.After) }},
	}
	if err := writeAll(cmd, &f.out, columns, changes); err != nil {
		return err
	}
	writeChangeCounts(f.out.summaries(cmd), changes)
	// Last, since it would scroll away above the rows that it explains.
	if old, now := hosts.Origin(before.Home().Name), hosts.Origin(after.Home().Name); old != now {
		printNotices(cmd, []string{fmt.Sprintf("the crawls are of %s and %s; to compare them page by page, add --map %s=%[1]s", old, now, after.Home().Name)})
	}
	return outcome(false, slices.ContainsFunc(changes, func(c audit.Change) bool { return c.Field == "verdict" }))
}

// changeCell gives a value the type that its field has in the pages' export.
func changeCell(field, text string) rows.Cell {
	switch field {
	case "status", "depth":
		n, err := strconv.Atoi(text)
		return numberIf(err == nil, n)
	case audit.FieldPresent, "indexable", "in_sitemap":
		if text == "" {
			return rows.Null()
		}
		return rows.Bool(text == "true")
	}
	return rows.String(text)
}

func writeChangeCounts(w io.Writer, changes []audit.Change) {
	if len(changes) == 0 {
		say(w, "No change.")
		return
	}
	var labels []string
	counts, urls := map[string]int{}, 0
	for i, c := range changes {
		label := c.Field
		if c.Field == audit.FieldPresent {
			label = map[string]string{"true": "new", "false": "gone"}[c.After]
		}
		if counts[label]++; counts[label] == 1 {
			labels = append(labels, label)
		}
		if i == 0 || changes[i-1].URL != c.URL {
			urls++
		}
	}
	slices.SortStableFunc(labels, func(a, b string) int { return counts[b] - counts[a] })
	for i, label := range labels {
		labels[i] = label + " " + plain.Number(counts[label])
	}
	say(w, "%s changed: %s.", plain.Count(urls, "URL"), strings.Join(labels, ", "))
}
