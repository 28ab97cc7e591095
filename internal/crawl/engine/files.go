package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/internal/wire/pacer"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// fileFetcher answers the requests of one page that is being rendered. Each passes
// what a page's own request does: the verdict, the pace and the address guard.
type fileFetcher struct {
	engine *Engine
	claim  Claim
	batch  *batch       // takes the store's errors
	agent  robots.Agent // whose view is rendered
}

func (f *fileFetcher) fetch(ctx context.Context, request render.Request) render.Answer {
	u, err := weburl.Parse(request.URL)
	if err != nil {
		return render.Answer{Outcome: render.Denied, Reason: err.Error()}
	}
	for {
		rules, err := f.rulesFor(ctx, u)
		if err != nil {
			return failure(err)
		}
		verdict := f.judge(rules, u, request)
		if verdict.Outcome != render.Allowed || request.Type.VerdictOnly() {
			return verdict
		}
		answer, err := f.send(ctx, rules, u, request)
		if errors.Is(err, errRulesExpired) {
			continue
		} else if err != nil {
			return failure(err)
		}
		if vendor := page.ChallengeInFile(answer.Status, answer.Header, answer.Body); vendor != "" {
			return render.Answer{Outcome: render.Denied, Status: answer.Status, Reason: "a bot check (" + vendor + ") answered in its place"}
		}
		answer.Line, answer.Reason = verdict.Line, verdict.Reason
		return answer
	}
}

func failure(err error) render.Answer {
	if _, guarded := errors.AsType[*fetch.RefusedError](err); guarded {
		return render.Answer{Outcome: render.Denied, Reason: err.Error()}
	}
	return render.Answer{Outcome: render.Failed, Reason: describe(err)}
}

// judge gives Allowed only for a request that both the agent and our crawler may send.
func (f *fileFetcher) judge(rules *robotscache.Result, u weburl.URL, request render.Request) render.Answer {
	e := f.engine
	if _, guarded := errors.AsType[*fetch.RefusedError](rules.Err); guarded && rules.File == nil {
		return failure(rules.Err)
	} else if rules.File == nil {
		return render.Answer{Outcome: render.Failed, Reason: rules.Describe()}
	}
	theirs := rules.File.For(f.agent).Decide(u.Target())
	if !theirs.Allowed {
		return render.Answer{Outcome: render.Blocked, Line: theirs.Line, Reason: theirs.Rule}
	}
	if request.Type.VerdictOnly() {
		return render.Answer{Outcome: render.Allowed, Line: theirs.Line, Reason: theirs.Rule}
	}
	for _, agent := range []robots.Agent{e.rules.agent, f.agent} {
		if d := rules.File.For(agent).DecideCautiously(u.Target()); !d.Allowed {
			return render.Answer{Outcome: render.Denied, Line: d.Line, Reason: fmt.Sprintf("robots.txt line %d (%s)", d.Line, d.Rule)}
		}
	}
	if harm := e.harmOf(u, nil); harm != "" {
		return render.Answer{Outcome: render.Denied, Reason: harm}
	}
	// We add the credentials, so the browser's own defences against another site's scripts are no help.
	if from := request.Header.Get("Origin"); from != "" && e.opts.Pacer.SendsCredentials(u.Origin()) && !e.opts.Pacer.SendsCredentials(from) {
		return render.Answer{Outcome: render.Denied, Reason: "another site's script may not ask with your credentials"}
	}
	return render.Answer{Outcome: render.Allowed, Line: theirs.Line, Reason: theirs.Rule}
}

// errand returns a turn that has no host of its own, and so borrows one for each request.
func (f *fileFetcher) errand(ctx context.Context) *turn {
	t := &turn{engine: f.engine, claim: f.claim, batch: f.batch, requestCtx: ctx, storeCtx: f.batch.ctx}
	t.admission = &admission{ctx: ctx, clock: f.engine.clock, claim: &t.claim}
	return t
}

// rulesFor returns the fresh robots.txt of a URL's origin. Requests that need it at once share one fetch.
func (f *fileFetcher) rulesFor(ctx context.Context, u weburl.URL) (*robotscache.Result, error) {
	e := f.engine
	for {
		if rules := e.rules.cached(u.Origin()); rules.Fresh(e.clock.now()) {
			return rules, nil
		}
		ours := false
		rules, err, _ := e.rules.fetching.Do(u.Origin(), func() (any, error) {
			ours = true
			return f.obtainRules(ctx, u)
		})
		// Another page's fetch ends with that page.
		if err == nil || ours || ctx.Err() != nil {
			return rules.(*robotscache.Result), err
		}
	}
}

