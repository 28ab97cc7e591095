package survey_test

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/policy/origins"
	"github.com/crawlvet/crawlvet/internal/policy/survey"
	"github.com/crawlvet/crawlvet/internal/read/urllist"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

var closed = Text("User-agent: *", "Disallow: /")

// surveyed is a finished survey, in which all names that start with "shared" have one address.
type surveyed struct {
	access   map[robots.Access]int
	requests []Request
	took     time.Duration
	backlog  *origins.Backlog // after 20 seconds
}

func names(prefix string, n int) (all []string) {
	for i := range n {
		all = append(all, fmt.Sprintf("%s%d.test", prefix, i))
	}
	return all
}

func run(t *testing.T, hosts []string, answer http.HandlerFunc) (s surveyed) {
	synctest.Test(t, func(t *testing.T) {
		site := InMemory(t, Routes{"*": answer})
		transport, err := origins.NewTransport(fetch.Options{Dial: site.Dial, LookupIP: func(ctx context.Context, host string) ([]netip.Addr, error) {
			if strings.HasPrefix(host, "shared") {
				host = "shared"
			}
			return site.LookupIP(ctx, host)
		}})
		if err != nil {
			t.Fatal(err)
		}
		backlog, start := make(chan *origins.Backlog, 1), time.Now()
		time.AfterFunc(20*time.Second, func() { backlog <- transport.Progress().Backlog })
		s.access = map[robots.Access]int{}
		config := survey.Config{Agents: []robots.Agent{robots.LookupAgent("GPTBot")}, Transport: transport}
		err = survey.Run(t.Context(), config, func(add func(*urllist.Row) error) error {
			for _, host := range hosts {
				row := urllist.Row{Text: host}
				row.URL, row.Err = weburl.Parse("http://" + host)
				if err := add(&row); err != nil {
					return err
				}
			}
			return nil
		}, func(site *survey.Site) error {
			s.access[site.Access(0)]++
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		s.requests, s.took = site.Requests(), time.Since(start)
		s.backlog = <-backlog
	})
	t.Logf("%v in %v, by %d requests; %+v", s.access, s.took, len(s.requests), s.backlog)
	return s
}

func TestNamesOnOneAddressShareItsRateAndStallNoOther(t *testing.T) {
	s := run(t, slices.Concat(names("shared", 3000), names("own", 500)), closed)
	if s.access[robots.Blocked] != 3500 || len(s.requests) != 3500 || s.took > 62*time.Second {
		t.Errorf("want 3,500 blocked, by one request each, in a minute")
	}
	var last time.Time
	for _, r := range s.requests {
		if strings.HasPrefix(r.Host, "own") {
			if waited := r.At.Sub(s.requests[0].At); waited > time.Second {
				t.Fatalf("%s waited %v for the sites before it", r.Host, waited)
			}
			continue
		}
		if gap := r.At.Sub(last); gap < time.Second/fetch.DefaultRatePerAddress {
			t.Fatalf("two requests came %v apart", gap)
		}
		last = r.At
	}
	if b := s.backlog; b == nil || b.Slowed || b.PerSecond != fetch.DefaultRatePerAddress || b.Left.Round(5*time.Second) != 40*time.Second {
		t.Errorf("the progress after 20 s says %+v", b)
	}
}

func TestRedirectsToOneHostStallNoOther(t *testing.T) {
	s := run(t, slices.Concat(names("parked", 2000), names("own", 100)), func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.Host, "parked") {
			Redirect("http://shared.test/robots.txt")(w, r)
			return
		}
		closed(w, r)
	})
	if s.access[robots.Blocked] != 2100 || len(s.requests) != 4100 || s.took > 42*time.Second || s.backlog == nil {
		t.Error("want 2,100 blocked, by 4,100 requests in 40 s")
	}
	for _, r := range s.requests {
		if waited := r.At.Sub(s.requests[0].At); r.Host != "shared.test" && waited > time.Second {
			t.Fatalf("%s waited %v for the sites before it", r.Host, waited)
		}
	}
}

// limited answers with status unless the limiter admits the request.
func limited(status int, admits func(now time.Time) bool, next http.HandlerFunc) http.HandlerFunc {
	var mu sync.Mutex
	return func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		admitted := admits(time.Now())
		mu.Unlock()
		if !admitted {
			w.WriteHeader(status)
			return
		}
		time.Sleep(100 * time.Millisecond) // a site is slower than its limiter
		next(w, r)
	}
}

func bucket(perSecond, burst float64) func(time.Time) bool {
	var tokens float64
	var last time.Time
	return func(now time.Time) bool {
		tokens, last = min(tokens+now.Sub(last).Seconds()*perSecond, burst), now
		if tokens < 1 {
			return false
		}
		tokens--
		return true
	}
}

func window(requests int, length time.Duration) func(time.Time) bool {
	var start time.Time
	var n int
	return func(now time.Time) bool {
		if now.Sub(start) >= length {
			start, n = now, 0
		}
		n++
		return n <= requests
	}
}

func TestALimitersAnswersDoNotOpenClosedSites(t *testing.T) {
	for name, c := range map[string]struct {
		status int
		admits func(time.Time) bool
		within time.Duration
	}{
		"20 a second":          {403, bucket(20, 100), 90 * time.Second},
		"10 a second, evenly":  {403, bucket(10, 1), 3 * time.Minute},
		"one a second":         {403, bucket(1, 5), 20 * time.Minute},
		"200 a minute":         {403, window(200, time.Minute), 6 * time.Minute},
		"429 over 20 a second": {429, bucket(20, 20), 90 * time.Second},
		"503 over 20 a second": {503, bucket(20, 20), 90 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			s := run(t, names("shared", 600), limited(c.status, c.admits, closed))
			if s.access[robots.Blocked] != 600 || s.took > c.within || len(s.requests) > 1500 {
				t.Errorf("want 600 blocked within %v, by at most 1,500 requests", c.within)
			}
			if s.backlog == nil || !s.backlog.Slowed {
				t.Error("the progress does not say that the server has slowed us down")
			}
		})
	}
}

func TestABanLeavesTheRestUnknownAndUnasked(t *testing.T) {
	s := run(t, names("shared", 3000), limited(403, window(150, 24*time.Hour), closed))
	if s.access[robots.Blocked] != 150 || s.access[robots.Unproved] != 2850 || len(s.requests) > 900 || s.took > 6*time.Minute {
		t.Error("want 150 blocked, and the rest unknown")
	}
}

func TestASitesOwnRefusalStillMeansNoRules(t *testing.T) {
	someRefuse := func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.Host, "7.test") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		closed(w, r)
	}
	if s := run(t, names("shared", 600), someRefuse); s.access[robots.Open] != 60 || s.access[robots.Blocked] != 540 || s.took > 30*time.Second {
		t.Error("want 60 open and 540 blocked")
	}
	if s := run(t, names("shared", 600), limited(403, bucket(20, 20), someRefuse)); s.access[robots.Open] != 60 || s.access[robots.Blocked] != 540 {
		t.Error("behind a limiter, want 60 open and 540 blocked")
	}
	if s := run(t, names("shared", 200), Answer(403, "")); s.access[robots.Open] != 200 || len(s.requests) > 400 {
		t.Error("where all refuse, want 200 open")
	}
	if s := run(t, names("own", 200), Answer(403, "")); s.access[robots.Open] != 200 || len(s.requests) != 200 {
		t.Error("on addresses of their own, want 200 open by one request each")
	}
}
