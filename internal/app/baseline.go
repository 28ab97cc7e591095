package app

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/option"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

// NewJudge reads the gate's baseline, as the agent sees it, in order to judge a stored run.
func (a App) NewJudge(ctx context.Context, console Console, gate Gate, judged Source, agent robots.Agent) (*Judge, error) {
	j, err := gate.parse()
	if err != nil || gate.Baseline == "" {
		return j, err
	}
	db, err := a.Open(ctx, gate.Baseline)
	if err != nil {
		return nil, ofBaseline(err)
	}
	defer db.Close()
	before := anyRun
	if gate.baselineIsIn(judged.DB) {
		snapshot, err := db.SnapshotOf(ctx, judged.Name, judged.Run)
		if err != nil {
			return nil, err
		}
		before = snapshot.Run
		snapshot.Close()
	}
	return j, j.readBaseline(ctx, console, db, judged.Name, before, agent)
}

// baselineIsIn reports whether the baseline names that store, which need not exist yet.
func (g Gate) baselineIsIn(address string) bool {
	if g.Baseline == "" {
		return false
	}
	baseline, baselineErr := os.Stat(g.Baseline)
	own, ownErr := os.Stat(address)
	if baselineErr == nil && ownErr == nil {
		return os.SameFile(baseline, own)
	}
	baselinePath, _ := filepath.Abs(g.Baseline)
	ownPath, _ := filepath.Abs(address)
	return baselinePath == ownPath
}

// anyRun is the bound for a baseline in another store, all of whose runs may serve.
const anyRun = math.MaxInt

// readBaseline reads the best of the runs whose number is below before.
func (j *Judge) readBaseline(ctx context.Context, console Console, db *store.DB, name string, before int, agent robots.Agent) error {
	runs, err := db.History(ctx, name)
	if err != nil {
		return ofBaseline(err)
	}
	run := bestBaseline(runs, before)
	if run == 0 {
		console.notices("the store holds no earlier run to be the baseline, so every finding counts")
		return nil
	}
	snapshot, err := db.SnapshotOf(ctx, name, store.RunChoice(run))
	if err != nil {
		return ofBaseline(err)
	}
	defer snapshot.Close()
	crawl, err := audit.Load(snapshot)
	if err != nil {
		return ofBaseline(err)
	}
	view := crawl.View(agent, nil)
	console.notices(About("the baseline", view.Notices())...)
	j.baseline = checks.NewBaseline(view)
	return nil
}

// bestBaseline returns the best run to hold a later one against, or 0: the newest
// that covers it, or else that read the site, or else that came furthest.
func bestBaseline(runs []store.Run, later int) int {
	var judged store.Run // one in another store is taken to be of the whole site
	if i := slices.IndexFunc(runs, func(run store.Run) bool { return run.Number == later }); i >= 0 {
		judged = runs[i]
	}
	merit := func(run store.Run) int {
		switch {
		case run.Covers(judged):
			return int(store.Complete) + 2
		case run.ReadTheSite():
			return int(store.Complete) + 1
		}
		return int(run.Status)
	}
	var best store.Run
	for _, run := range slices.Backward(runs) {
		if run.Kept && run.Number < later && (best.Number == 0 || merit(run) > merit(best)) {
			best = run
		}
	}
	return best.Number
}

func ofBaseline(err error) error { return option.Errorf("%s: %w", option.Name("baseline"), err) }
