package main

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/output/ci"
	"github.com/crawlvet/crawlvet/internal/output/rows"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/verdict"
	"github.com/crawlvet/crawlvet/robots"
)

type diffCommand struct {
	agents  agentFlags
	list    listFlags
	store   storeFlags
	out     formatFlags
	network networkFlags
	maxLoss string
	effects bool

	before, after *app.RobotsFile
	lossLimit     float64
	given         map[robots.Agent]string // the names that the user gave

	// What the comparison found, for each kind of output.
	rowSets            []iter.Seq[diffRow] // agents times changes can be too many to hold
	impacts            []*audit.Impact
	summary            ci.Summary
	annotations        []ci.Annotation
	failed, incomplete bool
}

// diffRow is one URL that flips for one agent.
type diffRow struct {
	url, agent    string
	before, after *robots.Decision
	weight        rows.Cell
}

func newDiffCommand() *cobra.Command {
	var c diffCommand
	cmd := &cobra.Command{
		Use:   "diff OLD NEW [-i FILE | --db PATH]",
		Short: "Say which verdicts a change to robots.txt flips",
		Long: `Say which verdicts a change to robots.txt flips. Each side is a file or a URL.

With no list, the answer holds for every possible URL and agent: the files are
proved equivalent, or each distinct change is shown with an example URL. With a
list or a stored crawl, it shows which of those URLs flip, and what that costs.

Exit status: 0 no verdict changes, or the loss is within --max-loss; 1 otherwise;
3 a side was unreachable, a row was invalid, or the proof was not completed.`,
		Example: `  crawlvet diff old.txt robots.txt
  crawlvet diff example.com robots.txt --format markdown
  crawlvet diff example.com robots.txt -i search-console.zip --max-loss 1
  crawlvet diff old.txt robots.txt --db example.com.db`,
		RunE: c.run,
	}
	cmd.Flags().StringVar(&c.maxLoss, "max-loss", "", "fail only if more than this `PERCENT` of the traffic, or else of the URLs, is newly blocked")
	cmd.Flags().BoolVar(&c.effects, "effects", false, "with --db, print a row for each affected page: blocked, cut off, losing an asset and so on")
	c.agents.register(cmd, "every agent; with -i or --db, that of --bot, or Googlebot")
	c.list.register(cmd)
	c.store.register(cmd)
	c.out.register(cmd, string(ci.GitHub), string(ci.Markdown))
	c.network.register(cmd)
	return cmd
}

func (c *diffCommand) hasURLs() bool { return len(c.list.inputs) > 0 || c.store.db != "" }

func (c *diffCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.checkUsage(args); err != nil {
		return err
	}
	var byDefault []string
	if c.hasURLs() {
		byDefault = []string{c.list.defaultAgent()}
	}
	agents, err := c.agents.resolve(cmd, byDefault...)
	if err != nil {
		return err
	}
	c.given = map[robots.Agent]string{}
	for i, a := range agents {
		c.given[a] = c.agents.names[i]
	}
	if err := c.loadSides(cmd, args); err != nil {
		return err
	}
	switch {
	case c.store.db != "":
		err = c.compareStored(cmd, agents)
	case c.hasURLs():
		err = c.compareListed(cmd, agents)
	default:
		err = c.compareExactly(agents)
	}
	if err == nil {
		err = c.print(cmd)
	}
	if err != nil {
		return err
	}
	return outcome(c.incomplete, c.failed)
}

