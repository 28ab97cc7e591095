package engine_test

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/weburl"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const home = "http://a.test"

// rig is a site in memory, a store, and the settings of the next run.
type rig struct {
	*testing.T
	site    *Server
	db      *store.DB
	plan    engine.Plan
	bounds  engine.Bounds
	limits  fetch.Limits
	network fetch.Options
	notices []string
	end     engine.Ending
}

// withSite runs a test under a fake clock, on a crawl of http://a.test/.
func withSite(t *testing.T, routes Routes, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, site: InMemory(t, routes)}
		r.network = fetch.Options{Dial: r.site.Dial, LookupIP: r.site.LookupIP}
		r.plan.Seeds = urls(home)
		r.db = testpg.OpenStore(t)
		defer r.db.Close()
		test(r)
	})
}

func urls(texts ...string) (all []weburl.URL) {
	for _, text := range texts {
		u, err := weburl.Parse(text)
		if err != nil {
			panic(err)
		}
		all = append(all, u)
	}
	return all
}

func (r *rig) try(ctx context.Context) error {
	base, err := fetch.NewBase(r.plan.Network(r.network))
	if err != nil {
		return err
	}
	defer base.CloseIdleConnections()
	if err := r.plan.Check(ctx, base); err != nil {
		return err
	}
	notices := make(chan string, 100)
	opts := engine.Options{Bounds: r.bounds, Pacer: fetch.NewPacer(base, r.limits), Notify: func(s string) { notices <- s }}
	r.end, err = engine.RunLocal(ctx, r.db, &r.plan, opts, nil)
	for close(notices); len(notices) > 0; {
		r.notices = append(r.notices, <-notices)
	}
	return err
}

// run crawls, and expects that status.
func (r *rig) run(want store.Status) {
	r.Helper()
	if err := r.try(r.Context()); err != nil || r.end.Status != want {
		r.Fatalf("the crawl ended %v (%+v, %v), want %v\nrows: %v", r.end.Status, r.end, err, want, r.rows())
	}
}

// rows gives each page that a reader sees as its status, or else its state.
// It also checks the stored totals against them.
func (r *rig) rows() map[string]string {
	r.Helper()
	snapshot, err := r.db.Snapshot(context.Background(), "")
	if err != nil {
		r.Fatal(err)
	}
	defer snapshot.Close()
	rows, counts := map[string]string{}, map[store.State]int{}
	err = snapshot.EachBrief(func(row store.Brief) error {
		if !row.IsSitemap || row.State == store.Queued {
			counts[row.State]++
		}
		if key := strings.TrimPrefix(row.URL.URL, home); row.IsSitemap {
			return nil
		} else if row.State == store.Fetched {
			rows[key] = fmt.Sprint(row.Status)
		} else {
			rows[key] = row.State.String()
		}
		return nil
	})
	totals := snapshot.Totals
	if err != nil || [4]int{totals.Queued, totals.Fetched, totals.Blocked, totals.Failed} !=
		[4]int{counts[store.Queued], counts[store.Fetched], counts[store.Blocked], counts[store.Failed]} {
		r.Fatalf("totals %+v, rows by state %v, error %v", totals, counts, err)
	}
	return rows
}

// expect compares all rows with pairs of a URL and what it should be.
func (r *rig) expect(pairs ...string) {
	r.Helper()
	want := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		want[pairs[i]] = pairs[i+1]
	}
	if got := r.rows(); !maps.Equal(got, want) {
		r.Errorf("rows\n got %v\nwant %v", got, want)
	}
}

func (r *rig) requested(key string, want int) {
	r.Helper()
	if got := r.site.Count(key); got != want {
		r.Errorf("%s was requested %d times, want %d; all: %.40q", key, got, want, r.site.Targets())
	}
}

func (r *rig) told(text string) {
	r.Helper()
	if !strings.Contains(strings.Join(r.notices, "\n"), text) {
		r.Errorf("no notice says %q: %q", text, r.notices)
	}
}
