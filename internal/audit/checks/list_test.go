package checks

import (
	"fmt"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
	"github.com/crawlvet/crawlvet/robots"
)

func TestEveryCheckIsWhole(t *testing.T) {
	for _, c := range append(All(), Lint()...) {
		if c.Topic == "" || c.Summary == "" || c.FoundWhen == "" || c.Why == "" || c.Fix == "" || Lookup(c.Code) != c {
			t.Errorf("%s lacks a topic or some text, or its code is taken", c.Code)
		}
		if c.needs == nil {
			t.Errorf("%s does not say what it needs", c.Code)
		}
		if c.Topic != RobotsTxt && (c.Rank == 0 || c.run == nil && c.visit == nil && c.since == nil) {
			t.Errorf("%s has no rank, or nothing to run", c.Code)
		}
	}
	for _, code := range robots.Codes() {
		if Lookup(Code(code)) == nil {
			t.Errorf("lint's %s is not explained", code)
		}
	}
}

func TestTheDocsListEveryCheck(t *testing.T) {
	audit := "| Code | Severity | Found when |\n|---|---|---|\n"
	for _, topic := range Topics() {
		audit += "| **" + string(topic) + "** | | |\n"
		for _, c := range All() {
			if c.Topic == topic {
				audit += fmt.Sprintf("| `%s` | %s | %s |\n", c.Code, c.Severities(), c.FoundWhen)
			}
		}
	}
	lint := "| Code | Found when | Severity |\n|---|---|---|\n"
	for _, c := range Lint() {
		lint += fmt.Sprintf("| `%s` | %s | %s |\n", c.Code, c.FoundWhen, c.Severities())
	}
	testenv.DocsTable(t, "audit.md", audit)
	testenv.DocsTable(t, "lint.md", lint)
}
