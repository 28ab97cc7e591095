// Package ci writes results in the formats that CI systems show: GitHub
// annotations, SARIF, JUnit and Markdown. Text from files stays text in each.
package ci

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/crawlvet/crawlvet/internal/output/rows"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/robots"
)

// The names of the formats, for --format.
const (
	GitHub   rows.Format = "github"
	SARIF    rows.Format = "sarif"
	JUnit    rows.Format = "junit"
	Markdown rows.Format = "markdown"
)

// Annotation is a message about a line of a file.
type Annotation struct {
	File     string // a path or a URL
	Line     int    // 0 for the whole file
	Severity robots.Severity
	Title    string // in SARIF, the rule's id
	Message  string
}

// WriteGitHub writes workflow commands, which GitHub Actions shows on the lines.
func WriteGitHub(out io.Writer, annotations []Annotation) error {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	levels := [...]string{robots.Info: "notice", robots.Warning: "warning", robots.Error: "error"}
	w := bufio.NewWriter(out)
	for _, a := range annotations {
		fmt.Fprintf(w, "::%s file=%s,", levels[a.Severity], property.Replace(plain.Text(relativePath(a.File))))
		if a.Line > 0 {
			fmt.Fprintf(w, "line=%d,", a.Line)
		}
		fmt.Fprintf(w, "title=%s::%s\n", property.Replace(plain.Text(a.Title)), data.Replace(plain.Lines(a.Message)))
	}
	return w.Flush()
}

// relativePath names a file as CI systems want it: from the working directory, with
// slashes. GitHub rejects a report that has a URL there, so a URL gives host/path.
func relativePath(file string) string {
	if _, address, isURL := strings.Cut(file, "://"); isURL {
		return strings.ReplaceAll(address, ":", "_")
	}
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(file) {
		if inside, err := filepath.Rel(here, file); err == nil && filepath.IsLocal(inside) {
			file = inside
		}
	}
	return strings.TrimPrefix(filepath.ToSlash(file), "./")
}
