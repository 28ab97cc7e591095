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
		newLintCommand(),
		newLogsCommand(),
		newManCommand(),
		newReportCommand(),
		newServeCommand(),
		newStatusCommand(),
		newSurveyCommand(),
		newTestCommand(),
		newVersionCommand(),
		newWorkerCommand(),
		newWhyCommand(),
	}
}
