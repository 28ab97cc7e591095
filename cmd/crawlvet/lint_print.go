package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/output/ci"
	"github.com/crawlvet/crawlvet/internal/output/rows"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/robots"
)

// lintRow is a finding and its file.
type lintRow struct {
	file string
	robots.Finding
}

// advice is the finding in full, for formats with one text.
func (r *lintRow) advice() string {
	return strings.TrimSpace(r.Message + "\nFix: " + r.Fix + "\n" + repeats(r.MoreLines))
}

func (c *lintCommand) rows() (all []lintRow) {
	for _, file := range c.files {
		for _, f := range file.findings {
			all = append(all, lintRow{file.Name, f})
		}
	}
	return all
}

func (c *lintCommand) print(cmd *cobra.Command) (err error) {
	switch c.out.format() {
	case rows.Text:
		return c.out.write(cmd, c.writeText)
	case ci.Markdown:
		return c.out.write(cmd, func(out io.Writer) error { return c.summary().WriteMarkdown(out, "robots.txt lint") })
	case ci.GitHub:
		err = c.out.write(cmd, func(out io.Writer) error { return ci.WriteGitHub(out, c.annotations()) })
	case ci.SARIF:
		err = c.out.write(cmd, func(out io.Writer) error { return ci.WriteSARIF(out, c.annotations()) })
	case ci.JUnit:
		err = c.out.write(cmd, func(out io.Writer) error { return ci.WriteJUnit(out, "crawlvet lint", c.cases()) })
	default:
		err = writeAll(cmd, &c.out, lintColumns(), c.rows())
	}
	for _, file := range c.files {
		fmt.Fprintln(c.out.summaries(cmd), plain.Text(file.totals()))
	}
	return err
}

func lintColumns() []rows.Column[lintRow] {
	return []rows.Column[lintRow]{
		{Name: "code", Value: func(r *lintRow) rows.Cell { return rows.String(r.Code) }},
		{Name: "severity", Value: func(r *lintRow) rows.Cell { return rows.String(r.Severity.String()) }},
		{Name: "line", Value: func(r *lintRow) rows.Cell { return rows.Number(r.Line) }},
		{Name: "message", Value: func(r *lintRow) rows.Cell { return rows.String(r.Message) }},
		{Name: "fix", Value: func(r *lintRow) rows.Cell { return rows.String(r.Fix) }},
		{Name: "example", Value: func(r *lintRow) rows.Cell { return rows.String(r.Example) }},
		{Name: "fixable", Value: func(r *lintRow) rows.Cell { return rows.Bool(r.Fixable) }},
		{Name: "more_lines", Value: func(r *lintRow) rows.Cell { return rows.String(joinNumbers(r.MoreLines, " ")) }},
		{Name: "file", Value: func(r *lintRow) rows.Cell { return rows.String(r.file) }},
	}
}

// writeText looks like a compiler's output, so that editors can jump to each line.
func (c *lintCommand) writeText(out io.Writer) error {
	colours := [...]string{robots.Info: "\x1b[36m", robots.Warning: "\x1b[1;33m", robots.Error: "\x1b[1;31m"}
	coloured := isTerminal(out) && os.Getenv("NO_COLOR") == ""
	w := bufio.NewWriter(out)
	for _, file := range c.files {
		for _, f := range file.findings {
			severity := f.Severity.String()
			if coloured {
				severity = colours[f.Severity] + severity + "\x1b[0m"
			}
			fmt.Fprintf(w, "%s:%d: %s: %s [%s]\n", plain.Text(file.Name), f.Line, severity, plain.Text(f.Message), f.Code)
			if f.Source != "" {
				fmt.Fprintf(w, "%6d | %.160s\n", f.Line, plain.Text(strings.ReplaceAll(f.Source, "\t", " ")))
			}
			fmt.Fprintf(w, "   fix: %s\n", plain.Text(f.Fix))
			if f.MoreLines != nil {
				fmt.Fprintf(w, "   %s\n", repeats(f.MoreLines))
			}
			fmt.Fprintln(w)
		}
		writeExtensions(w, file.File)
		fmt.Fprintln(w, plain.Text(file.totals()))
	}
	return w.Flush()
}

