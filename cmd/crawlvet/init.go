package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app/project"
)

func newInitCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "init URL...",
		Short: "Write a project file, so that no flag has to be typed twice",
		Long: `Write a short, commented crawlvet.toml for one site or several. Its keys are
the flags of crawl and watch, which read it when they are given no URL.`,
		Example: `  crawlvet init example.com
  crawlvet init example.com example.org --config clients.toml`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("give the site's URL, such as: crawlvet init example.com")
			}
			text, err := project.Starter(args)
			if err != nil {
				return err
			}
			if err := project.Create(path, text); err != nil {
				return err
			}
			var named string
			if path != project.DefaultFile {
				named = " --config " + shellWord(path)
			}
			say(cmd.OutOrStdout(), "Wrote %s. Next: 'crawlvet crawl%s' audits once, and 'crawlvet watch%[2]s' keeps watch.", path, named)
			return nil
		},
	}
	cmd.Flags().StringVar(&path, "config", project.DefaultFile, "write the project to this `FILE`")
	return cmd
}