func (f *fileFetcher) obtainRules(ctx context.Context, u weburl.URL) (*robotscache.Result, error) {
	e, t := f.engine, f.errand(ctx)
	origin, err := e.crawl.OriginOf(t.storeCtx, u)
	if err != nil {
		f.batch.fail(err)
		return nil, err
	}
	known := t.knownRobots(origin)
	if known.Fresh(e.clock.now()) {
		return known, nil
	}
	transport := &robotsTransport{turn: t, repeat: known.Failure != nil, started: true}
	rules, err := e.rules.cache.Refresh(ctx, transport, origin.Origin)
	transport.close()
	if err != nil {
		return nil, err
	}
	fetched := []store.OriginRobots{{Origin: origin, Robots: rules.Record}}
	if _, err := e.crawl.Commit(t.storeCtx, &store.Batch{Robots: fetched}); err != nil {
		e.rules.forget(fetched)
		f.batch.fail(err)
		return nil, err
	}
	return rules, nil
}

var errRulesExpired = errors.New("robots.txt expired during the wait")

// send sends an allowed request at its host's pace.
func (f *fileFetcher) send(ctx context.Context, rules *robotscache.Result, u weburl.URL, request render.Request) (render.Answer, error) {
	e, t := f.engine, f.errand(ctx)
	host := &robotsTransport{turn: t}
	defer host.close()
	gate, err := host.gateFor(u)
	if err != nil {
		return render.Answer{}, err
	}
	gate.SetCrawlDelays(false, pacer.CrawlDelay{Origin: u.Origin(), Delay: rules.File.For(e.rules.agent).CrawlDelay()})
	pass, err := t.awaitForPage(gate, u)
	if err != nil {
		return render.Answer{}, err
	}
	if !rules.Fresh(e.clock.now()) {
		pass.Release()
		return render.Answer{}, errRulesExpired
	}

	req := &http.Request{Method: request.Method, URL: u.NetURL(), Header: request.Header}
	if len(request.Body) > 0 {
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(request.Body)), int64(len(request.Body))
	}
	sent := e.clock.now()
	resp, err := pass.RoundTrip(req.WithContext(ctx))
	if err != nil {
		e.observe(0, sent)
		return render.Answer{}, err
	}
	defer resp.Body.Close()
	e.observe(resp.StatusCode, sent)
	body, err := io.ReadAll(io.LimitReader(resp.Body, render.MaxFileBytes+1))
	return render.Answer{Outcome: render.Fetched, Status: resp.StatusCode, Header: resp.Header, Body: body}, err
}

// awaitForPage sits out a Crawl-delay however many requests are ahead, but not a host that keeps failing.
func (t *turn) awaitForPage(gate *pacer.Gate, u weburl.URL) (pacer.Pass, error) {
	patience := t.engine.opts.Patience()
	for {
		if pace := gate.Pace(); pace.BackOff >= giveUpAtBackOff && t.engine.clock.until(pace.BackOffUntil) > 0 {
			return pacer.Pass{}, errors.New("not requested: the host kept failing")
		}
		pass, err := t.admission.await(gate, u, patience)
		deferred, isDeferred := errors.AsType[*pacer.Deferred](err)
		if !isDeferred || deferred.Reason != wire.ReasonCrawlDelay || gate.Pace().CrawlDelay > patience {
			return pass, err
		}
	}
}

// borrowLocally is [Claim.Borrow] on one machine, where the gate alone keeps requests
// apart. The pace is stored if the host has asked for a wait, which a kill must not lose.
func (e *Engine) borrowLocally(ctx context.Context, host string) (fetch.Pace, func(fetch.Pace), error) {
	ctx = context.WithoutCancel(ctx)
	pace, err := e.crawl.Pace(ctx, host)
	return pace, func(pace fetch.Pace) {
		if until, _ := pace.NotBefore(); until.After(e.clock.now()) {
			_, _ = e.crawl.Commit(ctx, &store.Batch{Host: host, Pace: pace}) // the render's own commit meets the same error
		}
	}, err
}
