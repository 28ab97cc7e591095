package main

import "github.com/spf13/cobra"

func commands() []*cobra.Command {
	return []*cobra.Command{
		newAgentsCommand(),
		newCheckCommand(),
		newCompareCommand(),
		newCrawlCommand(),
		newDemoCommand(),
		newDiffCommand(),
		newExplainCommand(),
		newExportCommand(),
		newGenerateCommand(),
		newHistoryCommand(),
		newInitCommand(),
		newInspectCommand(),
		newLintCommand(),
		newLogsCommand(),
		newManCommand(),
		newRedirectsCommand(),
		newRenderCommand(),
		newReportCommand(),
		newServeCommand(),
		newStatusCommand(),
		newSurveyCommand(),
		newTestCommand(),
		newTrafficCommand(),
		newVersionCommand(),
		newWatchCommand(),
		newWorkerCommand(),
		newWhyCommand(),
	}
}
