package main

import (
	"log/slog"
	"strings"

	"github.com/crawlvet/crawlvet/internal/app"
)

// terminalWords lets the page show what the commands print, less their advice on what to type next.
type terminalWords struct{}

func (terminalWords) Command(args []string) string {
	line := "crawlvet"
	for _, arg := range args {
		line += " " + shellWord(arg)
	}
	return line
}

func (terminalWords) Summary(result *app.Result) string {
	var text strings.Builder
	summary := crawlSummary{result}
	summary.writeCounts(&text)
	for _, chain := range result.Seeds {
		writeSeedNote(&text, chain)
	}
	return text.String()
}

func (terminalWords) Changes(comparison *app.Comparison) string {
	var text strings.Builder
	writeChangeCounts(&text, comparison.Comparison)
	return text.String()
}

func (terminalWords) Notices(notify func(string)) slog.Handler { return noticeHandler{notify: notify} }
