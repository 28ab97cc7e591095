package store_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
)

// history is a store, on either database, whose runs have no pages.
type history struct {
	*testing.T
	db *store.DB
}

func newHistory(t *testing.T) history {
	db := testpg.OpenStore(t)
	t.Cleanup(func() { db.Close() })
	return history{t, db}
}

func (h history) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

// add ends a run for each status, as a crawl with that --keep would.
func (h history) add(name string, keep int, statuses ...store.Status) (last *store.Crawl) {
	h.Helper()
	for _, status := range statuses {
		var err error
		last, err = h.db.Create(h.Context(), store.Start{Name: name})
		h.must(err)
		h.must(last.SetStatus(h.Context(), status, ""))
		h.must(h.db.DropSurplus(h.Context(), name, keep))
	}
	return last
}

// expect takes the runs' numbers, with those that are no longer kept in brackets.
func (h history) expect(name, want string) []store.Run {
	h.Helper()
	runs, err := h.db.History(h.Context(), name)
	h.must(err)
	var got []string
	for _, run := range runs {
		got = append(got, fmt.Sprintf(map[bool]string{true: "%d", false: "(%d)"}[run.Kept], run.Number))
	}
	if strings.Join(got, " ") != want {
		h.Errorf("the runs are %q, want %s", got, want)
	}
	return runs
}

func TestKeep(t *testing.T) {
	const complete, limited, stopped = store.Complete, store.Limited, store.Stopped
	h := newHistory(t)
	for name, c := range map[string]struct {
		keep     int
		statuses []store.Status
		want     string
	}{
		"side by side":                          {10, []store.Status{complete, limited, complete}, "1 2 3"},
		"the oldest go":                         {2, []store.Status{complete, complete, complete, complete}, "(1) (2) 3 4"},
		"limited runs push out no complete one": {1, []store.Status{complete, complete, limited, limited}, "(1) 2 (3) 4"},
		"nor does a failed one":                 {1, []store.Status{complete, stopped}, "1 2"},
		"which pushes out no result at all":     {1, []store.Status{limited, stopped}, "1 2"},
		"an abandoned run keeps its row":        {10, []store.Status{complete, stopped, stopped, complete}, "1 (2) (3) 4"},
	} {
		t.Run(name, func(t *testing.T) {
			h := history{t, h.db}
			h.add(name, c.keep, c.statuses...)
			for i, run := range h.expect(name, c.want) {
				if run.Status != c.statuses[i] {
					t.Errorf("run %d is %v", run.Number, run.Status)
				}
			}
		})
	}
}

func TestChoosingARun(t *testing.T) {
	h := newHistory(t)
	h.add("", 3, store.Complete)
	if _, err := h.db.SnapshotOf(t.Context(), "", store.PreviousRun); !errors.Is(err, store.ErrNoPreviousRun) {
		t.Errorf("before the first run: %v", err)
	}
	h.add("", 3, store.Complete, store.Limited, store.Running)
	number := func(info *store.Info) int {
		if info == nil {
			return 0
		}
		return info.Run
	}
	for choice, want := range map[store.RunChoice]string{
		store.LatestRun: "run 3, newer 4, complete 2", store.PreviousRun: "run 2, newer 0, complete 0",
		store.NewestRun: "run 4, newer 0, complete 2", 3: "run 3, newer 0, complete 2",
		1: "run 1 is no longer kept", 5: "it has no run 5: the newest is run 4",
	} {
		s, err := h.db.SnapshotOf(t.Context(), "", choice)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("run %d, newer %d, complete %d", s.Run, number(s.Newer), number(s.LastComplete))
			s.Close()
		}
		if !strings.Contains(got, want) {
			t.Errorf("choice %d: got %s, want %s", choice, got, want)
		}
	}
}

func TestSummaryOutlivesItsRunButNotAResume(t *testing.T) {
	h, summary := newHistory(t), store.Summary{URLs: 4, Indexable: 3, Errors: 2, Warnings: 1}
	audit := func() {
		s, err := h.db.Snapshot(t.Context(), "")
		h.must(err)
		s.Close()
		h.must(h.db.SaveSummary(t.Context(), s.Info, summary))
	}
	crawl := h.add("", 1, store.Limited)
	audit()
	h.must(crawl.SetStatus(t.Context(), store.Complete, ""))
	if got := h.expect("", "1")[0].Summary; got != nil {
		t.Errorf("a resumed run has the summary %+v", got)
	}
	audit()
	h.add("", 1, store.Complete)
	if got := h.expect("", "(1) 2")[0].Summary; got == nil || *got != summary {
		t.Errorf("a dropped run has the summary %+v", got)
	}
}
