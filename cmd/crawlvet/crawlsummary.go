package main

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/option"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robotscache"
)

// shownGroups is the most lines that the summary gives to one list.
const shownGroups = 8

// crawlSummary words the result of a crawl.
type crawlSummary struct{ *app.Result }

// say writes one line, in which text from sites stays text.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, plain.Text(strings.TrimRight(fmt.Sprintf(format, args...), " ")))
}

func (s *crawlSummary) writeCounts(w io.Writer) {
	state := map[store.Status]string{store.Complete: "complete", store.Limited: "partial", store.Stopped: "not finished"}[s.Status]
	say(w, "Crawl of %s: %s, %v", s.Settings.Describe(), state, s.Elapsed.Round(10*time.Millisecond))
	s.writeRobots(w)
	say(w, "")

	count := func(label string, n int, detail string) { say(w, "  %-8s %9s  %s", label, plain.Number(n), detail) }
	count("Fetched", s.Totals.Fetched, s.statuses())
	if s.Totals.Blocked > 0 {
		count("Blocked", s.Totals.Blocked, "by robots.txt, for "+s.Settings.Obey)
		s.writeGroups(w, s.Tally.Blocked)
	}
	if s.Totals.Failed > 0 {
		count("Failed", s.Totals.Failed, "once the cause is mended, --retry-failed asks again")
		s.writeGroups(w, s.Tally.Failed)
	}
	if s.Totals.Rendered > 0 {
		detail := "as " + s.Settings.Render.Agent + " would, on " + s.Settings.Render.Device
		if s.Audit != nil && s.Audit.IncompleteRenders > 0 {
			detail += "; " + plain.Number(s.Audit.IncompleteRenders) + " not to the end"
		}
		count("Rendered", s.Totals.Rendered, detail)
	}
	if s.Totals.Unrendered > 0 {
		count("To render", s.Totals.Unrendered, "fetched, and not rendered yet")
	}
	if s.Totals.Queued > 0 {
		count("Queued", s.Totals.Queued, "not fetched yet")
	}
	label := "Skipped"
	for want, n := range slices.Backward(s.Tally.Skipped[:]) {
		if n > 0 {
			count(label, n, store.Want(want).SkipReason())
			label = ""
		}
	}
	s.writeTraps(w)
	if s.Tally.Sitemaps > 0 {
		count("Sitemaps", s.Tally.Sitemaps, "read")
	}
}

// writeTraps says what the crawl took a sample of, and how to get the rest.
func (s *crawlSummary) writeTraps(w io.Writer) {
	var lines []string
	for origin, traps := range scope.NewTraps(s.Learnt.Traps) {
		for _, trap := range traps {
			line := trap.Reason()
			if len(s.Roots) != 1 || origin != s.Roots[0].Origin.Origin {
				line = origin + ": " + line
			}
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	lines = slices.Compact(lines)
	if more := len(lines) - shownGroups; more > 0 {
		lines = append(lines[:shownGroups], "and "+plain.Number(more)+" more; --keep-param '*' crawls them all")
	}
	label := "Sampled"
	for _, line := range lines {
		say(w, "  %-18s  %s", label, line)
		label = ""
	}
}

func (s *crawlSummary) writeRobots(w io.Writer) {
	if override := s.Settings.Override; override != nil {
		say(w, "Override: %s was obeyed in place of the seeds' own robots.txt (--robots)", override.Name)
	}
	if s.Settings.Obey != fetch.DefaultAgent {
		say(w, "Override: the rules for %s were obeyed, not those for %s (--obey)", s.Settings.Obey, fetch.DefaultAgent)
	}
	for _, root := range s.Roots[:min(len(s.Roots), 3)] {
		if result := root.Robots.Result(s.Updated); s.Settings.Override == nil || !root.Role.Given() {
			say(w, "%s/%s%s", root.Origin.Origin, result.Describe(), s.earlier(result))
		}
	}
}

// earlier dates a robots.txt that this run did not read itself.
func (s *crawlSummary) earlier(result *robotscache.Result) string {
	if result.Copy == nil || result.Failure != nil || time.Since(result.Copy.FetchedAt) <= s.Elapsed+time.Second {
		return ""
	}
	return " (read at " + result.Copy.FetchedAt.Local().Format(time.DateTime) + ")"
}

func (s *crawlSummary) statuses() string {
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, plain.Number(n)+" "+what)
		}
	}
	byClass := s.Tally.Statuses
	add(byClass[2], "OK")
	add(byClass[3], "redirected")
	add(byClass[4], "with a 4xx")
	add(s.Totals.Fetched-byClass[2]-byClass[3]-byClass[4], "with a server error")
	add(s.Tally.Truncated, "cut at --max-body or at the limit on links")
	return strings.Join(parts, ", ")
}

func (s *crawlSummary) writeGroups(w io.Writer, groups []store.Group) {
	for _, g := range groups[:min(len(groups), shownGroups)] {
		text := fmt.Sprintf("%.160s", g.Reason)
		if g.Line > 0 {
			text = fmt.Sprintf("line %d: %s", g.Line, text)
		}
		if len(s.Roots) != 1 || g.Origin != s.Roots[0].Origin.Origin {
			text = g.Origin + ", " + text
		}
		say(w, "  %18s    %s", plain.Number(g.URLs), text)
	}
	if more := len(groups) - shownGroups; more > 0 {
		say(w, "  %18s    and %s more", "", plain.Number(more))
	}
}

