package main

import "github.com/spf13/cobra"

func commands() []*cobra.Command {
	return []*cobra.Command{
		newCheckCommand(),
		newCrawlCommand(),
		newExportCommand(),
		newGenerateCommand(),
		newManCommand(),
		newServeCommand(),
		newSurveyCommand(),
		newVersionCommand(),
	}
}
