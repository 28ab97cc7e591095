package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/weburl"
)

// Hooks follow a crawl while it runs. Each may be nil.
type Hooks struct {
	// Log gets, at the info level, what a person should know at once.
	Log *slog.Logger
	// Progress is called a few times a second, from one goroutine, until fetching ends.
	Progress func(engine.Progress)
	// Auditing is called when fetching has ended and the audit begins.
	Auditing func()
	Observer engine.Observer
	// OnResponse is as in [engine.Options]. A crawl on a cluster does not call it.
	OnResponse func(u weburl.URL, status int, header http.Header, body []byte)
	// OnRender and Screenshots are likewise.
	OnRender    func(weburl.URL, *render.Result)
	Screenshots bool
}

func (h Hooks) withLog() Hooks {
	h.Log = cmp.Or(h.Log, slog.New(slog.DiscardHandler))
	return h
}

// Notify gives a notice to the Log.
func (h Hooks) Notify(message string) { h.Log.Info(message) }

// Run begins or resumes the crawl, and ends with its audit. To stop it, cancel
// ctx: the result then says that it was interrupted, and a job from the same
// Spec resumes it. A failure of the store is an [IncompleteError].
func (j *Job) Run(ctx context.Context, hooks Hooks) (*Result, error) {
	started, hooks := time.Now(), hooks.withLog()
	db, ending, err := j.crawl(ctx, hooks)
	if _, ofStore := errors.AsType[*store.Error](err); ofStore && !errors.Is(err, store.ErrDamaged) {
		return nil, IncompleteError{err}
	} else if err != nil {
		return nil, err
	}
	defer db.Close()
	result := &Result{Store: db.String(), Ending: ending, Elapsed: time.Since(started), InvalidRows: j.invalidRows}
	if hooks.Auditing != nil {
		hooks.Auditing()
	}
	if err := j.conclude(ctx, db, hooks, result); err != nil {
		return nil, err
	}
	j.tidy(ctx, db, hooks, ending)
	return result, nil
}

// Fetch is Run with no summary and no audit.
func (j *Job) Fetch(ctx context.Context, hooks Hooks) (engine.Ending, error) {
	hooks = hooks.withLog()
	db, ending, err := j.crawl(ctx, hooks)
	if err != nil {
		return ending, err
	}
	j.tidy(ctx, db, hooks, ending)
	return ending, db.Close()
}

// tidy drops the oldest runs once a new one has finished. If it cannot, the new run stands all the same.
func (j *Job) tidy(ctx context.Context, db *store.DB, hooks Hooks, ending engine.Ending) {
	if !ending.Status.Finished() || ctx.Err() != nil {
		return
	}
	if err := DropOldRuns(ctx, db, j.Name, j.keep); err != nil {
		hooks.Log.Warn("the oldest runs are left for the next crawl to drop", "error", err)
	}
}

// crawl works to the end, in this process or with the workers of a database.
// Unless there is an error, the caller must close the store.
func (j *Job) crawl(ctx context.Context, hooks Hooks) (*store.DB, engine.Ending, error) {
	defer j.base.CloseIdleConnections()
	j.Plan.BeforeDrop = func(ctx context.Context, db *store.DB) {
		if err := storeNewestRow(ctx, db, j.Name); err != nil {
			hooks.Log.Warn("the unfinished run leaves no figures in the history", "error", err)
		}
	}
	if j.app.OnCluster(j.DB) {
		return j.app.Cluster.Crawl(ctx, j, hooks)
	}
	if err := checkPath(j.DB); err != nil {
		return nil, engine.Ending{}, err
	}
	db, err := j.openFile(context.WithoutCancel(ctx))
	if err != nil {
		return nil, engine.Ending{}, err
	}
	ending, err := engine.RunLocal(ctx, db, j.Plan, engine.Options{
		Bounds: j.Bounds, Pacer: fetch.NewPacer(j.base, j.Limits), Concurrency: j.Work.Concurrency,
		Notify: hooks.Notify, Observer: hooks.Observer, OnResponse: hooks.OnResponse,
		Browser: j.Work.Options(), OnRender: hooks.OnRender, Screenshots: hooks.Screenshots,
	}, hooks.Progress)
	if err != nil {
		db.Close()
	}
	return db, ending, err
}

func (j *Job) openFile(ctx context.Context) (*store.DB, error) {
	if j.File != nil {
		return j.File.OpenToCrawl(ctx)
	}
	return store.OpenFile(ctx, j.DB)
}
