package app

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/option"
	"github.com/crawlvet/crawlvet/internal/policy/logs"
	"github.com/crawlvet/crawlvet/internal/read/urllist"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

const notedInvalidRows = 10

// Inputs are what a crawl needs besides its [Spec], and which is not plain data or is secret.
type Inputs struct {
	Console
	Secrets Secrets
	// Transport, if set, stands in for the Secrets and for the Spec's Network and
	// Pace. It is for a Go program, which can bring its own dialer or TLS settings.
	Transport *Transport
}

// Transport is a crawl's network and pace in the terms of package fetch.
type Transport struct {
	Options fetch.Options
	Limits  fetch.Limits
}

// Job is a crawl that has passed its checks, with all its files read. Run it once.
type Job struct {
	// Location is the Spec's, with the default store filled in.
	Location
	Work   Work
	Plan   *engine.Plan
	Bounds engine.Bounds
	Limits fetch.Limits
	Access Access
	// File, if set, is the file that DB names, for a process that has other writers of it.
	File *store.Shared

	app   App
	base  *fetch.Base
	agent robots.Agent
	judge *Judge
	// ownBaseline means that the judge's baseline is an earlier run, which is read after the crawl.
	ownBaseline       bool
	keep, invalidRows int
}

// Prepare checks a crawl and reads the files that it names, so that a mistake
// shows before the first request and not after the last. It stores nothing.
func (a App) Prepare(ctx context.Context, spec Spec, in Inputs) (*Job, error) {
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	j := a.newJob(&spec)
	if err := j.chooseTransport(&spec, in); err != nil {
		return nil, err
	}
	if err := j.readURLs(ctx, &spec, in.Console); err != nil {
		return nil, err
	}
	if err := j.readOverride(ctx, spec.Robots, in.Console); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(spec.Sitemaps, passwordInURL.MatchString) {
		in.notef("The name and password in a sitemap's URL are not sent; give them with %s.", option.Name("user"))
	}
	if meant := robots.LookupAgent(spec.Obey).Suggestion(); spec.Obey != "" && meant != "" {
		in.notef("%s is no known agent to obey. Did you mean %s?", spec.Obey, meant)
	}
	if err := j.prepareJudge(ctx, spec.Gate, in.Console); err != nil {
		return nil, err
	}
	if err := j.connect(ctx, spec.Lists); err != nil {
		return nil, err
	}
	return j, nil
}

// newJob needs a valid Spec.
func (a App) newJob(spec *Spec) *Job {
	j := &Job{app: a, Location: spec.Location, Work: spec.Work, Plan: spec.plan(), Bounds: spec.bounds(), keep: spec.Keep}
	j.agent, _ = LookupAgent(spec.Agent)
	return j
}

func (j *Job) prepareJudge(ctx context.Context, gate Gate, console Console) (err error) {
	j.ownBaseline = gate.baselineIsIn(j.DB)
	if j.ownBaseline {
		gate.Baseline = ""
	}
	j.judge, err = j.app.NewJudge(ctx, console, gate, Source{Location: j.Location}, j.agent)
	return err
}

func (j *Job) chooseTransport(spec *Spec, in Inputs) error {
	if in.Transport != nil {
		j.Access, j.Limits = Access{Options: in.Transport.Options}, in.Transport.Limits
		return nil
	}
	access, err := spec.Access(in.Secrets)
	if err == nil {
		j.Access, j.Limits = *access, spec.FetchLimits()
	}
	return err
}

// readURLs fills in the seeds and the list, and names the store after the first of them.
func (j *Job) readURLs(ctx context.Context, spec *Spec, console Console) error {
	opts, err := spec.options()
	if err != nil {
		return err
	}
	opts.SkipLine = logs.WhyNotReplay
	stats, err := ReadLists(ctx, console, spec.Seeds, spec.Input, opts, func(row *urllist.Row) error {
		switch {
		case row.Source == "" && row.Err != nil:
			return errors.New(row.Problem())
		case row.Source == "":
			j.Plan.Seeds = append(j.Plan.Seeds, row.URL)
		case row.Err == nil:
			j.Plan.List = append(j.Plan.List, row.URL)
		default:
			j.noteInvalid(console, row)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(spec.Input) > 0 {
		console.notef("%s", stats)
	}
	for _, urls := range [][]weburl.URL{j.Plan.Seeds, j.Plan.List} {
		if len(urls) > 0 {
			j.DB = cmp.Or(j.DB, defaultStore(urls[0]))
		}
	}
	return nil
}

func (j *Job) noteInvalid(console Console, row *urllist.Row) {
	if j.invalidRows++; j.invalidRows <= notedInvalidRows {
		console.notef("%s", row.Problem())
	}
}

func (j *Job) readOverride(ctx context.Context, given string, console Console) error {
	if given == "" {
		return nil
	}
	file, err := LoadRobots(ctx, console, given, func() (*Access, error) { return &j.Access, nil })
	if err != nil {
		return err
	}
	if err := file.Unreachable(); err != nil {
		return err
	}
	console.notices(file.Notices()...)
	j.Plan.Override = &store.Override{Name: file.Name, Body: file.Body[:min(len(file.Body), robots.MaxSize+1)]}
	return nil
}

// connect makes the crawl's transport, and checks that the seeds' hosts exist.
func (j *Job) connect(ctx context.Context, lists Lists) (err error) {
	site, _ := lists.BaseURL() // validated with the Spec
	j.Access.Options = j.Plan.Network(j.Access.For(slices.DeleteFunc([]weburl.URL{site}, weburl.URL.IsZero)...))
	if err := j.holdCookies(); err != nil {
		return err
	}
	if j.base, err = fetch.NewBase(j.Access.Options); err != nil {
		return err
	}
	return j.Plan.Check(ctx, j.base)
}
