package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// maxLocalRobots is far past what counts, so that lint can still say how much is cut.
const maxLocalRobots = 64 << 20

// RobotsFile is a robots.txt that the user gave as a path or a URL.
type RobotsFile struct {
	Name  string              // the path or the URL, for messages
	URL   weburl.URL          // zero for a file
	Body  []byte              // a whole file, or a download up to one byte past the cap
	File  *robots.File        // nil when a URL was unreachable
	Fetch *robotscache.Result // nil for a file
}

// IncompleteError marks a failure that is no mistake of the user's: the same
// request may work once a site or a disk has recovered.
type IncompleteError struct{ Err error }

func (e IncompleteError) Error() string { return e.Err.Error() }
func (e IncompleteError) Unwrap() error { return e.Err }

// Unreachable returns the error for a caller that cannot go on with unknown rules, or nil.
func (r *RobotsFile) Unreachable() error {
	if r.File != nil {
		return nil
	}
	return IncompleteError{fmt.Errorf("%s: %s", r.Name, r.Fetch.Describe())}
}

// LoadRobots reads the robots.txt at a path or a URL. Only a URL needs the access.
func LoadRobots(ctx context.Context, console Console, given string, access func() (*Access, error)) (*RobotsFile, error) {
	if given == "-" {
		if console.Stdin == nil {
			return nil, errNoStdin
		}
		return readRobots("standard input", console.Stdin)
	}
	file, err := os.Open(given)
	if err == nil {
		defer file.Close()
		return readRobots(given, file)
	}
	given = plain.WithoutCredentials(given)
	if !strings.Contains(given, "://") && (!errors.Is(err, fs.ErrNotExist) || looksLikeFile(given)) {
		return nil, err
	}
	network, err := access()
	if err != nil {
		return nil, err
	}
	return fetchRobots(ctx, given, network)
}

// looksLikeFile keeps a mistyped file name from being asked for as a host.
func looksLikeFile(given string) bool {
	first, _, _ := strings.Cut(given, "/")
	return strings.HasSuffix(strings.ToLower(given), ".txt") || strings.HasPrefix(given, ".") ||
		!strings.ContainsAny(first, ".:") && first != "localhost"
}

func readRobots(name string, r io.Reader) (*RobotsFile, error) {
	body, err := io.ReadAll(io.LimitReader(r, maxLocalRobots+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(body) > maxLocalRobots {
		return nil, fmt.Errorf("%s is larger than 64 MiB, so it is not a robots.txt", name)
	}
	return &RobotsFile{Name: name, Body: body, File: robots.Parse(body)}, nil
}

func fetchRobots(ctx context.Context, given string, access *Access) (*RobotsFile, error) {
	u, err := weburl.ParseInput(given)
	if err != nil {
		return nil, fmt.Errorf("%s is neither a file nor a URL: %w", given, err)
	}
	if u.Target() == "/" {
		u, _ = u.Resolve("/robots.txt") // cannot fail
	}
	base, err := fetch.NewBase(access.For(u))
	if err != nil {
		return nil, err
	}
	defer base.CloseIdleConnections()
	result, err := robotscache.Fetch(ctx, base, u, robotscache.Options{Timeout: -1})
	if err != nil {
		return nil, err
	}
	if fetch.IsNoSuchHost(result.Err) {
		return nil, fmt.Errorf("%s is not a file, and %w", given, result.Err)
	}
	found := &RobotsFile{Name: u.String(), URL: u, File: result.File, Fetch: result}
	if result.File != nil {
		found.Body = result.Copy.Body
	}
	return found, nil
}

// Notices tell, each in a clause, where crawlers do not read the file as its author sees it.
func (r *RobotsFile) Notices() (clauses []string) {
	skipsLines := false
	for _, f := range robots.Lint(r.Body, robots.LintOptions{SkipProofs: true}) {
		switch f.Code {
		case robots.CodeNotRobotsTxt, robots.CodeOverSize, robots.CodeEncoding:
			clauses = append(clauses, fmt.Sprintf("%s:%d: %s", r.Name, f.Line, strings.TrimSuffix(f.Message, ".")))
		case robots.CodeTypo, robots.CodeUnsupportedDirective, robots.CodeSeveralOnALine, robots.CodeRuleOutsideGroup:
			skipsLines = true
		}
	}
	if skipsLines && !r.File.HasRules() {
		clauses = append(clauses, r.Name+" has no rule that a crawler can read, so everything is allowed; 'crawlvet lint' says why")
	}
	return clauses
}
