package main

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app/project"
	"github.com/crawlvet/crawlvet/internal/app/watch"
	"github.com/crawlvet/crawlvet/internal/option"
)

// configFlags name a project file, and one of its sites.
type configFlags struct{ path, site string }

func (c *configFlags) register(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&c.path, "config", "", usage)
	cmd.Flags().StringVar(&c.site, "site", "", "of a project with several sites, the one with this `HOST` or name")
}

const configUsage = "take options from the project `FILE`; flags beat it (default: ./" + project.DefaultFile + ", if no URL is given)"

// sites returns the sites of the project, each under the command's flags. It returns none if no file is to be read.
func (c *configFlags) sites(cmd *cobra.Command, given *watch.Site) ([]project.Site, error) {
	path := c.path
	if path == "" {
		if _, err := os.Stat(project.DefaultFile); len(given.Seeds)+len(given.Input) > 0 || errors.Is(err, fs.ErrNotExist) {
			return nil, c.refuseSite()
		}
		path = project.DefaultFile
	}
	p, err := project.Load(path)
	if err != nil {
		return nil, err
	}
	flags := flagsOf(cmd, given)
	sites := p.Sites
	which := []string{c.site}
	if len(sites) > 1 && len(given.Seeds) > 0 { // among several sites, URLs choose
		which, given.Seeds = given.Seeds, nil
	}
	if which[0] != "" {
		sites = nil
		for _, name := range which {
			site, err := p.Find(name)
			if err != nil {
				return nil, err
			}
			sites = append(sites, *site)
		}
	}
	var settled []*watch.Site
	for i := range sites {
		if sites[i], err = sites[i].Settle(flags); err != nil {
			return nil, err
		}
		settled = append(settled, &sites[i].Site)
	}
	watch.NameApart(settled) // --db may have put them in one store
	return sites, nil
}

func (c *configFlags) refuseSite() error {
	if c.site != "" {
		return errors.New("--site chooses among the sites of a project, so it needs --config")
	}
	return nil
}

func flagsOf(cmd *cobra.Command, given *watch.Site) project.Flags {
	return project.Flags{
		Values: given,
		Given: func(name option.Name) bool {
			return name == "url" && len(given.Seeds) > 0 || name == "input" && len(given.Input) > 0 || cmd.Flags().Changed(string(name))
		},
		Used: func(name option.Name) bool { return cmd.Flags().Lookup(string(name)) != nil },
	}
}

// readersOptions are what a project says to a command that reads a crawl.
var readersOptions = []option.Name{"db", "name", "agent", "ignore"}

// addConfigToReaders gives --config to each command that names a store and reads no project by itself.
func addConfigToReaders(commands []*cobra.Command) {
	for _, cmd := range commands {
		if f := cmd.Flags(); f.Lookup("db") == nil || f.Lookup("name") == nil || f.Lookup("config") != nil || cmd.Name() == "worker" {
			continue
		}
		config, run := &configFlags{}, cmd.RunE
		config.register(cmd, "take the store, the agent and the ignored findings from the project `FILE`")
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if err := config.setFlags(cmd); err != nil {
				return err
			}
			return run(cmd, args)
		}
	}
}

func (c *configFlags) setFlags(cmd *cobra.Command) error {
	if c.path == "" {
		return c.refuseSite()
	}
	p, err := project.Load(c.path)
	if err != nil {
		return err
	}
	found, err := p.Find(c.site)
	if err != nil {
		return err
	}
	isOpen := func(name option.Name) bool {
		flag := cmd.Flags().Lookup(string(name))
		return slices.Contains(readersOptions, name) && flag != nil && !flag.Changed
	}
	site, err := found.Settle(project.Flags{Used: isOpen})
	if err != nil {
		return err
	}
	for _, o := range option.Of(&site.Site) {
		if !isOpen(o.Name) || o.Name != "db" && o.Name != "name" && !site.Has(o.Name) {
			continue
		}
		for _, text := range o.Texts() {
			if err := cmd.Flags().Set(string(o.Name), text); err != nil {
				return err
			}
		}
	}
	return nil
}
