package audit_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/weburl"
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
	paths, cutOff := append(numbered("/p%d", 25), "/"), 0
	for seed := range uint64(10) {
		routes, edges := randomSite(rand.New(rand.NewPCG(seed, 1)), paths)
		c := crawl(t, routes, setup{})
		live, liveDepths := as(c, "Googlebot"), relax(edges, "")
		for _, blocked := range paths {
			v, depths := drafted(c, "User-agent: *", "Disallow: "+blocked+"$"), relax(edges, blocked)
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

func TestLoadOneAgreesWithLoad(t *testing.T) {
	t.Parallel()
	paths := append(numbered("/p%d", 15), "/")
	routes, _ := randomSite(rand.New(rand.NewPCG(3, 1)), paths)
	routes["/sitemap.xml"] = urlset("/p1", "/p2")
	site, db := Start(t, routes), testpg.OpenStore(t)
	defer db.Close()
	snapshot := crawlInto(t, db, &engine.Plan{Seeds: []weburl.URL{must(weburl.Parse(site.URL))}}, engine.Bounds{}, fetch.Options{})
	defer snapshot.Close()
	describe := func(c *audit.Crawl, address string) string {
		v := as(c, "Googlebot")
		p := v.Find(address)
		text := fmt.Sprint(p.Depth, p.Inlinks, p.Sitemap != nil, v.Reason(p), v.LinkGap(), len(p.ClickPath()))
		for _, link := range v.LinksTo(p) {
			text += fmt.Sprint(" ", link.From.Address, link.Kind, link.Followed)
		}
		return text
	}
	whole := must(audit.Load(snapshot))
	for _, u := range whole.URLs {
		for _, firstGuess := range []string{u.Address, ""} {
			answers := []string{firstGuess, u.Address}
			one := must(audit.LoadOne(snapshot, func(*audit.Crawl) (address string, _ error) {
				address, answers = answers[0], answers[1:]
				return address, nil
			}))
			if got, want := describe(one, u.Address), describe(whole, u.Address); got != want {
				t.Errorf("%s:\n got %s\nwant %s", u.Address, got, want)
			}
		}
	}
}
