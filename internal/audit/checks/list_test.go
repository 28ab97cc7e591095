package checks

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/robots"
)

var update = flag.Bool("update", false, "rewrite the tables of checks in the docs")

func TestEveryCheckIsWhole(t *testing.T) {
	for _, c := range append(All(), Lint()...) {
		if c.Topic == "" || c.Summary == "" || c.FoundWhen == "" || c.Why == "" || c.Fix == "" || Lookup(c.Code) != c {
			t.Errorf("%s lacks a topic or some text, or its code is taken", c.Code)
		}
		if c.needs == nil {
			t.Errorf("%s does not say what it needs", c.Code)
		}
		if c.Topic != RobotsTxt && (c.Rank == 0 || c.run == nil && c.visit == nil) {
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
	for path, table := range map[string]string{"../../../docs/audit.md": audit, "../../../docs/lint.md": lint} {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		header, _, _ := strings.Cut(table, "\n")
		shown := regexp.MustCompile(regexp.QuoteMeta(header) + `\n(\|.*\n)+`).FindString(string(text))
		switch {
		case shown == table:
		case !*update || shown == "":
			t.Errorf("the table in %s is out of date: run go test ./internal/audit/checks -run Docs -update", path)
		default:
			if err := os.WriteFile(path, []byte(strings.Replace(string(text), shown, table, 1)), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}
