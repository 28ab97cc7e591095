package app_test

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/option"
	"github.com/crawlvet/crawlvet/internal/store"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/robots"
)

var useCases app.App

func specFor(t *testing.T, site *Server) app.Spec {
	spec := app.NewSpec()
	spec.Seeds, spec.DB, spec.Rate = []string{site.URL}, filepath.Join(t.TempDir(), "s.db"), 0
	return spec
}

func prepare(t *testing.T, spec app.Spec) *app.Job {
	t.Helper()
	job, err := useCases.Prepare(t.Context(), spec, app.Inputs{})
	if err != nil {
		t.Fatal(err)
	}
	return job
}

func history(t *testing.T, spec app.Spec) []app.HistoryRow {
	t.Helper()
	rows, err := useCases.History(t.Context(), spec.Location, robots.LookupAgent(app.DefaultAgent))
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestValidateNamesEveryFieldAtFault(t *testing.T) {
	spec := app.NewSpec()
	spec.Seeds = []string{"a.test"}
	if err := spec.Validate(); err != nil {
		t.Fatalf("the defaults: %v", err)
	}
	spec.Keep, spec.Rate, spec.MaxDepth, spec.Fresh, spec.Resume = 0, -1, new(-1), true, true
	spec.Exclude, spec.Sitemaps, spec.Agent, spec.FailOn = []string{"x"}, []string{"map.xml"}, "", []string{"no-such-code"}
	spec.Base, spec.Resolve, spec.Concurrency = "/", []string{"a"}, -1
	var named []option.Name
	for _, err := range option.Errors(spec.Validate()) {
		named = append(named, err.Name())
	}
	want := []option.Name{"keep", "rate", "max-depth", "fresh", "exclude", "sitemap", "agent", "fail-on", "base", "resolve", "concurrency"}
	if !slices.Equal(named, want) {
		t.Errorf("named %q", named)
	}
	for _, name := range named {
		if !slices.ContainsFunc(option.Of(&spec), func(o option.Option) bool { return o.Name == name }) {
			t.Errorf("%s is no option of a Spec", name)
		}
	}
}

// interrupted runs a crawl of / and /slow, and stops it during the second request.
func interrupted(t *testing.T) (*Server, app.Spec) {
	ctx, stop := context.WithCancel(t.Context())
	site := Start(t, Routes{"/": HTML("<title>Home</title><a href=/slow>Slow</a>"), "/slow": func(http.ResponseWriter, *http.Request) {
		stop()
		panic(http.ErrAbortHandler)
	}})
	spec := specFor(t, site)
	result, err := prepare(t, spec).Run(ctx, app.Hooks{})
	if err != nil || !result.Ending.Interrupted || !result.Incomplete() || result.Audit != nil {
		t.Fatalf("%+v, %v", result, err)
	}
	site.Set("/slow", HTML("<title>Slow</title>Done"))
	return site, spec
}

func TestAStoppedCrawlResumesFromTheSameSpec(t *testing.T) {
	t.Parallel()
	site, spec := interrupted(t)
	if rows := history(t, spec); len(rows) != 1 || rows[0].Status != app.Unfinished || rows[0].Summary.Indexable != 1 {
		t.Errorf("while stopped: %+v", rows)
	}
	result, err := prepare(t, spec).Run(t.Context(), app.Hooks{})
	if err != nil || result.Incomplete() || result.Run != 1 || result.Audit.Indexable != 2 || site.Count("/") != 1 {
		t.Fatalf("%+v, %v, after %q", result, err, site.Targets())
	}
	if rows := history(t, spec); len(rows) != 1 || rows[0].Status != app.Complete || *rows[0].Summary != result.Audit.Summary {
		t.Errorf("at the end: %+v", rows)
	}
}

func TestARunThatWasNeverAuditedLeavesATrueRow(t *testing.T) {
	t.Parallel()
	_, spec := interrupted(t)
	spec.Fresh, spec.Keep = true, 1
	for range 2 {
		if _, err := prepare(t, spec).Fetch(t.Context(), app.Hooks{}); err != nil {
			t.Fatal(err)
		}
	}
	rows := history(t, spec)
	for i, want := range []store.Summary{{URLs: 2, Indexable: 1}, {URLs: 2, Indexable: 2}, {URLs: 2, Indexable: 2}} {
		if row := rows[i]; row.Summary == nil || row.Summary.URLs != want.URLs || row.Summary.Indexable != want.Indexable || row.Kept != (i == 2) {
			t.Errorf("%+v has %+v", row, row.Summary)
		}
	}
}

func TestAnInterruptedAuditPassesNoGate(t *testing.T) {
	t.Parallel()
	spec := specFor(t, Start(t, Routes{"/": Links("/gone")}))
	spec.FailOn = []string{"error"}
	ctx, stop := context.WithCancel(t.Context())
	result, err := prepare(t, spec).Run(ctx, app.Hooks{Auditing: stop})
	if err != nil || !result.AuditStopped || !result.Incomplete() || result.Status != store.Complete {
		t.Fatalf("%+v, %v", result, err)
	}
}

func TestCrawlsRunSideBySideInOneProcess(t *testing.T) {
	t.Parallel()
	var crawls sync.WaitGroup
	for range 3 {
		job := prepare(t, specFor(t, Start(t, Routes{"/": Links("/gone")})))
		crawls.Go(func() {
			if result, err := job.Run(t.Context(), app.Hooks{}); err != nil || result.Totals.Fetched != 2 || result.Audit.Errors != 1 {
				t.Errorf("%+v, %v", result, err)
			}
		})
	}
	crawls.Wait()
}

func TestResumingWithAnotherScopeNamesTheField(t *testing.T) {
	t.Parallel()
	_, spec := interrupted(t)
	spec.Assets = true
	_, err := prepare(t, spec).Run(t.Context(), app.Hooks{})
	if named, ok := errors.AsType[*option.Error](err); !ok || named.Name() != "assets" {
		t.Errorf("%v", err)
	}
}
