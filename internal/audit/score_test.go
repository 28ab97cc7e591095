package audit_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	. "github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// textbookPageRank works on a plain table of who links to whom.
func textbookPageRank(pages []string, edges []edge) map[string]float64 {
	targets, n := map[string]map[string]bool{}, float64(len(pages))
	rank := map[string]float64{}
	for _, p := range pages {
		targets[p], rank[p] = map[string]bool{}, 1/n
	}
	for _, e := range edges {
		if targets[e.from] != nil && e.from != e.to {
			targets[e.from][e.to] = true
		}
	}
	for range 150 {
		next := map[string]float64{}
		for _, from := range pages {
			for _, to := range pages {
				if next[to] += 0.15 * rank[from] / n; len(targets[from]) == 0 {
					next[to] += 0.85 * rank[from] / n
				} else if targets[from][to] {
					next[to] += 0.85 * rank[from] / float64(len(targets[from]))
				}
			}
		}
		rank = next
	}
	return rank
}

func TestLinkScoreAgreesWithTheTextbook(t *testing.T) {
	t.Parallel()
	for seed := range uint64(5) {
		routes, edges := randomSite(rand.New(rand.NewPCG(seed, 2)), append(Numbered("/p%d", 25), "/"))
		v := As(Crawl(t, routes, Setup{}), "Googlebot")
		var pages []string
		var read []edge
		for p := range v.All {
			pages = append(pages, p.Target())
			for _, e := range edges {
				if e.from == p.Target() && p.Status() != 0 {
					read = append(read, e)
				}
			}
		}
		want, best := textbookPageRank(pages, read), 0.0
		for p := range v.All {
			if got := v.LinkShare(p); math.Abs(got-want[p.Target()]) > 1e-5 {
				t.Errorf("seed %d: %s holds %v, want %v", seed, p.Target(), got, want[p.Target()])
			}
			best = max(best, v.LinkScore(p))
		}
		if best != 100 {
			t.Errorf("seed %d: the best score is %v", seed, best)
		}
	}
}

func TestFindingsRankByLinkScoreAndADraftStrandsIt(t *testing.T) {
	t.Parallel()
	c := Crawl(t, Routes{
		"/":     HTML(`<a href=/hub>h</a><a href=/z-gone>z</a>`),
		"/hub":  HTML(`<a href=/leaf>l</a><a href=/z-gone>z</a><a href=/>home</a>`),
		"/leaf": HTML(`<a href=/a-gone>a</a><a href=/z-gone>z</a><a href=/>home</a>`),
	}, Setup{})
	v := As(c, "Googlebot")
	var order []string
	for _, f := range checks.Findings(v) {
		if strings.HasSuffix(f.URL, "-gone") {
			order = append(order, f.Affected[0].Target())
		}
	}
	if strings.Join(order, " ") != "/z-gone /a-gone" {
		t.Errorf("the findings come in the order %q", order)
	}
	impact := audit.WhatIf(v, Drafted(c, "User-agent: *", "Disallow: /hub"))
	home := v.Home().Name
	if got, want := impact.Stranded(), v.LinkShare(v.Find(home+"/hub"), v.Find(home+"/leaf")); got != want || !strings.Contains(impact.Headline(), "% of the link score") {
		t.Errorf("it strands %v, want %v: %s", got, want, impact.Headline())
	}
}
