package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/crawlvet/crawlvet/internal/option"
)

// DefaultKeep is how many runs of a name are kept whole.
const DefaultKeep = 10

// RunChoice picks one run of a name: by its number, which is from 1, or as below.
type RunChoice int

const (
	// LatestRun is the newest finished run, or the unfinished one if none has finished.
	LatestRun RunChoice = -iota
	// PreviousRun is the kept run before LatestRun.
	PreviousRun
	// NewestRun is the newest run, finished or not.
	NewestRun
)

// Summary is what the audit of a run came to.
type Summary struct {
	URLs      int `json:"urls"`
	Indexable int `json:"indexable"`
	Errors    int `json:"errors"`
	Warnings  int `json:"warnings"`
	// TrafficAtRisk is the share, from 0 to 1, of the traffic that was stored at the time. It is nil if none was.
	TrafficAtRisk *float64 `json:"traffic_at_risk,omitempty"`
	// NoPage marks a run that got to read no page, as behind a bot check.
	NoPage bool `json:"no_page,omitempty"`
}

// Run is a row of a name's history.
type Run struct {
	Number           int
	Status           Status
	Started, Updated time.Time
	// Kept is false once only this row is left of the run.
	Kept bool
	// Summary is nil until [DB.SaveSummary], and again when the run is resumed.
	Summary *Summary
	Scope   ScopeRules // of a run that is kept
}

// ReadTheSite reports whether the run is complete, and got to read pages.
func (r Run) ReadTheSite() bool {
	return r.Status == Complete && (r.Summary == nil || !r.Summary.NoPage)
}

// Covers reports whether the run read the site, and left out no more of it than another was told to.
func (r Run) Covers(other Run) bool {
	within := func(a, b []string) bool {
		return !slices.ContainsFunc(a, func(pattern string) bool { return !slices.Contains(b, pattern) })
	}
	own, theirs := r.Scope, other.Scope
	includes := len(own.Include) == 0 || len(theirs.Include) > 0 && within(theirs.Include, own.Include)
	return r.ReadTheSite() && (!own.NoFollow || theirs.NoFollow) && includes && within(own.Exclude, theirs.Exclude)
}

// History returns every run that a name has had, oldest first.
func (db *DB) History(ctx context.Context, name string) (runs []Run, err error) {
	err = db.transact(ctx, &db.dialect.snapshot, func(t *txn) {
		t.existingRuns(name)
		runs = t.history(name)
	})
	return runs, err
}

func (t *txn) history(name string) (runs []Run) {
	var run Run
	var started, updated int64
	var summary, settings string
	const columns = "run, status, started, updated, summary"
	t.each("SELECT "+columns+", 1, settings FROM crawls WHERE name = ? UNION ALL SELECT "+columns+", 0, '{}' FROM dropped_runs WHERE name = ? ORDER BY 1",
		values{name, name}, values{&run.Number, &run.Status, &started, &updated, &summary, &run.Kept, &settings}, func() {
			run.Started, run.Updated, run.Summary = time.UnixMilli(started), time.UnixMilli(updated), nil
			if summary != "" {
				t.fail(json.Unmarshal([]byte(summary), &run.Summary))
			}
			var began Settings
			t.fail(json.Unmarshal([]byte(settings), &began))
			run.Scope = began.Scope
			runs = append(runs, run)
		})
	return runs
}

// SaveSummary stores the summary of a run as a snapshot showed it. It does nothing
// if the run has gone on since.
func (db *DB) SaveSummary(ctx context.Context, of Info, summary Summary) error {
	return db.transact(ctx, nil, func(t *txn) {
		t.exec("UPDATE crawls SET summary = ? WHERE name = ? AND run = ? AND updated = ?", toJSON(t, summary), of.Name, of.Run, of.Updated.UnixMilli())
	})
}

