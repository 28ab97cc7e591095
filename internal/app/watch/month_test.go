package watch

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/option"
	"github.com/crawlvet/crawlvet/internal/store"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

const day = 24 * time.Hour

// killer stops a watcher at random requests and deliveries, and starts another that knows only the store.
type killer struct {
	mu     sync.Mutex
	random *rand.Rand
	kills  int
	kill   chan struct{}
}

func (k *killer) chance(oneIn int) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.random.IntN(oneIn) == 0
}

func (k *killer) strikes(oneIn int) bool {
	hit := k.chance(oneIn)
	if hit {
		signal(k.kill)
	}
	return hit
}

func (k *killer) keepRestarting(w *world) (stop func()) {
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for !isClosed(done) {
			stopWatcher := w.start()
			select {
			case <-k.kill:
				k.kills++
			case <-done:
			}
			stopWatcher()
		}
	})
	return func() {
		close(done)
		running.Wait()
	}
}

func TestAMonthOfAChangingSite(t *testing.T) {
	inWorld(t, func(w *world) {
		berlin, err := time.LoadLocation("Europe/Berlin")
		if err != nil {
			w.Fatal(err)
		}
		// Clocks go back on the 29th, when 02:30 comes twice.
		first := time.Date(2000, time.October, 1, 12, 0, 0, 0, berlin)
		time.Sleep(time.Until(first))
		until := func(days int, more time.Duration) { time.Sleep(first.Add(time.Duration(days)*day + more).Sub(w.now())) }
		w.site.RobotsEvery, w.site.CrawlEvery, w.site.Keep = option.Duration(2*time.Hour), "CRON_TZ=Europe/Berlin 30 2 * * *", 3

		k := &killer{random: rand.New(rand.NewPCG(1, 2)), kill: make(chan struct{}, 1)}
		w.onRequest = func() { k.strikes(60) }
		w.inbox.refuses, w.inbox.loses = func() bool { return k.strikes(4) }, func() bool { return k.strikes(4) }
		stop := k.keepRestarting(w)
		defer func() { stop() }()
		// within makes a change, and expects its alerts by the end of the next round.
		within := func(change func(), kinds ...string) []store.Alert {
			w.Helper()
			w.expect()
			change()
			time.Sleep(2*time.Hour + 10*time.Minute)
			return w.expect(kinds...)
		}
		rules := func(lines ...string) func() { return func() { w.server.Set("/robots.txt", Text(lines...)) } }

		until(2, 0) // a deploy ships the file of staging, and is rolled back two crawls later
		w.mentions(within(rules("User-agent: *", "Disallow: /"), "robots-changed")[0], "(9 indexable)", "line 2: Disallow: /")
		until(4, 0)
		within(rules(openRules), "mended robots-changed")

		until(6, 0) // the file is reworded
		within(rules("# our rules", "User-Agent: *", "Disallow: /cart", "Disallow: /cart/checkout"))

		until(8, 0) // a deploy ships noindex on every page, which the crawl sees too
		w.mentions(within(func() { w.everyPage(noindex) }, "indexability-lost")[0], "6 pages", "the whole site")
		until(10, 0) // its rollback misses a page
		within(func() { w.everyPage(nil); w.server.Set("/offer", noindex(shop()["/offer"])) }, "mended indexability-lost")
		until(11, 0)
		w.mentions(w.expect("indexability-lost")[0], "1 page", "/offer")
		w.everyPage(nil)
		until(12, 0)
		w.expect("mended indexability-lost")

		until(13, 0) // for two days, robots.txt answers 503 for three hours in every six
		began := w.now()
		w.server.Set("/robots.txt", func(rw http.ResponseWriter, r *http.Request) {
			if since := w.now().Sub(began); since < 2*day && since%(6*time.Hour) < 3*time.Hour {
				rw.WriteHeader(http.StatusServiceUnavailable)
			} else {
				Text(openRules)(rw, r)
			}
		})
		until(16, 0)
		w.mentions(w.expect("robots-unreachable", "mended robots-unreachable", "robots-unreachable", "mended robots-unreachable")[2], "It keeps failing")

		until(18, 0) // the laptop sleeps for three days, in which a link breaks, and wakes with no network
		w.offline.Store(true)
		w.slept.Add(int64(3 * day))
		w.server.Set("/shop/1", pageOf("/shop/1", "/typo"))
		time.Sleep(20 * time.Minute)
		w.expect()
		w.offline.Store(false)
		time.Sleep(10 * time.Minute)
		w.mentions(w.expect("new-errors")[0], "/typo")
		until(23, 0)
		w.everyPage(nil)
		until(24, 0)
		w.expect("mended new-errors")

		// With no kills, the crawls around the change of clocks can be counted.
		until(26, 0)
		stop()
		w.onRequest, stop = nil, func() {}
		w.server.Forget()
		stop = w.start()
		until(31, 0)
		w.expect()
		var crawled []string
		for _, r := range w.server.Requests() {
			if r.Target == "/offer" {
				crawled = append(crawled, r.At.Add(3*day).In(berlin).Format("Jan 2 15:04"))
			}
		}
		if want := []string{"Oct 28 02:30", "Oct 29 02:30", "Oct 30 02:30", "Oct 31 02:30", "Nov 1 02:30"}; !slices.Equal(crawled, want) {
			w.Errorf("crawled at %q", crawled)
		}

		db, err := store.ReadFile(w.Context(), w.site.DB)
		if err != nil {
			w.Fatal(err)
		}
		defer db.Close()
		runs, _ := db.History(w.Context(), "")
		kept := slices.DeleteFunc(slices.Clone(runs), func(run store.Run) bool { return !run.Kept })
		alerts, _ := db.Alerts(w.Context(), "", 100)
		if len(kept) != 3 || len(alerts) != 12 || slices.ContainsFunc(alerts, func(a store.StoredAlert) bool { return a.Unsent > 0 }) || k.kills < 20 {
			w.Errorf("%d of %d runs kept; %d kills; alerts: %+v", len(kept), len(runs), k.kills, alerts)
		}
		w.Logf("%d runs, %d kills", len(runs), k.kills)
	})
}
