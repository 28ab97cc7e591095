package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/output/rows"
	"github.com/crawlvet/crawlvet/internal/read/page"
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
	tables := []string{"pages", "links", "findings"}
	cmd := &cobra.Command{
		Use:   "export pages|links|findings --db PATH",
		Short: "Write a stored crawl as a table, JSON Lines, CSV or xlsx",
		Long: `Write a stored crawl as data, without fetching any page.

  pages     every URL in scope, fetched or not, and those elsewhere that were fetched or judged
  links     every link, redirect and sitemap entry, with its target's status
  findings  what is wrong, with evidence and a fix

The text table of pages shows the main columns; the other formats have them all.`,
		Example: `  crawlvet export findings --db example.com.db
  crawlvet export pages --db example.com.db -o pages.xlsx
  crawlvet export pages --db example.com.db --agent GPTBot --robots draft.txt --format jsonl`,
		ValidArgs: tables,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("say what to export: pages, links or findings")
			}
			if cobra.OnlyValidArgs(cmd, args) != nil {
				return fmt.Errorf("cannot export %q: choose pages, links or findings", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.check(args[0]); err != nil {
				return err
			}
			return flags.view.with(cmd, func(view *audit.View, snapshot *store.Snapshot) error {
				switch args[0] {
				case "pages":
					return flags.pages(cmd, view)
				case "links":
					return writeRows(cmd, &flags.out, linkColumns(), func(w *rows.Writer[audit.LinkRow]) error {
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
	case table != "pages" && f.timing:
		return errors.New("--timing is for 'export pages'")
	}
	return f.gate.Validate()
}

func (f *exportFlags) pages(cmd *cobra.Command, view *audit.View) error {
	columns := pageColumns(view)
	if f.timing {
		columns = append(columns, responseColumn("response_ms", false, rows.Null(), func(r *audit.Page) rows.Cell {
			return rows.Number(float64(r.Response.Elapsed.Microseconds()) / 1000)
		}))
	}
	return writeEach(cmd, &f.out, columns, view.All)
}

func pageColumns(view *audit.View) []rows.Column[audit.Page] {
	text := func(name string, value func(*audit.Page) string) rows.Column[audit.Page] {
		return responseColumn(name, true, rows.String(""), func(r *audit.Page) rows.Cell { return rows.String(value(r)) })
	}
	return []rows.Column[audit.Page]{
		{Name: "url", Value: func(p *audit.Page) rows.Cell { return rows.String(p.Address) }},
		{Name: "state", Value: func(p *audit.Page) rows.Cell { return rows.String(p.State.String()) }},
		{Name: "status", Value: func(p *audit.Page) rows.Cell { return numberIf(p.Status() != 0, p.Status()) }},
		{Name: "depth", Value: func(p *audit.Page) rows.Cell { return numberIf(p.Depth != audit.Unreached, p.Depth) }},
		{Name: "verdict", Value: func(p *audit.Page) rows.Cell { return rows.String(p.Verdict) }},
		{Name: "line", Detail: true, Value: func(p *audit.Page) rows.Cell { return rows.Number(p.Line) }},
		{Name: "rule", Detail: true, Value: func(p *audit.Page) rows.Cell { return rows.String(p.Rule) }},
		{Name: "indexable", Value: func(p *audit.Page) rows.Cell { return answerCell(p.Indexable) }},
		{Name: "reason", Value: func(p *audit.Page) rows.Cell { return rows.String(view.Reason(p)) }},
		{Name: "canonical", Detail: true, Value: func(p *audit.Page) rows.Cell { return addressCell(p.Canonical) }},
		{Name: "in_sitemap", Detail: true, Value: func(p *audit.Page) rows.Cell { return rows.Bool(p.Sitemap != nil) }},
		{Name: "redirect_to", Detail: true, Value: func(p *audit.Page) rows.Cell { return addressCell(p.RedirectTo) }},
		text("content_type", func(r *audit.Page) string { return r.Response.ContentType }),
		text("title", func(r *audit.Page) string { return page.Title.Of(r.Facts()) }),
		{Name: "directives", Detail: true, Value: func(p *audit.Page) rows.Cell { return rows.String(strings.Join(p.Directives.Directives, ", ")) }},
		{Name: "found_on", Detail: true, Value: func(p *audit.Page) rows.Cell { return addressCell(p.FoundOn) }},
		{Name: "inlinks", Detail: true, Value: func(p *audit.Page) rows.Cell { return rows.Number(p.Inlinks) }},
		text("description", func(r *audit.Page) string { return page.Description.Of(r.Facts()) }),
		text("h1", func(r *audit.Page) string { return page.H1.Of(r.Facts()) }),
		text("language", func(r *audit.Page) string { return page.Language.Of(r.Facts()) }),
		responseColumn("size", true, rows.Null(), func(r *audit.Page) rows.Cell { return numberIf(r.Response.Size >= 0, int(r.Response.Size)) }),
		text("hash", func(r *audit.Page) string { return r.Response.ContentHash() }),
		{Name: "in_scope", Detail: true, Value: func(p *audit.Page) rows.Cell { return rows.Bool(p.Origin.InScope) }},
	}
}

// responseColumn shows absent for a URL that gave no answer.
func responseColumn(name string, detail bool, absent rows.Cell, value func(*audit.Page) rows.Cell) rows.Column[audit.Page] {
	return rows.Column[audit.Page]{Name: name, Detail: detail, Value: func(p *audit.Page) rows.Cell {
		if p.Response == nil {
			return absent
		}
		return value(p)
	}}
}

func numberIf(known bool, n int) rows.Cell {
	if !known {
		return rows.Null()
	}
	return rows.Number(n)
}

func answerCell(answer audit.Answer) rows.Cell {
	if answer == audit.NotKnown {
		return rows.Null()
	}
	return rows.Bool(answer == audit.Yes)
}

func addressCell(p *audit.Page) rows.Cell {
	if p == nil {
		return rows.String("")
	}
	return rows.String(p.Address)
}

func linkColumns() []rows.Column[audit.LinkRow] {
	type link = audit.LinkRow
	return []rows.Column[link]{
		{Name: "from", Value: func(l *link) rows.Cell { return rows.String(l.From.Address) }},
		{Name: "to", Value: func(l *link) rows.Cell { return rows.String(l.To.Address) }},
		{Name: "kind", Value: func(l *link) rows.Cell { return rows.String(l.Kind.String()) }},
		{Name: "text", Value: func(l *link) rows.Cell { return rows.String(l.Text) }},
		{Name: "rel", Value: func(l *link) rows.Cell { return rows.String(l.Rel) }},
		{Name: "status", Value: func(l *link) rows.Cell { return numberIf(l.To.Status() != 0, l.To.Status()) }},
	}
}

func (f *exportFlags) findings(cmd *cobra.Command, view *audit.View) error {
	judge, err := useCases.NewJudge(cmd.Context(), consoleOf(cmd), f.gate, f.view.source(), view.Agent)
	if err != nil {
		return err
	}
	findings, notices := judge.Counted(view, checks.Findings(view))
	printNotices(cmd, notices)
	each := func(yield func(*checks.Finding) bool) {
		for i := range findings {
			if !f.eachURL && !yield(&findings[i]) {
				return
			}
			if f.eachURL {
				for part := range findings[i].Split {
					if !yield(part) {
						return
					}
				}
			}
		}
	}
	if f.out.format() == rows.Text {
		err = f.out.write(cmd, func(w io.Writer) error { return writeFindingsText(w, each) })
	} else {
		err = writeEach(cmd, &f.out, findingColumns(), each)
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

func findingColumns() []rows.Column[checks.Finding] {
	type finding = checks.Finding
	return []rows.Column[finding]{
		{Name: "code", Value: func(f *finding) rows.Cell { return rows.String(f.Code) }},
		{Name: "severity", Value: func(f *finding) rows.Cell { return rows.String(f.Severity.String()) }},
		{Name: "url", Value: func(f *finding) rows.Cell { return rows.String(f.URL) }},
		{Name: "evidence", Value: func(f *finding) rows.Cell { return rows.String(f.Evidence) }},
		{Name: "fix", Value: func(f *finding) rows.Cell { return rows.String(f.Fix) }},
		{Name: "count", Value: func(f *finding) rows.Cell { return rows.Number(max(1, len(f.Affected))) }},
	}
}

func writeEach[T any](cmd *cobra.Command, out *formatFlags, columns []rows.Column[T], all iter.Seq[*T]) error {
	return writeRows(cmd, out, columns, func(w *rows.Writer[T]) error {
		for row := range all {
			if err := w.Write(row); err != nil {
				return err
			}
		}
		return nil
	})
}