// writeExtensions shows that the lines which few crawlers know were understood.
func writeExtensions(w io.Writer, file *robots.File) {
	const most = 20
	count := 0
	for _, e := range file.Extensions() {
		if e.Name == "Sitemap" || e.Name == "Crawl-delay" {
			continue
		}
		if count++; count == 1 {
			fmt.Fprintln(w, "Lines that some readers use, and that change no verdict:")
		}
		if count <= most {
			fmt.Fprintf(w, "%6d | %s: %.160s\n", e.Line, e.Name, plain.Text(e.Value))
		}
	}
	if count > most {
		fmt.Fprintf(w, "   And %s more.\n", plain.Number(count-most))
	}
	if count > 0 {
		fmt.Fprintln(w)
	}
}

func repeats(lines []int) string {
	const most = 12
	switch {
	case len(lines) > most:
		return fmt.Sprintf("The same on %s more lines: %s, …", plain.Number(len(lines)), joinNumbers(lines[:most], ", "))
	case len(lines) > 1:
		return "The same on lines " + joinNumbers(lines, ", ") + "."
	case len(lines) == 1:
		return "The same on line " + strconv.Itoa(lines[0]) + "."
	}
	return ""
}

func joinNumbers(numbers []int, separator string) string {
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = strconv.Itoa(n)
	}
	return strings.Join(words, separator)
}

func (f *lintedFile) totals() string {
	if f.Fetch != nil && !f.Fetch.Copy.Found() {
		return f.Name + ": " + f.Fetch.Describe() + "."
	}
	if len(f.findings) == 0 {
		return f.Name + ": no findings."
	}
	var counts [robots.Error + 1]int
	fixable := false
	for _, finding := range f.findings {
		counts[finding.Severity] += 1 + len(finding.MoreLines)
		fixable = fixable || finding.Fixable
	}
	text := fmt.Sprintf("%s: %s, %s, %s info.", f.Name, plain.Count(counts[robots.Error], "error"), plain.Count(counts[robots.Warning], "warning"), plain.Number(counts[robots.Info]))
	if fixable && f.Fetch == nil {
		text += " --fix mends those that change no verdict."
	}
	return text
}

func (c *lintCommand) annotations() (all []ci.Annotation) {
	for _, r := range c.rows() {
		all = append(all, ci.Annotation{File: r.file, Line: r.Line, Severity: r.Severity, Title: string(r.Code), Message: r.advice()})
	}
	return all
}

func (c *lintCommand) cases() (all []ci.Case) {
	for _, r := range c.rows() {
		test := ci.Case{Name: fmt.Sprintf("line %d: %s", r.Line, r.Code), File: r.file, Output: r.advice()}
		if c.fails(r.Finding) {
			test.Failure, test.Output = &ci.Problem{Message: r.Message, Detail: r.advice()}, ""
		}
		all = append(all, test)
	}
	if all == nil {
		// Some CI systems take a report with no test for a failure.
		return []ci.Case{{Name: "no findings", File: c.files[0].Name}}
	}
	return all
}

func (c *lintCommand) summary() *ci.Summary {
	var s ci.Summary
	for _, file := range c.files {
		s.Headlines = append(s.Headlines, file.totals())
		table := ci.Table{Heading: file.Name, Columns: []ci.Column{{Name: "Line", Right: true}, {Name: "Severity"}, {Name: "Code", Literal: true}, {Name: "Finding"}, {Name: "Fix"}}}
		for _, f := range file.findings {
			table.Add(strconv.Itoa(f.Line), f.Severity.String(), string(f.Code), strings.TrimSpace(f.Message+" "+repeats(f.MoreLines)), f.Fix)
		}
		if table.Rows != nil {
			s.Tables = append(s.Tables, table)
		}
	}
	return &s
}

// writeAll writes rows that are already in memory.
func writeAll[T any](cmd *cobra.Command, f *formatFlags, columns []rows.Column[T], all []T) error {
	return writeRows(cmd, f, columns, func(w *rows.Writer[T]) (err error) {
		for i := range all {
			err = cmp.Or(err, w.Write(&all[i]))
		}
		return err
	})
}

// loadForVerdicts is loadRobots for a command whose answers would puzzle if the
// file were missing, unreadable or cut, so it says when one is.
func loadForVerdicts(cmd *cobra.Command, arg string, network *networkFlags) (*app.RobotsFile, error) {
	source, err := loadRobots(cmd, arg, network)
	if err != nil {
		return nil, err
	}
	if source.Fetch != nil && !source.Fetch.Copy.Found() {
		printNotices(cmd, []string{source.Name + ": " + source.Fetch.Describe()})
	}
	printNotices(cmd, source.Notices())
	return source, nil
}
