package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// maxLocalRobots is far past what counts, so that lint can still say how much is cut.
const maxLocalRobots = 64 << 20

// robotsSource is a robots.txt that the user gave as FILE or URL.
type robotsSource struct {
	name  string              // the path or the URL, for messages
	url   weburl.URL          // zero for a file
	body  []byte              // a whole file, or a download up to one byte past the cap
	file  *robots.File        // nil when a URL was unreachable
	fetch *robotscache.Result // nil for a file
}

// loadRobots reads a FILE|URL argument. An unreachable URL is an incompleteError.
func loadRobots(cmd *cobra.Command, arg string, network *networkFlags) (*robotsSource, error) {
	source, err := tryRobots(cmd, arg, network)
	switch {
	case err != nil:
		return nil, err
	case source.file == nil:
		return nil, incompleteError{fmt.Errorf("%s: %s", source.name, source.fetch.Describe())}
	}
	return source, nil
}

// tryRobots is loadRobots for a caller that can go on with unknown rules.
func tryRobots(cmd *cobra.Command, arg string, network *networkFlags) (*robotsSource, error) {
	if arg == "-" {
		return readRobots("standard input", cmd.InOrStdin())
	}
	file, err := os.Open(arg)
	if err == nil {
		defer file.Close()
		return readRobots(arg, file)
	}
	arg = plain.WithoutCredentials(arg)
	if !strings.Contains(arg, "://") && (!errors.Is(err, fs.ErrNotExist) || looksLikeFile(arg)) {
		return nil, err
	}
	u, err := weburl.ParseInput(arg)
	if err != nil {
		return nil, fmt.Errorf("%s is neither a file nor a URL: %w", arg, err)
	}
	if u.Target() == "/" {
		u, _ = u.Resolve("/robots.txt") // cannot fail
	}
	base, err := network.base(u)
	if err != nil {
		return nil, err
	}
	defer base.CloseIdleConnections()
	result, err := robotscache.Fetch(cmd.Context(), base, u, robotscache.Options{Timeout: -1})
	if err != nil {
		return nil, err
	}
	if fetch.IsNoSuchHost(result.Err) {
		return nil, fmt.Errorf("%s is not a file, and %w", arg, result.Err)
	}
	source := &robotsSource{name: u.String(), url: u, file: result.File, fetch: result}
	if result.File != nil {
		source.body = result.Copy.Body
	}
	return source, nil
}

// looksLikeFile keeps a mistyped file name from being asked for as a host.
func looksLikeFile(arg string) bool {
	first, _, _ := strings.Cut(arg, "/")
	return strings.HasSuffix(strings.ToLower(arg), ".txt") || strings.HasPrefix(arg, ".") ||
		!strings.ContainsAny(first, ".:") && first != "localhost"
}

func readRobots(name string, r io.Reader) (*robotsSource, error) {
	body, err := io.ReadAll(io.LimitReader(r, maxLocalRobots+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(body) > maxLocalRobots {
		return nil, fmt.Errorf("%s is larger than 64 MiB, so it is not a robots.txt", name)
	}
	return &robotsSource{name: name, body: body, file: robots.Parse(body)}, nil
}
