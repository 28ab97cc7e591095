package check_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/policy/check"
	"github.com/crawlvet/crawlvet/internal/policy/origins"
	"github.com/crawlvet/crawlvet/internal/policy/verdict"
	"github.com/crawlvet/crawlvet/internal/read/urllist"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

// list is a check of n URLs, under a fake clock.
type list struct {
	n          int
	url        func(i int) string
	agents     []string
	answer     http.HandlerFunc
	oneAddress bool
	each       func(*check.Result)
}

// expectAllBlocked runs the check, and returns the server for its record.
func (l list) expectAllBlocked(t *testing.T) (site *Server) {
	synctest.Test(t, func(t *testing.T) {
		site = InMemory(t, Routes{"*": l.answer})
		transport, err := origins.NewTransport(fetch.Options{Dial: site.Dial, LookupIP: func(ctx context.Context, host string) ([]netip.Addr, error) {
			if l.oneAddress {
				host = "shared"
			}
			return site.LookupIP(ctx, host)
		}})
		if err != nil {
			t.Fatal(err)
		}
		config, blocked := check.Config{Transport: transport}, 0
		for _, name := range l.agents {
			config.Agents = append(config.Agents, robots.LookupAgent(name))
		}
		err = check.Run(t.Context(), config, func(add func(*urllist.Row) error) error {
			for i := range l.n {
				row := urllist.Row{Text: l.url(i)}
				row.URL, row.Err = weburl.Parse(row.Text)
				if err := add(&row); err != nil {
					return err
				}
			}
			return nil
		}, func(r *check.Result) error {
			if r.Verdict == verdict.Blocked {
				blocked++
			}
			if l.each != nil {
				l.each(r)
			}
			return nil
		})
		if want := l.n * len(l.agents); err != nil || blocked != want {
			t.Errorf("%d blocked (%v), want %d", blocked, err, want)
		}
	})
	return site
}

func TestNamesOnOneAddressKeepItsPace(t *testing.T) {
	var last time.Time
	site := list{
		n: 3000, url: func(i int) string { return fmt.Sprintf("http://s%d.test/a", i) }, agents: []string{"Googlebot"}, oneAddress: true,
		answer: func(w http.ResponseWriter, r *http.Request) {
			tooSoon := time.Since(last) < 10*time.Millisecond
			last = time.Now()
			if tooSoon {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			Text("User-agent: *", "Disallow: /")(w, r)
		},
	}.expectAllBlocked(t)
	if n, gap := len(site.Requests()), site.ShortestGap(); n != 3000 || gap < time.Second/fetch.DefaultRatePerAddress {
		t.Errorf("%d requests, as little as %v apart", n, gap)
	}
}

// Parsed, these files are more than the cache holds, and compressed more than the archive keeps in memory.
func TestInterleavedOriginsAreAskedOnceEach(t *testing.T) {
	const origins = 4000
	var rules strings.Builder
	for i := range 150 {
		fmt.Fprintf(&rules, "Disallow: /*/%.9x*\n", sha256.Sum256([]byte{byte(i)}))
	}
	site := list{
		n: 3 * origins, agents: []string{"Googlebot"},
		url: func(i int) string { return fmt.Sprintf("http://s%d.test/s%[1]d.test/%d", i%origins, i) },
		answer: func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, "User-agent: *\nDisallow: /%s/\n%s", r.Host, &rules)
		},
	}.expectAllBlocked(t)
	if n := len(site.Requests()); n != origins {
		t.Errorf("%d requests for %d origins", n, origins)
	}
}

func TestManyAgentsStayWithinTheCachesBudget(t *testing.T) {
	// Each agent has a group of its own besides the large one, so no two share compiled rules.
	var agents []string
	var own, shared strings.Builder
	for i := range 50 {
		agents = append(agents, fmt.Sprintf("bot%c%c", 'a'+i/26, 'a'+i%26))
		fmt.Fprintf(&own, "User-agent: %s\nDisallow: /own\n", agents[i])
		fmt.Fprintf(&shared, "User-agent: %s\n", agents[i])
	}
	for i := 0; own.Len()+shared.Len() < 97_000; i++ {
		fmt.Fprintf(&shared, "Disallow: /%d*/x\n", i*7919)
	}
	var peak uint64
	rows := 0
	site := list{
		n: 30, url: func(i int) string { return fmt.Sprintf("http://s%d.test/own", i) }, agents: agents,
		answer: Answer(200, own.String()+shared.String()),
		each: func(*check.Result) {
			rows++
			if rows%(10*len(agents)) == 0 {
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				peak = max(peak, memory.HeapAlloc)
			}
		},
	}.expectAllBlocked(t)
	if n := len(site.Requests()); n != 30 || peak > 160<<20 {
		t.Errorf("%d requests for 30 origins, and %d MiB in use", n, peak>>20)
	}
	t.Logf("%d MiB", peak>>20)
}
