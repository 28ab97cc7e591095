package audit_test

import (
	"math/rand/v2"
	"testing"

	"github.com/crawlvet/crawlvet/internal/audit"
	. "github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

type edge struct {
	from, to string
	clicks   int
}

// randomSite has links, nofollow links and redirects among some pages.
func randomSite(random *rand.Rand, paths []string) (Routes, []edge) {
	routes, followed := Routes{}, []edge(nil)
	for _, from := range paths {
		pick := func() string { return paths[random.IntN(len(paths))] }
		if to := pick(); from != "/" && random.IntN(5) == 0 {
			routes[from], followed = Redirect(to), append(followed, edge{from, to, 0})
			continue
		}
		body := `<a rel=nofollow href=` + pick() + `>n</a>`
		for range 1 + random.IntN(3) {
			to := pick()
			body, followed = body+`<a href=`+to+`>a</a>`, append(followed, edge{from, to, 1})
		}
		routes[from] = HTML(body)
	}
	return routes, followed
}

// relax finds depths the slow and obvious way, with one page unreadable.
func relax(edges []edge, blocked string) map[string]int {
	depths := map[string]int{"/": 0}
	for range edges {
		for _, e := range edges {
			from, reached := depths[e.from]
			if to, known := depths[e.to]; reached && e.from != blocked && (!known || from+e.clicks < to) {
				depths[e.to] = from + e.clicks
			}
		}
	}
	return depths
}

func TestDepthAndCutOffAgreeWithBruteForce(t *testing.T) {
	t.Parallel()
	paths, cutOff := append(Numbered("/p%d", 25), "/"), 0
	for seed := range uint64(10) {
		routes, edges := randomSite(rand.New(rand.NewPCG(seed, 1)), paths)
		c := Crawl(t, routes, Setup{})
		live, liveDepths := As(c, "Googlebot"), relax(edges, "")
		for _, blocked := range paths {
			v, depths := Drafted(c, "User-agent: *", "Disallow: "+blocked+"$"), relax(edges, blocked)
			lost := 0
			for p := range v.All {
				want, reached := depths[p.Target()]
				if !reached {
					want = audit.Unreached
				}
				if p.Depth != want {
					t.Fatalf("site %d without %s: %s is at depth %d, want %d", seed, blocked, p.Target(), p.Depth, want)
				}
				if _, was := liveDepths[p.Target()]; was && !reached && p.Status() == 200 {
					lost++
				}
			}
			if got := audit.WhatIf(live, v).Count(audit.CutOff); got != lost {
				t.Fatalf("site %d: blocking %s cuts off %d pages, want %d", seed, blocked, got, lost)
			}
			cutOff += lost
		}
	}
	if cutOff == 0 {
		t.Error("no site had a page to cut off")
	}
}
