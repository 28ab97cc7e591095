package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/demosite"
)

const demoDirectory = "crawlvet-demo"

func newDemoCommand() *cobra.Command {
	var sound, scripted bool
	var browser app.Chromium
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Crawl and audit a built-in site that has every kind of fault",
		Long: `Serve a small built-in shop on loopback, crawl it, and write the crawl and its
report into ./` + demoDirectory + `/, in place of those of an earlier demo.
No request leaves this machine.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return runDemo(cmd, sound, scripted, browser)
		},
	}
	cmd.Flags().BoolVar(&sound, "sound", false, "crawl the same shop with its faults mended")
	cmd.Flags().BoolVar(&scripted, "render", false, "crawl the shop as an app that scripts build; this needs Chromium, Chrome or Edge")
	registerOptions(cmd, &browser)
	cmd.MarkFlagsMutuallyExclusive("sound", "render")
	return cmd
}

func runDemo(cmd *cobra.Command, sound, scripted bool, browser app.Chromium) error {
	site, more := demosite.Faulty(), ""
	if sound {
		site = demosite.Sound()
	} else if scripted {
		site, more = demosite.Scripted(), " --render"
	}
	demo, err := app.StartDemo(demoDirectory, site)
	if err != nil {
		return err
	}
	defer demo.Close()
	demo.Spec.Render, demo.Spec.Chromium = scripted, browser
	out := cmd.OutOrStdout()
	say(out, "Serving a built-in coffee shop at %s, and running:", demo.Spec.Seeds[0])
	say(out, "  crawlvet crawl %s --db %s --rate %v%s", demo.Spec.Seeds[0], demo.Spec.DB, demo.Spec.Rate, more)
	say(out, "")
	job, err := useCases.Prepare(cmd.Context(), demo.Spec, app.Inputs{Console: consoleOf(cmd)})
	if err != nil {
		return err
	}
	if err := runJob(cmd, job, &operationFlags{}); err != nil {
		return err
	}
	if !scripted {
		say(out, "")
		say(out, "Adding a made-up export of clicks, and an access log:")
		say(out, "  crawlvet traffic %s --db %s", demo.Clicks, demo.Spec.DB)
		say(out, "  crawlvet logs %s --db %s --ranges Googlebot=%s", demo.Log, demo.Spec.DB, demo.Ranges)
		if err := demo.ImportVisits(cmd.Context(), useCases); err != nil {
			return err
		}
	}
	if err := writeReport(cmd, &viewFlags{storeFlags: storeFlags{db: demo.Spec.DB}, agent: demo.Spec.Agent}, demo.Report); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "\nOpen the report in a browser:\n  %s\n", demo.Report)
	return err
}
