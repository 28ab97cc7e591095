package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/logs"
)

// shownLogLines is how many lines each part of the findings has.
const shownLogLines = 10

// printFindings follows the table of bots with what a reader would ask next.
func (c *logsCommand) printFindings(out io.Writer) {
	var broken, exempt, answers, failures, statuses, heavy []string
	for _, v := range c.violations() {
		line := fmt.Sprintf("%s, line %d (%s): %s, %s verified, on %s such as %s",
			v.Bot.Token, v.Line, v.Rule, plain.Count(v.Forbidden, "hit"), plain.Number(v.Verified), plain.Count(v.URLs, "URL"), logs.Shown(v.Example))
		if v.Bot.MayIgnoreRules() {
			exempt = append(exempt, line)
		} else {
			broken = append(broken, line)
		}
	}
	for _, b := range c.result.Bots() {
		all, ofRobots := map[int]int64{}, map[int]int64{}
		for status, counts := range b.Statuses {
			all[status] = counts.Hits() - counts.Fake
		}
		for _, answer := range b.RobotsTxt() {
			if ofRobots[answer.Status] += answer.Hits; answer.IsError() {
				failures = append(failures, fmt.Sprintf("%s got %d for %s, %s", b.Bot.Token, answer.Status, plain.Count(answer.Hits, "request"), describePeriod(answer.Period)))
			}
		}
		if b.Fake < b.Hits() {
			statuses = append(statuses, b.Bot.Token+": "+describeStatuses(all))
			answers = append(answers, b.Bot.Token+": "+describeStatuses(ofRobots))
		}
	}
	for _, p := range c.reading.Heavy() {
		heavy = append(heavy, fmt.Sprintf("%s: %s, %s", p.Name, plain.Count(p.Hits, "hit"), humanize.Bytes(uint64(p.Bytes))))
	}
	printLogPart(out, "Broke robots.txt", broken, "--by rule lists all")
	printLogPart(out, "Forbidden, by agents that may ignore robots.txt", exempt, "--by rule lists all")
	printLogPart(out, "Errors for /robots.txt, after which a bot may stop crawling", failures, "--bot NAME gives one bot's")
	printLogPart(out, "Statuses, fakes left out", statuses, "--format csv has every bot's")
	printLogPart(out, "Statuses for /robots.txt", answers, "--bot NAME gives one bot's")
	printLogPart(out, "Busy agents that are not in the catalogue", heavy, "--by unlisted lists all")
}

func printLogPart(out io.Writer, heading string, lines []string, howToSeeAll string) {
	if len(lines) == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s\n", heading)
	for _, line := range lines[:min(len(lines), shownLogLines)] {
		say(out, "  %s", line)
	}
	if len(lines) > shownLogLines {
		say(out, "  And %s more; %s.", plain.Number(len(lines)-shownLogLines), howToSeeAll)
	}
}

// describeStatuses gives "200 (1,204), 404 (3)".
func describeStatuses(hits map[int]int64) string {
	var parts []string
	for _, status := range slices.Sorted(maps.Keys(hits)) {
		name := fmt.Sprint(status)
		if status == 0 {
			name = "not logged"
		}
		if hits[status] > 0 {
			parts = append(parts, name+" ("+plain.Number(hits[status])+")")
		}
	}
	if parts == nil {
		return "no request"
	}
	return strings.Join(parts, ", ")
}

func describePeriod(p logs.Period) string {
	const layout = time.DateOnly + " 15:04"
	switch first, last := p.First.Format(layout), p.Last.Format(layout); {
	case p.First.IsZero():
		return "at times that are not logged"
	case first == last:
		return "at " + first + " UTC"
	default:
		return "from " + first + " to " + last + " UTC"
	}
}

// printAccount says on standard error what became of every line, and what qualifies the result.
func (c *logsCommand) printAccount(cmd *cobra.Command) {
	out := cmd.ErrOrStderr()
	say(out, "")
	for _, problem := range c.reading.Problems {
		say(out, "%s", problem)
	}
	say(out, "Read %s, %s.", plain.Count(c.reading.Files, "log"), describePeriod(c.reading.Period))
	say(out, "%s.", &c.reading.Totals)
	if c.where.DB != "" {
		var stored int64
		for _, b := range c.result.Bots() {
			stored += b.Hits()
		}
		say(out, "The rows are of the %s stored beside the crawl, from these logs and earlier ones. Hits that are alike to the second, in two files, count once.", plain.Count(stored, "hit"))
	}
	printNotices(cmd, c.reading.Notices)
}
