// Package expect reads files of expected verdicts. A line is
// "allowed|blocked AGENT URL|PATH", and # starts a comment.
package expect

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/textfile"
	"github.com/crawlvet/crawlvet/internal/read/urllist"
)

// MaxBytes bounds a file, at about a million lines.
const MaxBytes = 64 << 20

// maxErrors is how many bad lines are named at once.
const maxErrors = 10

// Expectation is one line.
type Expectation struct {
	Line    int
	Allowed bool
	Agent   string // as given
	URL     string // as given
	Target  string // the path and query, as sent
}

// Read returns every expectation. A line that cannot be read is an error, and so
// is a file with none: neither may pass for a test that holds.
func Read(name string, r io.Reader) ([]Expectation, error) {
	text, err := io.ReadAll(io.LimitReader(textfile.Decoded(r), MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("%s is larger than 64 MiB: split it", name)
	}
	var all []Expectation
	var bad []error
	number := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))) {
		number++
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		e, err := parse(line)
		if e.Line = number; err == nil {
			all = append(all, e)
		} else if bad = append(bad, fmt.Errorf("%s:%d: %w", name, number, err)); len(bad) == maxErrors {
			break
		}
	}
	if bad == nil && all == nil {
		return nil, fmt.Errorf("%s has no expectation: write lines such as \"blocked Googlebot /admin/\"", name)
	}
	return all, errors.Join(bad...)
}

func parse(line string) (e Expectation, err error) {
	word, rest := cutWord(line)
	if e.Allowed = strings.EqualFold(word, "allowed"); !e.Allowed && !strings.EqualFold(word, "blocked") {
		return e, fmt.Errorf("a line starts with allowed or blocked and a space, not with %.40q", plain.WithoutCredentials(word))
	}
	e.Agent, e.URL = cutWord(rest)
	e.URL = plain.WithoutCredentials(e.URL)
	if e.Agent == "" || e.URL == "" || e.Agent[0] == '/' {
		return e, fmt.Errorf("want an agent and then a URL or path, as in \"%s Googlebot /page\"", strings.ToLower(word))
	}
	// With no slash or scheme at its start, a mistyped path would be taken for a host.
	if first := strings.Fields(e.URL)[0]; first[0] != '/' && !strings.Contains(first, "://") && !isHostAndPath(first) {
		return e, fmt.Errorf("%.60q is not a URL or a path that starts with /; put an agent's name in quotes if it has spaces", e.URL)
	}
	row := urllist.Argument(e.URL, urllist.Options{Paths: true})
	if row.Err != nil {
		return e, fmt.Errorf("%.60q: %w", e.URL, row.Err)
	}
	e.Target = row.URL.Target()
	return e, nil
}

func isHostAndPath(text string) bool {
	host, _, hasPath := strings.Cut(text, "/")
	return hasPath && strings.ContainsAny(host, ".:")
}

// cutWord splits off the first word, or the first text in double quotes.
func cutWord(text string) (word, rest string) {
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		word, rest, _ = strings.Cut(quoted, `"`)
		return strings.TrimSpace(word), strings.TrimSpace(rest)
	}
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}
