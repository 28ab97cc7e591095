package main

import (
	"io"
	"math"
	"strings"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/plain"
)

// writeGateResult says whether the test passed, and shows up to that many of the findings that failed it.
func writeGateResult(w io.Writer, result app.GateResult, shown int) {
	test, failing := "--fail-on "+strings.Join(result.FailOn, ","), result.Failing
	for _, sentence := range result.Unchecked {
		say(w, "Cannot pass %s: %s", test, sentence)
	}
	switch {
	case len(failing) > 0:
		say(w, "Failed %s, with %s.", test, plain.Count(len(failing), "finding"))
	case len(result.FailOn) > 0 && result.Unchecked == nil:
		say(w, "No finding fails %s.", test)
	}
	for _, f := range failing[:min(len(failing), shown)] {
		writeFinding(w, "  ", &f)
	}
	if shown > 0 && len(failing) > shown {
		say(w, "  and %s more", plain.Number(len(failing)-shown))
	}
}

func writeFinding(w io.Writer, indent string, f *checks.Finding) {
	traffic := ""
	if f.Traffic > 0 {
		traffic = " (traffic: " + plain.Number(int64(math.Ceil(f.Traffic))) + ")"
	}
	say(w, "%s%s %s %s%s", indent, f.Severity, f.Code, f.URL, traffic)
	say(w, "%s    %s", indent, f.Evidence)
	say(w, "%s    Fix: %s", indent, f.Fix)
}
