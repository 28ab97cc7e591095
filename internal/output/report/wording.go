package report

import (
	"regexp"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/store"
)

// The audit words its advice for the command line. A report's reader may have none.
var (
	// commandClause is a sentence or clause that sends the reader to a command.
	commandClause = regexp.MustCompile("(?:[.;]|, which|, and) [^.;,(]*(?:['`]crawlvet [a-z]+|crawl command|--keep-param \\S+ fetches)[^.;)]*")
	// flagClause ends a notice with the flag that would lift it.
	flagClause = regexp.MustCompile(`(?:;|, and) (?:[^;,]* )?--[a-z][^;]*$`)
	flagName   = regexp.MustCompile("(^|[ (])`?--([a-z][a-z-]*)`?")
)

// withoutCommands drops what a text says of commands, and calls a flag a setting.
func withoutCommands(text string) string {
	if !strings.Contains(text, "--") && !strings.Contains(text, "crawl") {
		return text
	}
	return flagName.ReplaceAllString(commandClause.ReplaceAllString(text, ""), "${1}the setting “$2”")
}

// evidenceWithoutCommands leaves flags alone, since evidence quotes a site's own text.
func evidenceWithoutCommands(text string) string {
	if !strings.Contains(text, "crawlvet ") && !strings.Contains(text, "--") {
		return text
	}
	return commandClause.ReplaceAllString(text, "")
}

// notices say why the results are old or partial.
func notices(v *audit.View) []string {
	all := append(v.Notices(), checks.Notices(v)...)
	for i, notice := range all {
		if v.Status == store.Running {
			notice = strings.Replace(notice, "the crawl is unfinished", "the crawl was still running at "+v.Updated.Local().Format("15:04:05"), 1)
		}
		all[i] = withoutCommands(flagClause.ReplaceAllString(notice, ""))
	}
	return all
}

var markdownLink = regexp.MustCompile(`\[([^\]]+)\]\([^)]+\)`)

// fromMarkdown turns a check's explanation, which is written for the docs, into plain text.
func fromMarkdown(text string) string {
	return strings.ReplaceAll(withoutCommands(markdownLink.ReplaceAllString(text, "$1")), "`", "")
}
