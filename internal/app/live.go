package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/option"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/weburl"
)

// liveWait is shorter than a crawl's, since a person is waiting.
const liveWait = option.Duration(30 * time.Second)

// LivePage is one URL, rendered just now.
type LivePage struct {
	View *audit.View
	// Hops are the URL and those that it redirects to, by HTTP or by script.
	Hops []*audit.Page
	// HTML and Screenshot are of the last hop that was rendered. They are nil if the browser gave none.
	HTML, Screenshot []byte
}

// RenderPage fetches and renders the spec's one seed. It is a crawl that follows no
// links, into a store that is thrown away, so it obeys and judges as any crawl does.
func (a App) RenderPage(ctx context.Context, spec Spec, in Inputs, hooks Hooks) (*LivePage, error) {
	folder, err := os.MkdirTemp("", "crawlvet-render-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	spec.Location, spec.Scope = Location{DB: filepath.Join(folder, "page.db")}, Scope{NoFollow: true, NoSitemaps: true}
	spec.Render, spec.Tabs, spec.MaxWait = true, 1, liveWait
	job, err := a.Prepare(ctx, spec, in)
	if err != nil {
		return nil, err
	}
	var results sync.Map // by address
	hooks.OnRender = func(u weburl.URL, result *render.Result) { results.Store(u.String(), result) }
	ending, err := job.Fetch(ctx, hooks)
	switch {
	case err != nil:
		return nil, err
	case ending.Interrupted:
		return nil, IncompleteError{context.Cause(ctx)}
	case ending.Totals.Fetched == 0 && len(ending.Waiting) > 0:
		return nil, IncompleteError{fmt.Errorf("the page was not fetched: %s", ending.Waiting[0].Reason)}
	}

	live := &LivePage{}
	err = a.View(ctx, Console{}, Source{Location: spec.Location}, job.agent, nil, func(view *audit.View, _ *store.Snapshot) error {
		live.View = view
		return nil
	})
	if err != nil {
		return nil, err
	}
	hops, loops := live.View.Find(job.Plan.Seeds[0].String()).Redirects()
	if live.Hops = hops; loops {
		live.Hops = hops[:len(hops)-1]
	}
	for _, hop := range live.Hops {
		if result, found := results.Load(hop.Address); found {
			live.HTML, live.Screenshot = result.(*render.Result).HTML, result.(*render.Result).Screenshot
		}
	}
	return live, nil
}