// writeAdvice says what went wrong with the seeds or the run, and what to run next.
func (s *crawlSummary) writeAdvice(w io.Writer) {
	var notes strings.Builder
	for _, chain := range s.Seeds {
		writeSeedNote(&notes, chain)
	}
	s.writeEnding(&notes)
	if s.Status == store.Limited && s.LastComplete != nil {
		say(&notes, "The last complete run is kept; to read it, add --run %d to the commands below.", s.LastComplete.Run)
	}
	if s.AuditStopped {
		say(&notes, "The audit was interrupted. The crawl is stored, and 'crawlvet export findings' audits it.")
	}
	if notes.Len() > 0 {
		fmt.Fprint(w, "\n", notes.String())
	}
	if s.Totals.Fetched > 0 {
		where := storeArguments(s.Store, s.Name)
		say(w, "")
		say(w, "Next:")
		say(w, "  crawlvet report %s -o report.html", where)
		say(w, "  crawlvet export findings %s", where)
		say(w, "  crawlvet export pages %s -o pages.csv", where)
		say(w, "  crawlvet why URL %s", where)
		if !s.First {
			say(w, "  crawlvet history %s", where)
		}
	}
}

func writeSeedNote(w io.Writer, chain []store.Hop) {
	last := chain[len(chain)-1]
	subject := "The seed " + chain[0].URL.URL
	if len(chain) > 1 {
		subject += " redirects to " + last.URL.URL + ", which"
	}
	switch {
	case last.State == store.Blocked:
		say(w, "%s is blocked by robots.txt, line %d: %s", subject, last.Line, last.Reason)
		say(w, "If the site is yours, --obey TOKEN obeys another agent's rules, and --robots FILE another file.")
	case last.State == store.Failed:
		say(w, "%s could not be fetched: %s", subject, last.Reason)
	case last.State == store.Skipped && last.Want == store.WantOffSite:
		say(w, "%s is another site. To crawl it:", subject)
		say(w, "  crawlvet crawl %s", shellWord(last.URL.URL))
	case last.State == store.Skipped:
		say(w, "%s was left out: %s", subject, last.Reason)
	case last.Response == nil:
	case last.Response.Status == http.StatusUnauthorized:
		say(w, "%s answered 401 Unauthorized; give credentials with --user or --header.", subject)
	case last.Response.Status/100 == 3 && last.Response.Cookie != "":
		say(w, "%s sets the cookie %s and redirects in a loop; --cookies keeps it.", subject, last.Response.Cookie)
	case last.Response.Status/100 == 3:
		say(w, "%s redirects in a loop or to nowhere, so it gave no links.", subject)
	case last.Response.Status >= 400:
		say(w, "%s answered %d %s, so it gave no links.", subject, last.Response.Status, http.StatusText(last.Response.Status))
	}
}

func (s *crawlSummary) writeEnding(w io.Writer) {
	waiting := s.Ending.Waiting
	switch {
	case s.Status == store.Limited:
		say(w, "Stopped at %s, so the results are partial. To go on, add --resume and raise or drop that limit.", s.Limit)
	case s.Ending.Interrupted:
		say(w, "Interrupted. Run the same command again to resume.")
	case len(waiting) > 0:
		say(w, "Stopped with %s still queued, rather than wait any longer:", plain.Count(s.Totals.Queued, "URL"))
		for _, wait := range waiting[:min(len(waiting), shownGroups)] {
			say(w, "  %s: %s", wait.Host, wait.Reason)
		}
		if slices.ContainsFunc(waiting, func(w engine.Wait) bool { return w.ForRobots && !w.Final }) {
			say(w, "No page may be fetched while its robots.txt is unreachable. %s.", robotscache.GoogleStages)
		}
		if next := waiting[0]; next.Final {
			say(w, "Mend that, then run the command again.")
		} else {
			say(w, "Run the same command again after %s to resume, or raise --max-wait.", next.Until.Add(time.Second).Format("2006-01-02 15:04:05 MST"))
		}
	case s.Status == store.Stopped && !s.First:
		say(w, "No page could be read, so the store keeps the crawl before. Run the same command again to retry.")
	case s.Status == store.Stopped:
		say(w, "Nothing could be fetched. Run the same command again to retry.")
	}
}

// writeRenderAdvice gives the command that renders a site of empty shells. It repeats
// the flags that were given, but for secrets and those about resuming.
func (s *crawlSummary) writeRenderAdvice(w io.Writer, cmd *cobra.Command) {
	if s.Audit == nil || s.Audit.Shells == 0 {
		return
	}
	words := []string{"crawlvet", "demo"}
	if cmd.Name() == "crawl" {
		words = append([]string{"crawlvet", "crawl"}, cmd.Flags().Args()...)
		cmd.Flags().Visit(func(f *pflag.Flag) { words = append(words, repeatFlag(f)...) })
	}
	for i, word := range words {
		words[i] = shellWord(plain.WithoutCredentials(word))
	}
	say(w, "")
	say(w, "Without their scripts, %s had no content. To run the scripts as Googlebot does:", plain.Count(s.Audit.Shells, "page"))
	say(w, "  %s --render", strings.Join(words, " "))
}

func repeatFlag(f *pflag.Flag) (words []string) {
	name := "--" + f.Name
	switch list, isList := f.Value.(pflag.SliceValue); {
	case slices.Contains([]string{"resume", "retry-failed", "fresh", "render"}, f.Name):
		return nil
	case slices.ContainsFunc(option.Of(&app.Secrets{}), func(o option.Option) bool { return string(o.Name) == f.Name }):
		return []string{name, "..."}
	case isList:
		for _, value := range list.GetSlice() {
			words = append(words, name, value)
		}
		return words
	case f.Value.Type() != "bool":
		return []string{name, f.Value.String()}
	case f.Value.String() == "true":
		return []string{name}
	}
	return []string{name + "=false"}
}
