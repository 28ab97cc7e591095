package main

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/audit/checks"
)

func newExplainCommand() *cobra.Command {
	all := slices.Concat(checks.All(), checks.Lint())
	var codes []cobra.Completion
	for _, check := range all {
		codes = append(codes, cobra.CompletionWithDesc(string(check.Code), check.Summary))
	}
	return &cobra.Command{
		Use:   "explain [CODE]",
		Short: "Say what a finding means, why it matters and how to mend it",
		Long: `Say what a finding means, why it matters and how to mend it. CODE is that of a
finding of the audit or of lint. With no code, list them all.`,
		Example:   "  crawlvet explain orphan",
		ValidArgs: codes,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 {
				return errors.New("give one code: crawlvet explain CODE")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				writeCodes(cmd.OutOrStdout(), all)
				return nil
			}
			code, err := checks.ParseCode(args[0])
			if err == nil {
				writeExplanation(cmd.OutOrStdout(), checks.Lookup(code))
			}
			return err
		},
	}
}

func writeCodes(w io.Writer, all []*checks.Check) {
	for _, topic := range append(checks.Topics(), checks.RobotsTxt) {
		say(w, "%s", topic)
		for _, check := range all {
			if check.Topic == topic {
				say(w, "  %-25s %-8s %s", check.Code, check.Severity, check.Summary)
			}
		}
	}
}

func writeExplanation(w io.Writer, check *checks.Check) {
	say(w, "%s: %s", check.Code, check.Summary)
	for _, part := range [...]struct{ label, text string }{
		{"Severity", check.Severities()},
		{"Found when", check.FoundWhen + "."},
		{"It matters", check.Why},
		{"Fix", check.Fix},
		{"Needs", strings.Join(check.Needs(), "; ")},
	} {
		if part.text != "" {
			say(w, "  %-12s %s", part.label, strings.ReplaceAll(part.text, "`", ""))
		}
	}
}
