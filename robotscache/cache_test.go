package robotscache_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
)

const origin = "http://a.test"

var blockAll = Text("User-agent: *", "Disallow: /")

func inBubble(t *testing.T, routes Routes, opts robotscache.Options, test func(*testing.T, *Server, *robotscache.Cache)) {
	synctest.Test(t, func(t *testing.T) {
		site := InMemory(t, routes)
		test(t, site, robotscache.New(&http.Transport{DialContext: site.Dial, DisableKeepAlives: true}, opts))
	})
}

func verdict(t *testing.T, cache *robotscache.Cache, origin, target string) string {
	t.Helper()
	result, err := cache.Get(t.Context(), origin)
	switch {
	case err != nil:
		t.Fatal(err)
	case result.File == nil:
		return "unknown"
	case result.File.For(robots.LookupAgent("crawlvet")).Decide(target).Allowed:
		return "allowed"
	}
	return "blocked"
}

func expect(t *testing.T, site *Server, cache *robotscache.Cache, want string, fetches int) {
	t.Helper()
	if got := verdict(t, cache, origin, "/page"); got != want || site.Count("a.test/robots.txt") != fetches {
		t.Fatalf("%s after %d fetches, want %s after %d", got, site.Count("a.test/robots.txt"), want, fetches)
	}
}

func TestLifetime(t *testing.T) {
	for header, lifetime := range map[string]time.Duration{
		"X: y":                              24 * time.Hour,
		"Cache-Control: max-age=31536000":   24 * time.Hour,
		"Cache-Control: public, max-age=90": 90 * time.Second,
		"Cache-Control: max-age=0":          time.Minute,
	} {
		routes := Routes{"/robots.txt": InTurn(Answer(200, "", header), blockAll)}
		inBubble(t, routes, robotscache.Options{}, func(t *testing.T, site *Server, cache *robotscache.Cache) {
			expect(t, site, cache, "allowed", 1)
			time.Sleep(lifetime - time.Second)
			expect(t, site, cache, "allowed", 1)
			time.Sleep(time.Second)
			expect(t, site, cache, "blocked", 2)
		})
	}
}

func TestLastGoodCopyBindsFromTwelveHoursToThirtyDays(t *testing.T) {
	routes := Routes{"/robots.txt": InTurn(blockAll, Answer(503, ""))}
	inBubble(t, routes, robotscache.Options{}, func(t *testing.T, site *Server, cache *robotscache.Cache) {
		expect(t, site, cache, "blocked", 1)
		time.Sleep(24 * time.Hour)
		expect(t, site, cache, "unknown", 2)
		time.Sleep(11 * time.Hour)
		expect(t, site, cache, "unknown", 3)
		time.Sleep(time.Hour)
		expect(t, site, cache, "blocked", 4)
		time.Sleep(29 * 24 * time.Hour)
		expect(t, site, cache, "unknown", 5)
		site.Set("/robots.txt", Answer(404, ""))
		time.Sleep(time.Hour)
		expect(t, site, cache, "allowed", 6)
	})
}

func TestFailuresBackOffAndHonourRetryAfter(t *testing.T) {
	routes := Routes{"/robots.txt": InTurn(Answer(500, ""), Answer(500, ""), Answer(429, "", "Retry-After: 600"), blockAll)}
	inBubble(t, routes, robotscache.Options{}, func(t *testing.T, site *Server, cache *robotscache.Cache) {
		for i, wait := range []time.Duration{time.Second, 2 * time.Second, 600 * time.Second} {
			expect(t, site, cache, "unknown", i+1)
			time.Sleep(wait - time.Millisecond)
			expect(t, site, cache, "unknown", i+1)
			time.Sleep(time.Millisecond)
		}
		expect(t, site, cache, "blocked", 4)
	})
}

func TestCapDropsTheCutLine(t *testing.T) {
	head := "User-agent: *\nDisallow: /first\n"
	body := head + strings.Repeat("\n", robots.MaxSize-len(head)-len("Disallow: /")) + "Disallow: /cut\nDisallow: /last\n"
	inBubble(t, Routes{"/robots.txt": Answer(200, body)}, robotscache.Options{}, func(t *testing.T, _ *Server, cache *robotscache.Cache) {
		for target, want := range map[string]string{"/first": "blocked", "/cut": "allowed", "/last": "allowed"} {
			if got := verdict(t, cache, origin, target); got != want {
				t.Errorf("%s is %s, want %s", target, got, want)
			}
		}
	})
}

func slowly(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(10 * time.Second):
			next(w, r)
		case <-r.Context().Done():
		}
	}
}

func TestCallersShareOneFetchThatOutlivesTheFirst(t *testing.T) {
	inBubble(t, Routes{"/robots.txt": slowly(blockAll)}, robotscache.Options{}, func(t *testing.T, site *Server, cache *robotscache.Cache) {
		var callers sync.WaitGroup
		callers.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if _, err := cache.Get(ctx, origin); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("the impatient caller got %v", err)
			}
		})
		synctest.Wait()
		for range 50 {
			callers.Go(func() { expect(t, site, cache, "blocked", 1) })
		}
		callers.Wait()
	})
}

func TestCancelledFetchRecordsNothing(t *testing.T) {
	inBubble(t, Routes{"/robots.txt": slowly(blockAll)}, robotscache.Options{}, func(t *testing.T, site *Server, cache *robotscache.Cache) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := cache.Get(ctx, origin); err == nil || cache.Peek(origin) != nil {
			t.Fatalf("error %v, cached %v", err, cache.Peek(origin))
		}
		expect(t, site, cache, "blocked", 2)
	})
}

func TestByteBudgetEvictsTheLeastRecentlyUsed(t *testing.T) {
	routes := Routes{"/robots.txt": Answer(200, strings.Repeat("# padding\n", 10_000))}
	inBubble(t, routes, robotscache.Options{MaxBytes: 1 << 20}, func(t *testing.T, site *Server, cache *robotscache.Cache) {
		for i := range 30 {
			verdict(t, cache, fmt.Sprintf("http://%d.test", i), "/")
			expect(t, site, cache, "allowed", 1)
		}
		if cache.Peek("http://0.test") != nil {
			t.Error("three megabytes stayed in a budget of one")
		}
		for range 100 { // replacing an entry must give its bytes back
			cache.Restore(origin, cache.Peek(origin).Record)
		}
		if cache.Peek("http://29.test") == nil {
			t.Error("replacing one entry pushed out another")
		}
	})
}
