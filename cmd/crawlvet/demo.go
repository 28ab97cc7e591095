package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/demosite"
)

const demoDirectory = "crawlvet-demo"

func newDemoCommand() *cobra.Command {
	var sound bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Crawl and audit a built-in site that has every kind of fault",
		Long: `Serve a small built-in shop on loopback, crawl it, and write the crawl and its
report into ./` + demoDirectory + `/, in place of those of an earlier demo.
No request leaves this machine.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if sound {
				return runDemo(cmd, demosite.Sound())
			}
			return runDemo(cmd, demosite.Faulty())
		},
	}
	cmd.Flags().BoolVar(&sound, "sound", false, "crawl the same shop with its faults mended")
	return cmd
}

func runDemo(cmd *cobra.Command, site *demosite.Site) error {
	db, report := filepath.Join(demoDirectory, "shop.db"), filepath.Join(demoDirectory, "report.html")
	if err := os.MkdirAll(demoDirectory, 0o777); err != nil {
		return err
	}
	server, err := site.Serve()
	if err != nil {
		return err
	}
	defer server.Close()
	// The port is new each time, and a store refuses other seeds.
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.Remove(db + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	out := cmd.OutOrStdout()
	say(out, "Serving a built-in coffee shop at %s, and running:", server.URL)
	crawl := []string{server.URL, "--db", db, "--rate", "0"}
	say(out, "  crawlvet crawl %s", strings.Join(crawl, " "))
	say(out, "")
	if err := runAs(cmd, newCrawlCommand(), crawl...); err != nil {
		return err
	}
	view, err := (&viewFlags{storeFlags: storeFlags{db: db}, agent: "Googlebot"}).load(cmd)
	if err != nil {
		return err
	}
	if err := writeReport(report, view); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "\nOpen the report in a browser:\n  %s\n", report)
	return err
}

// runAs runs another command with cmd's streams and context.
func runAs(cmd, other *cobra.Command, args ...string) error {
	other.SilenceErrors, other.SilenceUsage = true, true
	other.SetOut(cmd.OutOrStdout())
	other.SetErr(cmd.ErrOrStderr())
	other.SetArgs(args)
	return other.ExecuteContext(cmd.Context())
}
