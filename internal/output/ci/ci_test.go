package ci

import (
	"encoding/json"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/robots"
)

// hostile tries to break out of each format.
const hostile = "a|b `c` <img> [d](e) @f 100%\r\n::error::g\x1b[2J\x00]]>"

func written(t *testing.T, write func(*strings.Builder) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	if strings.ContainsAny(out.String(), "\x1b\x00\r") {
		t.Errorf("control characters in %q", out.String())
	}
	return out.String()
}

func TestGitHubAnnotationStaysOneCommand(t *testing.T) {
	got := written(t, func(w *strings.Builder) error {
		return WriteGitHub(w, []Annotation{{File: "./a,b:c.txt", Line: 3, Severity: robots.Error, Title: "t", Message: hostile}})
	})
	if strings.Count(got, "\n") != 1 || !strings.HasPrefix(got, "::error file=a%2Cb%3Ac.txt,line=3,title=t::a|b") || !strings.Contains(got, "100%25") {
		t.Errorf("got %q", got)
	}
}

func TestSARIF(t *testing.T) {
	got := written(t, func(w *strings.Builder) error {
		return WriteSARIF(w, []Annotation{{File: "my site/robots.txt", Title: "typo", Message: hostile}})
	})
	var log sarifLog
	if err := json.Unmarshal([]byte(got), &log); err != nil {
		t.Fatal(err)
	}
	result := log.Runs[0].Results[0]
	place := result.Locations[0].PhysicalLocation
	if result.Message.Text != hostile || result.Level != "note" || place.ArtifactLocation.URI != "my%20site/robots.txt" || place.Region.StartLine != 1 {
		t.Errorf("got %+v", result)
	}
	if empty := written(t, func(w *strings.Builder) error { return WriteSARIF(w, nil) }); !strings.Contains(empty, `"results": []`) {
		t.Error("a clean run must list its results as empty, or old alerts stay open")
	}
}

func TestJUnitIsWellFormed(t *testing.T) {
	got := written(t, func(w *strings.Builder) error {
		return WriteJUnit(w, "s", []Case{{Name: hostile, Failure: &Problem{hostile, hostile}}, {Name: "passes"}})
	})
	var report struct {
		Cases []Case `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(got), &report); err != nil || len(report.Cases) != 2 || report.Cases[0].Failure == nil || report.Cases[1].Failure != nil {
		t.Errorf("%v in %s", err, got)
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	table := Table{Heading: "h", Columns: []Column{{Name: "A", Literal: true}, {Name: "B"}}}
	table.Add(hostile, hostile)
	got := written(t, func(w *strings.Builder) error { return (&Summary{Tables: []Table{table}}).WriteMarkdown(w, "t") })
	for _, want := range []string{"| ``` a\\|b `c` <img>", "]]> ``` | a\\|b \\`c\\` \\<img\\> \\[d\\](e) @&#8203;f"} {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}

func TestLongSummarySaysWhatItLeavesOut(t *testing.T) {
	table := Table{Heading: "h", Columns: []Column{{Name: "A"}}}
	for range maxRows + 3 {
		table.Add(hostile)
	}
	var s Summary
	for range maxTotalRows/maxRows + 2 {
		s.Tables = append(s.Tables, table)
	}
	got := written(t, func(w *strings.Builder) error { return s.WriteText(w) })
	if !strings.Contains(got, "And 3 more;") || !strings.Contains(got, "And 2 more tables;") {
		t.Errorf("got %s", got)
	}
}

func TestSARIFLocationsAreRelative(t *testing.T) {
	here, _ := os.Getwd()
	for file, want := range map[string]string{
		"http://a.test:81/robots.txt": "a.test_81/robots.txt", filepath.Join(here, "site", "robots.txt"): "site/robots.txt",
	} {
		got := written(t, func(w *strings.Builder) error { return WriteSARIF(w, []Annotation{{File: file}}) })
		if !strings.Contains(got, `"uri": "`+want+`"`) {
			t.Errorf("%s gives %s", file, got)
		}
	}
}

func TestJUnitEscapesControlCharacters(t *testing.T) {
	const text = "a\x1b\x7f\u009b\u202e\rb"
	got := written(t, func(w *strings.Builder) error {
		return WriteJUnit(w, "s", []Case{{Name: text, File: text, Output: text, Failure: &Problem{text, text}}})
	})
	if strings.Count(got, `a\x1b\x7f\u009b\u202e\rb`) != 5 {
		t.Errorf("got %s", got)
	}
}
