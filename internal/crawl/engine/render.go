package engine

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

const (
	// maxUnrendered is the number of pages waiting for a browser at which turns pause.
	// It bounds the HTML in the store, and how stale that is when its scripts are fetched.
	maxUnrendered   = 500
	unrenderedPause = time.Second
	maxRenderTries  = 2
	maxStoredErrors = 10
)

// StartBrowser returns the tabs for a crawl with these settings, or nil if it renders nothing.
// machine holds what each process decides for itself.
func StartBrowser(ctx context.Context, settings *store.RenderSettings, machine render.Options) (*render.Pool, error) {
	if settings == nil {
		return nil, nil
	}
	machine.Device, machine.RenderTime = render.Device(settings.Device), settings.Time
	return render.Start(ctx, machine)
}

// waitForBrowser returns the wait of a turn that would run too far ahead of the rendering, or nil.
func (t *turn) waitForBrowser(totals store.Totals) *Wait {
	if totals.Unrendered < maxUnrendered || t.claim.GiveUp {
		return nil
	}
	return &Wait{Host: t.claim.Host, Until: t.engine.clock.now().Add(unrenderedPause), Reason: fetch.ReasonRate}
}

// sourceOf packs a page that is to be rendered, and returns nil for any other response.
func (f *follower) sourceOf(x *exchange, facts page.Facts, html []byte) store.Source {
	if f.engine.crawl.Settings.Render == nil || !f.onSite || x.status != http.StatusOK || x.err != nil || !x.isHTML || x.truncated ||
		page.Challenge.Of(facts) != "" {
		return nil
	}
	return store.PackSource(x.header, html[:min(len(html), render.MaxFileBytes)])
}

// RenderNext renders the next page of the queue in the tab of that name, and commits it.
// It reports false if no page was free, or ctx ended. The claim has no Host, so each
// request borrows its own, and every commit ends with claim.Midway.
func (e *Engine) RenderNext(ctx context.Context, pool *render.Pool, tab string, claim Claim) (committed store.Committed, rendered bool, err error) {
	storeCtx := context.WithoutCancel(ctx)
	job, totals, err := e.crawl.TakeRender(storeCtx, tab)
	if err == nil {
		err = e.catchUp(storeCtx, totals)
	}
	if err != nil || job == nil {
		return committed, false, err
	}
	if claim.Borrow == nil {
		claim.Borrow = e.borrowLocally
	}
	b := newBatch(storeCtx, e, &claim, e.client.Detached())
	files := &fileFetcher{engine: e, claim: claim, batch: b, agent: robots.LookupAgent(e.crawl.Settings.Render.Agent)}
	source := render.Page{URL: job.URL.String(), Header: job.Header, Body: job.HTML, Screenshot: e.opts.Screenshots}
	result, err := pool.Render(ctx, source, files.fetch)
	if ctx.Err() != nil || errors.Is(err, render.ErrClosed) {
		return committed, false, nil
	} else if err != nil {
		return committed, false, err
	}

	outcome := &store.RenderResult{Job: job}
	if result.Incomplete == nil || !result.Incomplete.Cause.MayPass() || job.Attempts+1 >= maxRenderTries {
		if e.opts.OnRender != nil {
			e.opts.OnRender(job.URL, result)
		}
		e.readers.lend(int64(len(result.HTML)), false, func(r *reader) {
			f := &follower{engine: e, batch: b, reader: r, job: &job.Job, onSite: true}
			outcome.Rendering, outcome.Links = f.readRendered(job, result), r.links.Take()
		})
	}
	b.add(func(rows *store.Batch) { rows.Render = outcome })
	committed, err = b.commit(e.crawl.Commit, nil, claim.Midway)
	committed.Woken, _ = b.outcome()
	return committed, err == nil, err
}

// readRendered turns a browser's result into facts, and gathers its links.
func (f *follower) readRendered(job *store.RenderJob, result *render.Result) *store.Rendering {
	rendering := renderingOf(result)
	if result.HTML == nil {
		return rendering
	}
	header := maps.Clone(job.Header)
	header["Content-Type"] = []string{"text/html; charset=utf-8"}
	f.reader.scanner.AllAssets = f.engine.scope.Assets
	doc := f.reader.scanner.Scan(header, result.HTML)
	if result.Incomplete != nil { // a link that is there can be followed, but what else the page says may not be its last word
		doc.Links = slices.DeleteFunc(doc.Links, func(link page.Link) bool { return link.Kind != page.Anchor })
	} else {
		doc.Facts, rendering.RemovedNoindex = withStandingNoindex(doc.Facts, job.Facts, f.engine.clock.now())
		doc.Facts = page.Defects.With(doc.Facts, page.Defects.Of(job.Facts))
		rendering.Facts = f.engine.extract.Apply(doc.Facts, result.HTML)
	}
	for i := range doc.Links {
		doc.Links[i].Flags = doc.Links[i].Flags&^page.Late | page.ByScript // Google's limit is on files, not on what scripts build
	}
	f.shownAt, _ = weburl.Parse(result.HistoryURL) // zero if there is none
	f.unsettled = result.Incomplete != nil || result.Redirect != ""
	f.followPage(doc, &store.Response{})
	if to, err := f.job.URL.Resolve(result.Redirect); result.Redirect != "" && result.Incomplete == nil && err == nil {
		f.follow(f.engine.targets.classify(to), &page.Link{Kind: page.Refresh, Text: []byte("0"), Flags: page.ByScript})
	}
	return rendering
}

func renderingOf(result *render.Result) *store.Rendering {
	rendering := &store.Rendering{}
	if why := result.Incomplete; why != nil {
		rendering.Incomplete, rendering.Cause = why.Detail, string(why.Cause)
	}
	for _, r := range result.Resources {
		if u, err := weburl.Parse(r.URL); err == nil {
			r.URL = u.String() // as it was judged
		}
		rendering.Resources = append(rendering.Resources, store.Resource{
			URL: r.URL, Method: r.Method, Type: string(r.Type), Outcome: string(r.Outcome),
			Line: r.Line, Reason: r.Reason, Status: r.Status, Cut: r.Cut, InFrame: r.InFrame,
		})
	}
	for _, e := range result.Errors[:min(len(result.Errors), maxStoredErrors)] {
		rendering.Errors = append(rendering.Errors, store.ScriptError(e))
	}
	return rendering
}

// withStandingNoindex puts back a noindex of the HTML that a script has taken away,
// since a search engine that meets one may never run the script.
func withStandingNoindex(rendered, raw page.Facts, now time.Time) (_ page.Facts, removed bool) {
	before, after := page.Directives.Of(raw), page.Directives.Of(rendered)
	before = before[:max(0, len(before)-page.LateDirectives.Of(raw))]
	for _, directive := range before {
		agent := robots.LookupAgent(directive.Name)
		if page.RulesFor([]page.Directive{directive}, agent, now).Noindex && !page.RulesFor(after, agent, now).Noindex {
			after, removed = append(after, directive), true
		}
	}
	return page.LateDirectives.With(page.Directives.With(rendered, after), 0), removed
}
