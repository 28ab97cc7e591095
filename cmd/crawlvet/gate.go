package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

// gateFlags choose the findings that count, and those that fail a CI run.
type gateFlags struct {
	failOn, ignore []string
	baselineDB     string

	severities []robots.Severity
	codes      []audit.Code
	ignores    []audit.Ignore
	baseline   *audit.Baseline
}

func (g *gateFlags) register(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringSliceVar(&g.failOn, "fail-on", nil, "exit with status 1 for a finding of `error|warning|CODE`; warning includes errors; repeats")
	f.StringArrayVar(&g.ignore, "ignore", nil, "leave out the findings of `CODE[=PATTERN]`, the pattern as in robots.txt; repeats")
	f.StringVar(&g.baselineDB, "baseline", "", "count only the findings that the crawl in `OLD.db` does not have")
}

// parse checks the flags. It is apart from readBaseline so that a slip costs no time.
func (g *gateFlags) parse() error {
	for _, text := range g.failOn {
		all := []robots.Severity{robots.Info, robots.Warning, robots.Error}
		if i := slices.IndexFunc(all, func(s robots.Severity) bool { return strings.EqualFold(s.String(), text) }); i >= 0 {
			g.severities = append(g.severities, all[i:]...)
			continue
		}
		code, err := audit.ParseCode(text)
		if err != nil {
			return fmt.Errorf("--fail-on takes error, warning or a code, and %w", err)
		}
		g.codes = append(g.codes, code)
	}
	for _, text := range g.ignore {
		ignore, err := audit.ParseIgnore(text)
		if err != nil {
			return fmt.Errorf("--ignore: %w", err)
		}
		g.ignores = append(g.ignores, ignore)
	}
	return nil
}

// readBaseline comes before a crawl, which may replace the very crawl that is its baseline.
func (g *gateFlags) readBaseline(cmd *cobra.Command, name string, agent robots.Agent) error {
	if g.baselineDB == "" {
		return nil
	}
	old := storeFlags{db: g.baselineDB, name: name}
	err := old.read(cmd.Context(), func(snapshot *store.Snapshot) error {
		crawl, err := audit.Load(snapshot)
		if err == nil {
			view := crawl.View(agent, nil)
			printNotices(cmd, about("the baseline", view.Notices()))
			g.baseline = audit.NewBaseline(view)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("--baseline: %w", err)
	}
	return nil
}

// about says which of two crawls some notices are about.
func about(which string, notices []string) []string {
	for i, notice := range notices {
		notices[i] = which + ": " + notice
	}
	return notices
}

func (g *gateFlags) used() bool { return len(g.failOn)+len(g.ignore) > 0 || g.baselineDB != "" }

// findings returns those that count.
func (g *gateFlags) findings(view *audit.View) []audit.Finding {
	findings := audit.WithoutIgnored(view.Findings(), g.ignores)
	if g.baseline != nil {
		return g.baseline.New(view, findings)
	}
	return findings
}

// gateResult is how a crawl stands against --fail-on.
type gateResult struct {
	failing []audit.Finding
	// unchecked says, in sentences, what the crawl could not test.
	unchecked []string
}

func (g *gateFlags) judge(view *audit.View, findings []audit.Finding) gateResult {
	r := gateResult{failing: slices.DeleteFunc(slices.Clone(findings), func(f audit.Finding) bool {
		return !slices.Contains(g.severities, f.Severity) && !slices.Contains(g.codes, f.Code)
	})}
	if len(g.failOn) > 0 && !view.SawPages() {
		if len(r.failing) == 0 {
			r.unchecked = []string{"no page of the site was read, so nothing was audited."}
		}
		return r
	}
	for _, code := range g.codes {
		found := slices.ContainsFunc(r.failing, func(f audit.Finding) bool { return f.Code == code })
		if why := view.NotSought(code); why != "" && !found {
			r.unchecked = append(r.unchecked, fmt.Sprintf("%s was not sought, because %s.", code, why))
		}
	}
	return r
}

// writeOutcome says whether the test passed, and shows up to that many of the findings that failed it.
func (g *gateFlags) writeOutcome(w io.Writer, result gateResult, shown int) {
	test, failing := "--fail-on "+strings.Join(g.failOn, ","), result.failing
	for _, sentence := range result.unchecked {
		say(w, "Cannot pass %s: %s", test, sentence)
	}
	switch {
	case len(failing) > 0:
		say(w, "Failed %s, with %s.", test, plain.Count(len(failing), "finding"))
	case len(g.failOn) > 0 && result.unchecked == nil:
		say(w, "No finding fails %s.", test)
	}
	for _, f := range failing[:min(len(failing), shown)] {
		writeFinding(w, "  ", &f)
	}
	if shown > 0 && len(failing) > shown {
		say(w, "  and %s more", plain.Number(len(failing)-shown))
	}
}

func writeFinding(w io.Writer, indent string, f *audit.Finding) {
	say(w, "%s%s %s %s", indent, f.Severity, f.Code, f.URL)
	say(w, "%s    %s", indent, f.Evidence)
	say(w, "%s    Fix: %s", indent, f.Fix)
}
