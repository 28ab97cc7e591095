package crawler

import (
	"cmp"
	"fmt"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

// Source names a stored run, and whose view of it is wanted. Only Store is needed.
type Source struct {
	Store, Name string // as in [Config]
	// Run is a run's number, [LatestRun] or [PreviousRun].
	Run int
	// Agent is the crawler whose rules and directives apply. Empty means Googlebot.
	// It need not be the one that the crawl obeyed.
	Agent string
}

// The runs that a [Source] can name without their numbers.
const (
	LatestRun   = 0  // the newest that has finished, or else the unfinished one
	PreviousRun = -1 // the kept run before that
)

func (s Source) location() app.Location { return app.Location{DB: s.Store, Name: s.Name} }

func (s Source) agent() (robots.Agent, error) {
	agent, err := app.LookupAgent(cmp.Or(s.Agent, app.DefaultAgent))
	return agent, asFieldsOf("Source", err)
}

func (s Source) choice() (store.RunChoice, error) {
	switch {
	case s.Run == LatestRun:
		return store.LatestRun, nil
	case s.Run == PreviousRun:
		return store.PreviousRun, nil
	case s.Run < 0:
		return 0, fmt.Errorf("Source.Run is %d, but runs are numbered from 1", s.Run)
	}
	return store.RunChoice(s.Run), nil
}
