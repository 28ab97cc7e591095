package watch

import (
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/option"
	"github.com/crawlvet/crawlvet/internal/output/report"
	"github.com/crawlvet/crawlvet/internal/store"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/robots"
)

func TestAChangedFileTellsLinesAgentsAndPages(t *testing.T) {
	inWorld(t, func(w *world) {
		w.once()
		w.server.Set("/robots.txt", Text("# reworded", "user-agent: *", "disallow: /cart", "disallow: /cart/x"))
		w.once()
		w.server.Set("/robots.txt", Text(openRules, "Disallow: /shop/"))
		w.server.Forget()
		alert := w.once("robots-changed")[0]
		w.mentions(alert, "[error] http://shop.test:", "line 3: Disallow: /shop/", "blocks 3 URLs (3 indexable) and cuts off 1 page for Googlebot", "http://shop.test/offer")
		if !slices.Contains(alert.Agents, "*") || w.server.Count("/shop/") > 0 {
			w.Errorf("agents %q; requests %q", alert.Agents, w.server.Targets())
		}
		w.once()
		// The old error behind /shop/ is not new when it is seen again. A noindex that came meanwhile is.
		w.server.Set("/robots.txt", Text(openRules))
		w.server.Set("/shop/1", noindex(pageOf("/shop/1")))
		w.mentions(w.once("mended robots-changed", "indexability-lost")[1], "/shop/1: noindex")
		w.server.Set("/robots.txt", Text(openRules, "Crawl-delay: 20"))
		w.server.Set("/a", noindex(pageOf("/a")))
		w.mentions(w.once("robots-changed", "indexability-lost")[0], "[info]", "Crawl-delay", "now 20")
		w.server.Set("/robots.txt", Answer(404, ""))
		w.mentions(w.once("robots-changed")[0], "[warning]", "It answers 404")
	})
}

func TestTheFirstRoundAlertsOnlyForAClosedSite(t *testing.T) {
	for _, c := range []struct {
		path   string
		closed http.HandlerFunc
		kind   string
	}{
		{"/robots.txt", Text("User-agent: *", "Disallow: /"), "robots-changed"},
		{"/robots.txt", Text("User-agent: Googlebot", "Disallow: /"), "robots-changed"},
		{"/robots.txt", Answer(503, ""), "robots-unreachable"},
		{"/", noindex(shop()["/"]), "indexability-lost"},
		{"/", Answer(500, ""), "indexability-lost"},
		{"/", Answer(401, ""), "indexability-lost"},
	} {
		inWorld(t, func(w *world) {
			w.server.Set(c.path, c.closed)
			w.once(c.kind)
			w.once()
			w.server.Set(c.path, shop()[c.path])
			w.once("mended " + c.kind)
			w.once()
		})
	}
}

func TestLostPagesAndNewErrors(t *testing.T) {
	inWorld(t, func(w *world) {
		w.site.Keep, w.site.Ignore = 1, []string{"broken-link=/ignored"}
		w.once()
		w.server.Set("/a", noindex(shop()["/a"]))
		w.server.Set("/shop/1", Answer(404, ""))
		if lost := w.once("indexability-lost")[0]; !slices.Equal(lost.URLs, []string{"http://shop.test/a", "http://shop.test/shop/1"}) {
			w.Errorf("%q", lost.URLs)
		}
		w.server.Set("/offer", pageOf("/offer", "/typo", "/ignored"))
		w.mentions(w.once("new-errors")[0], "1 new error (broken-link: 1)", "/typo")
		w.once()
		w.everyPage(nil)
		w.once("mended new-errors", "mended indexability-lost")
		w.once()
	})
}

func TestOneFailedRequestIsNoAlert(t *testing.T) {
	inWorld(t, func(w *world) {
		w.once()
		for _, path := range []string{"/robots.txt", "/", "/a", "/shop/1"} {
			for _, failure := range []http.HandlerFunc{Answer(503, ""), Answer(404, ""), HangUp} {
				w.server.Set(path, InTurn(failure, shop()[path]))
				w.once()
			}
		}
		// What was doubted once is still news when it proves real.
		w.server.Set("/shop/1", InTurn(Answer(404, ""), shop()["/shop/1"]))
		w.once()
		w.server.Set("/shop/1", Answer(404, ""))
		w.once("indexability-lost")
	})
}

