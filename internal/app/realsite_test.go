package app_test

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/testkit/realsite"
	"github.com/crawlvet/crawlvet/weburl"
)

// realSite is what WordPress and DokuWiki have in common.
type realSite interface {
	AddContent(n int)
	SignIn() string
	EndSessions()
}

func onRealSites(t *testing.T, test func(t *testing.T, site *realsite.Site, admin realSite, spec app.Spec, secrets app.Secrets)) {
	run := func(t *testing.T, site *realsite.Site, admin realSite) {
		spec := app.NewSpec()
		spec.Seeds, spec.DB, spec.Rate, spec.MaxPages = []string{site.URL}, filepath.Join(t.TempDir(), "s.db"), 0, 3000
		spec.Insecure = true
		test(t, site, admin, spec, app.Secrets{Proxy: site.Proxy()})
	}
	t.Run("WordPress", func(t *testing.T) {
		w := realsite.StartWordPress(t)
		run(t, w.Site, w)
	})
	t.Run("DokuWiki", func(t *testing.T) {
		d := realsite.StartDokuWiki(t)
		d.SetOption("indexdelay", "0")
		run(t, d.Site, d)
	})
}

func crawlTo(t *testing.T, spec app.Spec, secrets app.Secrets, hooks app.Hooks, want store.Status) *app.Result {
	t.Helper()
	job, err := useCases.Prepare(t.Context(), spec, app.Inputs{Secrets: secrets})
	if err != nil {
		t.Fatal(err)
	}
	result, err := job.Run(t.Context(), hooks)
	if err != nil || result.Status != want {
		t.Fatalf("want %v: %+v, %v", want, result, err)
	}
	return result
}

func TestCrawlsOfRealSitesEnd(t *testing.T) {
	onRealSites(t, func(t *testing.T, _ *realsite.Site, admin realSite, spec app.Spec, secrets app.Secrets) {
		admin.AddContent(12)
		var indexable []int
		for _, spec.FollowNofollow = range []bool{false, true} {
			result := crawlTo(t, spec, secrets, app.Hooks{}, store.Complete)
			indexable = append(indexable, result.Audit.Indexable)
			t.Logf("%d fetched, %d indexable; learnt %v", result.Totals.Fetched, result.Audit.Indexable, result.Learnt.Traps)
		}
		if indexable[0] < 13 || indexable[1] < indexable[0] {
			t.Errorf("indexable pages: %v", indexable)
		}
	})
}

func TestASessionOnARealSiteIsKeptAndItsLossStopsTheCrawl(t *testing.T) {
	onRealSites(t, func(t *testing.T, site *realsite.Site, admin realSite, spec app.Spec, secrets app.Secrets) {
		admin.AddContent(3)
		secrets.Headers, spec.FollowNofollow = []string{"Cookie: " + admin.SignIn()}, true
		spec.Exclude = []string{"/*do=media", "/*do=index", "/*do=diff", "/*do=admin"} // which would be sampled, so that runs differ
		whole := crawlTo(t, spec, secrets, app.Hooks{}, store.Complete)
		acts := func(target string) bool {
			return strings.Contains(target, "logout") || strings.Contains(target, "nonce")
		}
		if i := slices.IndexFunc(site.Requests(), acts); i >= 0 || whole.Tally.Skipped[store.WantAction] == 0 {
			t.Fatalf("request %d acts, and %d links were skipped", i, whole.Tally.Skipped[store.WantAction])
		}

		const signedIn = 4
		var pages atomic.Int32
		spec.Conns = 1
		stopped := crawlTo(t, spec, secrets, app.Hooks{OnResponse: func(weburl.URL, int, http.Header, []byte) {
			if pages.Add(1) == signedIn {
				admin.EndSessions()
			}
		}}, store.Stopped)
		if waits := stopped.Ending.Waiting; stopped.Totals.Fetched > signedIn || len(waits) != 1 || !strings.Contains(waits[0].Reason, "the session has ended") {
			t.Fatalf("%+v", stopped.Ending)
		}
		secrets.Headers = []string{"Cookie: " + admin.SignIn()}
		if resumed := crawlTo(t, spec, secrets, app.Hooks{}, store.Complete); resumed.Run != stopped.Run || resumed.Totals.Fetched != whole.Totals.Fetched {
			t.Errorf("run %d fetched %d pages, and the whole one %d", resumed.Run, resumed.Totals.Fetched, whole.Totals.Fetched)
		}
	})
}
