package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/output/rows"
	"github.com/crawlvet/crawlvet/internal/output/tables"
	"github.com/crawlvet/crawlvet/internal/store"
)

type exportFlags struct {
	view            viewFlags
	out             formatFlags
	gate            app.Gate
	timing, eachURL bool
}

func newExportCommand() *cobra.Command {
	var flags exportFlags
	cmd := &cobra.Command{
		Use:   "export pages|links|resources|findings|sitemap --db PATH",
		Short: "Write a stored crawl as a table, JSON Lines, CSV, xlsx or a sitemap",
		Long: `Write a stored crawl as data, without fetching any page.

  pages     every URL in scope, fetched or not, and those elsewhere that were fetched or judged
  links     every link, redirect and sitemap entry, with its target's status
  resources every request of the pages that --render ran, with its verdict
  findings  what is wrong, with evidence and a fix
  sitemap   the indexable pages as an XML sitemap; past 50,000, several with an index

The text table of pages shows the main columns; the other formats have them all.`,
		Example: `  crawlvet export findings --db example.com.db
  crawlvet export pages --db example.com.db -o pages.xlsx
  crawlvet export pages --db example.com.db --agent GPTBot --robots draft.txt --format jsonl`,
		ValidArgs: []string{"pages", "links", "resources", "findings", "sitemap"},
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("say what to export: pages, links, resources, findings or sitemap")
			}
			if cobra.OnlyValidArgs(cmd, args) != nil {
				return fmt.Errorf("cannot export %q: choose pages, links, resources, findings or sitemap", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] != "findings" && cmd.Flags().Changed("config") {
				flags.gate.Ignore = nil // what a project ignores has no bearing on the other tables
			}
			if err := flags.check(args[0]); err != nil {
				return err
			}
			return flags.view.with(cmd, func(view *audit.View, snapshot *store.Snapshot) error {
				switch args[0] {
				case "pages":
					return writeEach(cmd, &flags.out, tables.Pages(view, flags.timing), view.All)
				case "sitemap":
					return flags.sitemap(cmd, view)
				case "resources":
					if view.Settings.Render == nil {
						return errors.New("this crawl ran no scripts, so its pages made no requests; crawl with --render")
					}
					return writeEach(cmd, &flags.out, tables.Resources(), view.EachFile)
				case "links":
					return writeRows(cmd, &flags.out, tables.Links(), func(w *rows.Writer[audit.LinkRow]) error {
						return view.EachLink(snapshot, w.Write)
					})
				}
				return flags.findings(cmd, view)
			})
		},
	}
	flags.view.register(cmd)
	flags.out.register(cmd)
	registerOptions(cmd, &flags.gate)
	cmd.Flags().BoolVar(&flags.timing, "timing", false, "pages: add response_ms, which differs from one crawl to the next")
	cmd.Flags().BoolVar(&flags.eachURL, "each-url", false, "findings: write a row for every affected URL, not one for each cause")
	return cmd
}

func (f *exportFlags) check(table string) error {
	switch {
	case table != "findings" && (f.gate.Used() || f.eachURL):
		return errors.New("--fail-on, --ignore, --baseline and --each-url are for 'export findings'")
	case table == "sitemap" && (f.out.name != "" && f.out.name != "xml" || namesOtherFormat(f.out.path, "xml") || extensionOf(f.out.path) == "gz"):
		return errors.New("a sitemap is plain XML: leave out --format, and name a .xml file")
	case table != "pages" && f.timing:
		return errors.New("--timing is for 'export pages'")
	}
	return f.gate.Validate()
}

func (f *exportFlags) findings(cmd *cobra.Command, view *audit.View) error {
	judge, err := useCases.NewJudge(cmd.Context(), consoleOf(cmd), f.gate, f.view.source(), view.Agent)
	if err != nil {
		return err
	}
	findings, notices := judge.Counted(view, checks.Findings(view))
	printNotices(cmd, notices)
	each := checks.Each(findings, f.eachURL)
	if f.out.format() == rows.Text {
		err = f.out.write(cmd, func(w io.Writer) error { return writeFindingsText(w, each) })
	} else {
		err = writeEach(cmd, &f.out, tables.Findings(), each)
	}
	if err != nil {
		return err
	}
	result := judge.Test(view, findings)
	writeGateResult(cmd.ErrOrStderr(), result, 0)
	// A crawl that is not finished can fail a test, but cannot pass one.
	return outcome(len(f.gate.FailOn) > 0 && !view.Status.Finished() || result.Unchecked != nil, len(result.Failing) > 0)
}

// writeFindingsText gives a paragraph to each finding, whose sentences no table can hold.
func writeFindingsText(out io.Writer, findings iter.Seq[*checks.Finding]) error {
	w, none := bufio.NewWriter(out), true
	for f := range findings {
		writeFinding(w, "", f)
		none = false
	}
	if none {
		say(w, "No findings.")
	}
	return w.Flush()
}

func writeEach[T any](cmd *cobra.Command, out *formatFlags, columns []rows.Column[T], all iter.Seq[*T]) error {
	return writeRows(cmd, out, columns, func(w *rows.Writer[T]) error { return writeSeq(w, all) })
}

func writeSeq[T any](w *rows.Writer[T], all iter.Seq[*T]) error {
	for row := range all {
		if err := w.Write(row); err != nil {
			return err
		}
	}
	return nil
}
