package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/output/report"
	"github.com/crawlvet/crawlvet/internal/output/tables"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
)

func newReportCommand() *cobra.Command {
	var flags viewFlags
	var output string
	var ignored []string
	cmd := &cobra.Command{
		Use:   "report --db PATH [-o FILE.html|FILE.xlsx]",
		Short: "Write a crawl's audit as one HTML file, or as a workbook",
		Long: `Write a crawl's audit as one HTML file that works offline: what to fix first, charts,
the site's sections, robots.txt line by line, and tables of all findings and URLs.

With -o FILE.xlsx it is a workbook: a summary, and a sheet for each kind of finding.`,
		Example: `  crawlvet report --db example.com.db -o audit.html
  crawlvet report --db example.com.db --agent GPTBot --robots draft.txt -o draft.html`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := (app.Gate{Ignore: ignored}).Validate(); err != nil {
				return err
			}
			path := output
			if path == "" {
				path = defaultReportPath(flags.db)
				if err := useDefaultOutput(cmd, path); err != nil {
					return err
				}
			}
			if namesOtherFormat(path, "html", "htm", "xlsx") {
				return fmt.Errorf("-o %s: the report is HTML or a workbook, so name a .html or .xlsx file; 'crawlvet export' writes CSV and JSON Lines", path)
			}
			if err := writeReport(cmd, &flags, path, ignored...); err != nil || path == "-" {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "Report:", plain.Text(path))
			return nil
		},
	}
	flags.register(cmd)
	cmd.Flags().StringArrayVar(&ignored, "ignore", nil, "leave out the findings of `CODE[=PATTERN]`, the pattern as in robots.txt; repeats")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE`; - is standard output (default: the store's name, with .html)")
	return cmd
}

func writeReport(cmd *cobra.Command, flags *viewFlags, path string, ignored ...string) error {
	return flags.with(cmd, func(view *audit.View, snapshot *store.Snapshot) error {
		write := func(w io.Writer) error {
			if extensionOf(path) == "xlsx" {
				return tables.WriteWorkbook(w, view, ignored...)
			}
			return report.New(view, ignored...).WriteFile(w, report.Details{Snapshot: snapshot, Tell: app.Stories(view, snapshot)})
		}
		if path == "-" {
			return write(cmd.OutOrStdout())
		}
		return writeFile(path, write)
	})
}

func defaultReportPath(db string) string {
	if strings.Contains(db, "://") {
		return "report.html"
	}
	return strings.TrimSuffix(filepath.Base(db), ".db") + ".html"
}
