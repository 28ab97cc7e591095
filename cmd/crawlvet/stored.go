package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

// read opens the crawl for as long as use runs.
func (s *storeFlags) read(ctx context.Context, use func(*store.Snapshot) error) error {
	return useCases.Read(ctx, s.source(), use)
}

// load reads the whole crawl, and says if its results are old or partial.
func (s *storeFlags) load(cmd *cobra.Command) (crawl *audit.Crawl, err error) {
	err = s.read(cmd.Context(), func(snapshot *store.Snapshot) error {
		if crawl, err = audit.Load(snapshot); err == nil {
			printNotices(cmd, crawl.Notices())
		}
		return err
	})
	return crawl, err
}

func printNotices(cmd *cobra.Command, notices []string) {
	for _, notice := range notices {
		fmt.Fprintln(cmd.ErrOrStderr(), "Note:", plain.Text(notice)+".")
	}
}

// viewFlags name a stored crawl and whose view of it is wanted.
type viewFlags struct {
	storeFlags
	agent, draft string
	network      networkFlags // for a draft that is a URL
}

func (f *viewFlags) register(cmd *cobra.Command) {
	f.storeFlags.register(cmd)
	registerReportedAgent(cmd, &f.agent)
	cmd.Flags().StringVar(&f.draft, "robots", "", "judge the crawl under this draft `FILE|URL`, in place of the site's robots.txt")
	f.network.register(cmd)
}

func registerReportedAgent(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVarP(name, "agent", "a", app.DefaultAgent, "report the view of this agent, by `NAME` or User-Agent header")
}

// reportedAgent looks up an --agent that does not repeat.
func reportedAgent(cmd *cobra.Command, name string) (robots.Agent, error) {
	flags := agentFlags{names: []string{name}}
	agents, err := flags.resolve(cmd)
	if err != nil {
		return robots.Agent{}, err
	}
	if len(agents) > 1 {
		return robots.Agent{}, fmt.Errorf("--agent %s: name one agent here, not several", name)
	}
	return agents[0], nil
}

// with reads the crawl for the agent, and keeps its snapshot open for as long as use runs.
func (f *viewFlags) with(cmd *cobra.Command, use func(*audit.View, *store.Snapshot) error) error {
	agent, err := reportedAgent(cmd, f.agent)
	if err != nil {
		return err
	}
	var draft *audit.Draft
	if f.draft != "" {
		source, err := loadForVerdicts(cmd, f.draft, &f.network)
		if err != nil {
			return err
		}
		draft = &audit.Draft{Name: source.Name, File: source.File, Body: source.Body}
	}
	return useCases.View(cmd.Context(), auditConsole(cmd), f.source(), agent, draft, use)
}
