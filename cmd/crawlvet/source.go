package main

import (
	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// robotsSource is a robots.txt that the user gave as FILE or URL.
type robotsSource struct {
	name   string              // the path or the URL, for messages
	url    weburl.URL          // zero for a file
	body   []byte              // a whole file, or a download up to one byte past the cap
	file   *robots.File        // nil when a URL was unreachable
	fetch  *robotscache.Result // nil for a file
	loaded *app.RobotsFile
}

// loadRobots reads a FILE|URL argument. An unreachable URL is an error.
func loadRobots(cmd *cobra.Command, arg string, network *networkFlags) (*robotsSource, error) {
	source, err := tryRobots(cmd, arg, network)
	if err == nil {
		err = source.loaded.Unreachable()
	}
	return source, err
}

// tryRobots is loadRobots for a caller that can go on with unknown rules.
func tryRobots(cmd *cobra.Command, arg string, network *networkFlags) (*robotsSource, error) {
	f, err := app.LoadRobots(cmd.Context(), consoleOf(cmd), arg, network.access)
	if err != nil {
		return nil, err
	}
	return &robotsSource{f.Name, f.URL, f.Body, f.File, f.Fetch, f}, nil
}