func TestOurOwnNetworkIsNotTheSitesFault(t *testing.T) {
	inWorld(t, func(w *world) {
		w.once()
		w.offline.Store(true)
		if raised, err := w.watcher().Once(w.Context()); raised > 0 || !errors.Is(err, errOffline) {
			w.Errorf("offline: %d alerts, %v", raised, err)
		}
		w.offline.Store(false)
		w.silent.Store(true)
		w.once("robots-unreachable")
		w.silent.Store(false)
		w.once("mended robots-unreachable")
	})
}

func TestAHostThatIsGone(t *testing.T) {
	inWorld(t, func(w *world) {
		w.site.Seeds = []string{"http://shop.invalid"}
		w.mentions(w.once("robots-unreachable")[0], "no host named shop.invalid")
	})
}

func TestACrawlThatFails(t *testing.T) {
	inWorld(t, func(w *world) {
		w.once()
		w.server.Set("/shop/1", Answer(429, "", "Retry-After: 600"))
		w.mentions(w.once("crawl-failed")[0], "Retry-After")
		w.once()
		w.everyPage(nil)
		w.once("mended crawl-failed")
		w.server.Set("/robots.txt", Text(openRules, "User-agent: crawlvet", "Disallow: /"))
		w.mentions(w.once("robots-changed", "crawl-failed")[1], "forbade it to crawlvet")
	})
}

func TestMaintenanceIsOneAlertAndItsPauseIsKept(t *testing.T) {
	inWorld(t, func(w *world) {
		w.once()
		w.everyPage(func(http.HandlerFunc) http.HandlerFunc { return Answer(503, "", "Retry-After: 5400") })
		w.mentions(w.once("indexability-lost")[0], "503")
		w.server.Forget()
		w.everyPage(nil)
		time.Sleep(time.Hour)
		if _, err := w.watcher().Once(w.Context()); !errors.Is(err, errPaused) || w.server.Targets() != nil {
			w.Errorf("within the pause: %q, %v", w.server.Targets(), err)
		}
		w.once("mended indexability-lost")
	})
}

func TestOriginsThatShareAFileShareItsAlert(t *testing.T) {
	inWorld(t, func(w *world) {
		w.server.Set("shop.test/", Redirect("http://www.shop.test/"))
		w.server.Set("shop.test/robots.txt", Redirect("http://www.shop.test/robots.txt"))
		w.once()
		w.server.Set("/robots.txt", Text("User-agent: *", "Disallow: /"))
		w.mentions(w.once("robots-changed")[0], "(9 indexable)", "the start page is closed")
		w.server.Set("/robots.txt", Text(openRules))
		w.once("mended robots-changed")
		w.server.Set("/", noindex(shop()["/"]))
		w.mentions(w.once("indexability-lost")[0], "1 page cannot", "the start page")
	})
}

func TestAStartPageThatLeavesTheSiteIsLost(t *testing.T) {
	inWorld(t, func(w *world) {
		w.once()
		w.server.Set("shop.test/", Redirect("http://parked.test/"))
		w.mentions(w.once("indexability-lost")[0], "[error]", "redirects (301) to http://parked.test/")
	})
}

func TestTwoServersWithDifferentFilesAreNotAnAlertEachRound(t *testing.T) {
	inWorld(t, func(w *world) {
		defer w.start()()
		time.Sleep(5 * time.Minute)
		for range 6 {
			for _, rules := range []string{"User-agent: *\nDisallow: /", openRules} {
				w.server.Set("/robots.txt", Text(rules))
				time.Sleep(15 * time.Minute)
			}
		}
		w.mentions(w.expect("robots-changed", "mended robots-changed", "robots-changed")[2], "It keeps changing")
		time.Sleep(time.Hour)
		w.expect("mended robots-changed")
	})
}

