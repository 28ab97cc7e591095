package main

import (
	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
)

// loadRobots reads a FILE|URL argument. An unreachable URL is an error.
func loadRobots(cmd *cobra.Command, arg string, network *networkFlags) (*app.RobotsFile, error) {
	source, err := tryRobots(cmd, arg, network)
	if err == nil {
		err = source.Unreachable()
	}
	return source, err
}

// tryRobots is loadRobots for a caller that can go on with unknown rules.
func tryRobots(cmd *cobra.Command, arg string, network *networkFlags) (*app.RobotsFile, error) {
	return app.LoadRobots(cmd.Context(), consoleOf(cmd), arg, network.access)
}
