package main

import (
	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/flips"
	"github.com/crawlvet/crawlvet/robots"
)

// compareStored compares the files on the URLs of a stored crawl.
func (c *diffCommand) compareStored(cmd *cobra.Command, agents []robots.Agent) error {
	crawl, err := c.store.load(cmd)
	if err != nil {
		return err
	}
	after := crawl.View(agents[0], &audit.Draft{Name: c.after.name, File: c.after.file})
	tally := flips.NewTally(c.before.file, c.after.file, agents)
	for p := range after.All {
		if after.Drafted(p.Origin) {
			tally.Add(flips.Row{Given: p.Address, Address: p.Address, Target: p.Target()})
		}
	}
	c.addResults(tally.Results(), "", false)
	return nil
}