func TestTrafficChoosesKeyPagesAndWeighsAlerts(t *testing.T) {
	inWorld(t, func(w *world) {
		w.once()
		db, err := store.OpenFile(w.Context(), w.site.DB)
		if err != nil {
			w.Fatal(err)
		}
		clicks := map[string]float64{"http://shop.test/": 20, "http://shop.test/offer": 60, "http://shop.test/shop/2": 20}
		if err := errors.Join(db.ReplaceTraffic(w.Context(), "", store.TrafficSource{Unit: "clicks"}, clicks), db.Close()); err != nil {
			w.Fatal(err)
		}
		w.once()
		w.server.Set("/robots.txt", Text(openRules, "Disallow: /shop/"))
		if alert := w.once("robots-changed")[0]; *alert.TrafficAtRisk != 0.8 || alert.URLs[0] != "http://shop.test/offer" {
			w.Errorf("%v at risk: %s", *alert.TrafficAtRisk, textOf(alert))
		}
		w.server.Set("/robots.txt", Text(openRules))
		w.once("mended robots-changed")

		stop := w.start()
		w.server.Set("/offer", noindex(shop()["/offer"]))
		time.Sleep(20 * time.Minute)
		stop()
		w.mentions(w.expect("indexability-lost")[0], "60 clicks (60")
		w.once()
		crawl, err := app.App{}.Load(w.Context(), app.Source{Location: w.site.Location})
		if err != nil {
			w.Fatal(err)
		}
		var page strings.Builder
		err = report.New(crawl.View(robots.LookupAgent(app.DefaultAgent), nil)).WriteBody(&page)
		if _, trend, _ := strings.Cut(page.String(), "<h3>Traffic at risk</h3>"); err != nil || !strings.Contains(trend, `class="figure">60`) || !strings.Contains(trend, ": not known") {
			w.Errorf("%v: %.600s", err, trend)
		}
	})
}

func TestARoundCostsAHandfulOfRequests(t *testing.T) {
	inWorld(t, func(w *world) {
		w.server.Set("/a", HTML(`<title>About</title><h1>About us</h1><p>We sell shoes.<script src="http://cdn.test/a.js"></script><img src="/a.png">`))
		defer w.start()()
		time.Sleep(10 * time.Minute)
		w.server.Forget()
		time.Sleep(15 * time.Minute)
		if got := slices.Sorted(slices.Values(w.server.Targets())); !slices.Equal(got, []string{"/", "/a", "/b", "/c", "/d", "/robots.txt", "/shop/"}) {
			w.Errorf("%q", got)
		}
	})
}

func TestSlowSitesAndALongCrawlDelayNoRound(t *testing.T) {
	inWorld(t, func(w *world) {
		var slow []Site
		for i := range 20 {
			site, host := w.site, "slow"+string(rune('a'+i))+".test"
			site.Seeds, site.DB = []string{"http://" + host}, filepath.Join(filepath.Dir(w.site.DB), "slow.db")
			site.Name = host
			slow = append(slow, site)
			w.server.Set(host+"/robots.txt", Hang)
		}
		w.site.RobotsEvery = option.Duration(10 * time.Second)
		w.server.Set("/shop/1", Hang) // which keeps the site's own crawl going
		defer w.start(slow...)()
		time.Sleep(10 * time.Second)
		w.server.Set("/robots.txt", Text(openRules, "Disallow: /b"))
		time.Sleep(15 * time.Second)
		w.expect("robots-changed")
	})
}

func TestCronLinesAcrossDaylightSaving(t *testing.T) {
	next, err := parseSchedule("CRON_TZ=Europe/Berlin 30 2 * * *")
	if err != nil {
		t.Fatal(err)
	}
	for last, want := range map[string]string{
		"2027-03-27T01:30:02Z": "2027-03-28T01:30:00Z", // 02:30 does not exist on that day
		"2027-10-30T00:30:02Z": "2027-10-31T00:30:00Z",
		"2027-10-31T00:30:02Z": "2027-11-01T01:30:00Z", // and on that one it comes twice
	} {
		from, _ := time.Parse(time.RFC3339, last)
		if got := next(from).UTC().Format(time.RFC3339); got != want {
			t.Errorf("after %s: %s, want %s", last, got, want)
		}
	}
	for _, bad := range []string{"", "0s", "-1h", "30 2 * *", "0 0 30 2 *", "often"} {
		if _, err := parseSchedule(bad); err == nil {
			t.Errorf("%q passed", bad)
		}
	}
}
