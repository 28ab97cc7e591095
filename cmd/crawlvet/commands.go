package main

import "github.com/spf13/cobra"

// addCommands lists every command, under the heading that --help gives it.
func addCommands(root *cobra.Command) {
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Start here", newDemoCommand(), newServeCommand(), newCrawlCommand())
	group("Read a crawl", newReportCommand(), newWhyCommand(), newExplainCommand(), newExportCommand(), newHistoryCommand(), newCompareCommand())
	group("Test pages live", newRenderCommand(), newRedirectsCommand())
	group("Add bots' visits and traffic", newLogsCommand(), newTrafficCommand(), newInspectCommand())
	group("Work on robots.txt", newCheckCommand(), newLintCommand(), newDiffCommand(), newTestCommand(), newGenerateCommand(),
		newSurveyCommand(), newAgentsCommand())
	group("Keep watch, or crawl from many machines", newInitCommand(), newWatchCommand(), newWorkerCommand(), newStatusCommand())
	root.AddCommand(newManCommand(), newVersionCommand())
}
