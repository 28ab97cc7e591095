package app

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/option"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

// CompareRequest names two runs, and what to compare of them.
type CompareRequest struct {
	Old, New Source
	Agent    robots.Agent
	// Map has entries FROM=TO, each of which reads one host or origin as another.
	Map []string
	// Only names the fields to compare; if it is empty, all are.
	Only []string
}

// Comparison is what differs between two runs.
type Comparison struct {
	*audit.Comparison
	Old, New store.Info
	// Loss is what has gone of the pages that were indexable.
	Loss audit.Loss
	// Notices are clauses that explain the changes.
	Notices []string
}

// Fails reports whether a verdict changed, a page that was indexable no longer is, or most such pages are gone.
func (c *Comparison) Fails() bool {
	return c.Counts[audit.FieldVerdict] > 0 || c.LostIndexability > 0 || c.Loss.IsMost()
}

// Compare reads two runs, of one store or of two, and finds what differs.
func (a App) Compare(ctx context.Context, console Console, r CompareRequest) (*Comparison, error) {
	hosts, err := audit.ParseHostMap(r.Map)
	if err != nil {
		return nil, option.Errorf("%s %w", option.Name("map"), err)
	}
	for _, name := range r.Only {
		if known := audit.ComparedFields(); !slices.Contains(known, name) {
			return nil, option.Errorf("%s %q: the fields are %s", option.Name("only"), name, strings.Join(known, ", "))
		}
	}
	if r.Old.Location == r.New.Location && r.Old.Run == store.PreviousRun && r.New.Run == store.LatestRun {
		if r.Old.Run, err = a.runToCompareWith(ctx, console, r.New.Location); err != nil {
			return nil, err
		}
	}
	before, err := a.readSide(ctx, console, "the old crawl", r.Old, r.Agent)
	if err != nil {
		return nil, err
	}
	beforeAsSent := before.WithoutScripts()
	before.SpillLinks()
	runtime.GC() // so that the second crawl's links take their room
	after, err := a.readSide(ctx, console, "the new crawl", r.New, r.Agent)
	if err != nil {
		return nil, err
	}
	if r.Old.Location == r.New.Location && r.Old.Run != r.New.Run && before.Run >= after.Run {
		return nil, option.Errorf("%s %d: name a run before run %d, which is the latest that finished", option.Name("run"), before.Run, after.Run)
	}
	if before.ShowsScripts() != after.ShowsScripts() {
		console.notices("only one of the crawls was rendered, so their pages are compared as they were sent")
		before, after = beforeAsSent, after.WithoutScripts()
	}
	if hosts, err = hosts.Fit(before.Crawl, after.Crawl); err != nil {
		return nil, option.Errorf("%s: %w", option.Name("map"), err)
	}
	if unused := hosts.Unused(before.Crawl, after.Crawl); len(unused) > 0 {
		return nil, option.Errorf("%s: neither crawl met %s; they are of %s and %s",
			option.Name("map"), strings.Join(unused, " or "), before.Home().Name, after.Home().Name)
	}
	c := &Comparison{Comparison: audit.Compare(before, after, hosts, r.Only...), Old: before.Info, New: after.Info}
	if old, now := hosts.Origin(before.Home().Name), hosts.Origin(after.Home().Name); old != now {
		c.Notices = []string{fmt.Sprintf("the crawls are of %s and %s; to compare them page by page, add --map %s=%[1]s", old, now, after.Home().Name)}
	} else if len(r.Only) == 0 || slices.Contains(r.Only, audit.FieldPresent) || slices.Contains(r.Only, audit.FieldIndexable) {
		c.Loss = audit.TakeInventory(before).LossIn(after)
	}
	if c.Loss.IsMost() {
		c.Notices = append(c.Notices, c.Loss.String())
	}
	return c, nil
}

// runToCompareWith passes over runs that saw less than the latest did, since a
// loss on a page that they lack would pass for no change.
func (a App) runToCompareWith(ctx context.Context, console Console, where Location) (store.RunChoice, error) {
	db, err := a.Open(ctx, where.DB)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	runs, err := db.History(ctx, where.Name)
	runs = slices.DeleteFunc(runs, func(run store.Run) bool { return !run.Kept || !run.Status.Finished() })
	if err != nil || len(runs) < 2 {
		return store.PreviousRun, err
	}
	previous, best := runs[len(runs)-2].Number, bestBaseline(runs, runs[len(runs)-1].Number)
	if best != previous {
		console.notices(fmt.Sprintf("run %d saw only a part of the site, so the comparison is with run %d", previous, best))
	}
	return store.RunChoice(best), nil
}

func (a App) readSide(ctx context.Context, console Console, which string, source Source, agent robots.Agent) (view *audit.View, err error) {
	err = a.View(ctx, Console{Loading: console.Loading}, source, agent, nil, func(read *audit.View, _ *store.Snapshot) error {
		view = read
		console.notices(About(which, view.Notices())...)
		return nil
	})
	return view, err
}