// Surplus returns the runs of a history that keep has no room for. Besides the
// newest keep, it spares the newest finished run, the newest complete one, and the
// widest that read the site: a spot check or a bot check must not push that out.
func Surplus(history []Run, keep int) []Run {
	kept := slices.DeleteFunc(slices.Clone(history), func(run Run) bool { return !run.Kept })
	var finished, complete, widest Run
	for _, run := range slices.Backward(kept) {
		if finished.Number == 0 && run.Status.Finished() {
			finished = run
		}
		if complete.Number == 0 && run.Status == Complete {
			complete = run
		}
		if run.ReadTheSite() && (widest.Number == 0 || run.Covers(widest) && !widest.Covers(run)) {
			widest = run
		}
	}
	return slices.DeleteFunc(kept[:max(0, len(kept)-keep)], func(run Run) bool {
		return slices.Contains([]int{finished.Number, complete.Number, widest.Number}, run.Number)
	})
}

// DropSurplus drops the [Surplus] runs of a name, but for their rows in its history.
func (db *DB) DropSurplus(ctx context.Context, name string, keep int) error {
	history, err := db.History(ctx, name)
	if err != nil {
		return err
	}
	for _, run := range Surplus(history, keep) {
		err := db.transact(ctx, nil, func(t *txn) {
			var id int64
			if t.each("SELECT id FROM crawls WHERE name = ? AND run = ? FOR UPDATE", values{name, run.Number}, values{&id}, nil); id != 0 {
				t.drop(id)
			}
		})
		if err != nil {
			return err
		}
	}
	return db.DropReplaced(ctx)
}

func (t *txn) drop(id int64) {
	defer func(prefix string) { t.prefix = prefix }(t.prefix)
	t.prefix = prefixOf(id)
	t.exec("INSERT INTO dropped_runs SELECT name, run, status, started, updated, summary FROM crawls WHERE id = ?", id)
	t.exec("DELETE FROM crawls WHERE id = ?", id)
	if t.dialect.isPostgres { // where it would wait for readers; see [DB.DropReplaced]
		return
	}
	for _, table := range crawlTables {
		t.checkIntegrity(table)
		t.exec("DROP TABLE " + table)
	}
}

// existingRuns is crawlsNamed for a name that must be in the store.
func (t *txn) existingRuns(name string) []crawlRow {
	runs := t.crawlsNamed(name)
	if len(runs) == 0 {
		t.fail(noSuchCrawl(name, t.crawlNames()))
	}
	return runs
}

func noSuchCrawl(name string, names []string) error {
	choice := fmt.Sprintf("%q", names[:min(len(names), 10)])
	switch choice = choice[1 : len(choice)-1]; {
	case len(names) == 0:
		return errors.New("it holds no crawl")
	case name == "":
		return option.Errorf("say which of its crawls with %s: %s", option.Name("name"), choice)
	}
	return fmt.Errorf("it holds no crawl named %q, but these: %s", name, choice)
}

// ErrNoPreviousRun reports that [PreviousRun] has nothing to stand for.
var ErrNoPreviousRun = errors.New("it holds no earlier run of that crawl")

// choose picks from runs, which are newest first, or fails the transaction.
func (t *txn) choose(runs []crawlRow, choice RunChoice) *crawlRow {
	if len(runs) == 0 {
		return nil
	}
	latest := max(0, slices.IndexFunc(runs, func(run crawlRow) bool { return run.Status.Finished() }))
	switch {
	case choice == NewestRun:
		return &runs[0]
	case choice == LatestRun:
		return &runs[latest]
	case choice == PreviousRun && latest+1 < len(runs):
		return &runs[latest+1]
	case choice == PreviousRun:
		t.fail(ErrNoPreviousRun)
		return nil
	}
	chosen := firstRun(runs, func(run crawlRow) bool { return run.Run == int(choice) })
	if newest := runs[0].Run; chosen == nil && int(choice) > newest {
		t.fail(fmt.Errorf("it has no run %d: the newest is run %d", choice, newest))
	} else if chosen == nil {
		t.fail(fmt.Errorf("run %d is no longer kept: only its row in the history is left", choice))
	}
	return chosen
}

func isComplete(run crawlRow) bool { return run.Status == Complete }

func firstRun(runs []crawlRow, matches func(crawlRow) bool) *crawlRow {
	if i := slices.IndexFunc(runs, matches); i >= 0 {
		return &runs[i]
	}
	return nil
}