func (c *diffCommand) checkUsage(args []string) (err error) {
	fromStdin := 0
	for _, name := range append(args, c.list.inputs...) {
		if name == "-" {
			fromStdin++
		}
	}
	switch {
	case len(args) != 2:
		return errors.New("give two robots.txt files or URLs: crawlvet diff OLD NEW")
	case fromStdin > 1:
		return errors.New("standard input can be only one of the two files and the lists")
	case len(c.list.inputs) > 0 && c.store.db != "":
		return errors.New("give the URLs with -i or with --db, not both")
	case c.effects && (c.store.db == "" || c.out.format() == ci.GitHub || c.out.format() == ci.Markdown):
		return errors.New("--effects needs --db, and a format with rows: text, jsonl, csv or xlsx")
	case c.maxLoss == "":
		return nil
	case !c.hasURLs():
		return errors.New("--max-loss needs URLs to measure: add -i FILE or --db PATH")
	}
	c.lossLimit, err = strconv.ParseFloat(strings.TrimSuffix(c.maxLoss, "%"), 64)
	if inRange := c.lossLimit >= 0 && c.lossLimit <= 100; err != nil || !inRange {
		return fmt.Errorf("--max-loss %q: give a percentage from 0 to 100, such as 0.5", c.maxLoss)
	}
	return nil
}

// loadSides reports bad input on either side ahead of an unreachable one.
func (c *diffCommand) loadSides(cmd *cobra.Command, args []string) (err error) {
	c.before, err = loadForVerdicts(cmd, args[0], &c.network)
	if exitStatusOf(err) == exitUsage {
		return err
	}
	after, afterErr := loadForVerdicts(cmd, args[1], &c.network)
	if c.after = after; afterErr != nil {
		return afterErr
	}
	return err
}

func (c *diffCommand) nameOf(a robots.Agent) string {
	if name, ok := c.given[a]; ok {
		return name
	}
	return a.Token
}

// annotate marks the line of the new file that decides after a change.
func (c *diffCommand) annotate(line int, blocks bool, message string) {
	severity := robots.Info
	if blocks {
		severity = robots.Warning
	}
	c.annotations = append(c.annotations, ci.Annotation{File: c.after.Name, Line: line, Severity: severity, Title: "robots.txt change", Message: message})
}

func (c *diffCommand) print(cmd *cobra.Command) (err error) {
	switch format := c.out.format(); {
	case c.effects:
		err = c.writeEffects(cmd)
	case format == rows.Text:
		return c.out.write(cmd, c.summary.WriteText)
	case format == ci.Markdown:
		title := fmt.Sprintf("robots.txt: from %s to %s", c.before.Name, c.after.Name)
		return c.out.write(cmd, func(out io.Writer) error { return c.summary.WriteMarkdown(out, title) })
	case format == ci.GitHub:
		err = c.out.write(cmd, func(out io.Writer) error { return ci.WriteGitHub(out, c.annotations) })
	default:
		err = writeRows(cmd, &c.out, diffColumns(), c.writeFlips)
	}
	if err != nil {
		return err
	}
	for _, line := range append(c.summary.Headlines, c.summary.Notes...) {
		fmt.Fprintln(c.out.summaries(cmd), plain.Text(line))
	}
	return nil
}

func (c *diffCommand) writeFlips(w *rows.Writer[diffRow]) error {
	for _, set := range c.rowSets {
		for row := range set {
			if err := w.Write(&row); err != nil {
				return err
			}
		}
	}
	return nil
}

func diffColumns() []rows.Column[diffRow] {
	return []rows.Column[diffRow]{
		{Name: "url", Value: func(r *diffRow) rows.Cell { return rows.String(r.url) }},
		{Name: "agent", Value: func(r *diffRow) rows.Cell { return rows.String(r.agent) }},
		{Name: "before", Value: func(r *diffRow) rows.Cell { return rows.String(verdict.Of(*r.before)) }},
		{Name: "after", Value: func(r *diffRow) rows.Cell { return rows.String(verdict.Of(*r.after)) }},
		{Name: "old_line", Value: func(r *diffRow) rows.Cell { return rows.Number(r.before.Line) }},
		{Name: "new_line", Value: func(r *diffRow) rows.Cell { return rows.Number(r.after.Line) }},
		{Name: "weight", Value: func(r *diffRow) rows.Cell { return r.weight }},
		{Name: "old_rule", Value: func(r *diffRow) rows.Cell { return rows.String(r.before.Rule) }},
		{Name: "new_rule", Value: func(r *diffRow) rows.Cell { return rows.String(r.after.Rule) }},
	}
}
