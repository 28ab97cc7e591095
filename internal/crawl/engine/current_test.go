package engine_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/store"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/internal/testkit/trapsite"
	"github.com/crawlvet/crawlvet/robots"
)

// These tests hold a crawl to what the site says now, whatever its store held before.

// state is a site, and the flags that it is crawled with.
type state struct {
	routes Routes
	scope  scope.Rules
	bounds engine.Bounds
	obey   string
}

// unchanged answers as a server does whose validators cover the body alone.
func unchanged(page http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"1"`)
		w.Header().Set("Last-Modified", "Sat, 01 Jan 2000 00:00:00 GMT")
		if r.Header.Get("If-None-Match")+r.Header.Get("If-Modified-Since") != "" {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		page(w, r)
	}
}

// crawlInTurn crawls each state into one store, and describes the last run: its pages, links and findings.
func crawlInTurn(t *testing.T, states ...state) (lines []string) {
	withSite(t, Routes{}, func(r *rig) {
		r.limits.Rate, r.limits.Conns = fetch.Unlimited, 1
		for i, s := range states {
			for key := range states[max(i-1, 0)].routes {
				r.site.Set(key, Answer(404, ""))
			}
			for key, handler := range s.routes {
				r.site.Set(key, handler)
			}
			r.plan.Scope, r.plan.Obey, r.bounds = s.scope, s.obey, s.bounds
			if err := r.try(r.Context()); err != nil || !r.end.Status.Finished() {
				r.Fatalf("run %d: %+v, %v", i+1, r.end, err)
			}
		}
		lines = r.describe(store.LatestRun)
	})
	return lines
}

func (r *rig) describe(run store.RunChoice) (lines []string) {
	snapshot, err := r.db.SnapshotOf(r.Context(), "", run)
	if err != nil {
		r.Fatal(err)
	}
	defer snapshot.Close()
	crawl, err := audit.Load(snapshot)
	if err != nil {
		r.Fatal(err)
	}
	view := crawl.View(robots.LookupAgent("Googlebot"), nil)
	for p := range view.All {
		line := fmt.Sprintf("%s %v %d indexable:%v %s %v depth:%d in:%d %q facts:%x", p.Address, p.State, p.Status(), p.Indexable, p.Cause, p.Verdict, p.Depth, p.Inlinks, p.Note, p.Facts())
		for i := range crawl.URLs {
			if to := &crawl.URLs[i]; p.LeadsTo(to.Ref) {
				line += " >" + to.Address
			}
		}
		lines = append(lines, line)
	}
	for _, f := range checks.Findings(view) {
		lines = append(lines, fmt.Sprint(f.Severity, " ", f.Code, " ", f.URL, " ", len(f.Affected), " ", f.Evidence))
	}
	return append(lines, crawl.Status.String())
}

func sameAsFresh(t *testing.T, before, now state) (lines []string) {
	t.Helper()
	again, fresh := crawlInTurn(t, before, now), crawlInTurn(t, now)
	if !slices.Equal(again, fresh) {
		t.Errorf("a second run gave\n%s\nand a fresh store\n%s", strings.Join(again, "\n"), strings.Join(fresh, "\n"))
	}
	return again
}

func TestASecondRunSeesWhatChanged(t *testing.T) {
	page := func(headers ...string) state {
		return state{routes: Routes{"/": unchanged(HTML("<title>Home</title>Welcome", headers...))}}
	}
	const canonical = "Link: <http://a.test/other>; rel=canonical"
	hosts := Routes{"a.test/": Links("http://sub.a.test/", "http://b.test/"), "sub.a.test/": Links("/deep"), "b.test/": Links("/deep"), "/deep": Links()}
	external, subdomains := state{routes: hosts, scope: scope.Rules{External: true}}, state{routes: hosts, scope: scope.Rules{Subdomains: true}}
	for name, c := range map[string]struct {
		before, now state
		has, lacks  string
	}{
		"a noindex header is removed":   {page("X-Robots-Tag: noindex"), page(), "indexable:yes", "noindex"},
		"a canonical header is added":   {page(), page(canonical), ">http://a.test/other", "indexable:yes"},
		"a canonical header is removed": {page(canonical), page(), "indexable:yes", "/other"},
		"--external, then --subdomains": {external, subdomains, "http://sub.a.test/deep fetched", "http://b.test/ fetched"},
		"--subdomains, then --external": {subdomains, external, "http://b.test/ fetched", "/deep"},
		"a trap is mended": {
			state{routes: Routes{"*": trapsite.Sessions("PHPSESSID", false).Handler()}, scope: scope.Rules{NoSitemaps: true}},
			state{routes: Routes{"/": Links("/a?PHPSESSID=1")}}, "/a?PHPSESSID=1 fetched", "trap",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := strings.Join(sameAsFresh(t, c.before, c.now), "\n"); !strings.Contains(got, c.has) || strings.Contains(got, c.lacks) {
				t.Errorf("want %q and no %q in\n%s", c.has, c.lacks, got)
			}
		})
	}
}

func TestALimitedRunKeepsTheWholeOne(t *testing.T) {
	withSite(t, Routes{"/": Links("/a", "/b"), "/a": Links()}, func(r *rig) {
		r.run(store.Complete)
		whole := r.describe(1)
		r.bounds.MaxPages = 1
		r.run(store.Limited)
		if kept := r.describe(1); !slices.Equal(kept, whole) {
			r.Errorf("the whole run was\n%q\nand is\n%q", whole, kept)
		}
	})
}

var places = []string{"a.test/", "a.test/a", "a.test/b", "a.test/c?utm=1", "a.test/x/d", "www.a.test/w", "sub.a.test/", "sub.a.test/s", "b.test/", "b.test/e"}

func oneOf[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

func randomPage(random *rand.Rand, isSeed bool) http.HandlerFunc {
	place := func() string { return "http://" + oneOf(random, places...) }
	if !isSeed && random.IntN(4) == 0 {
		return oneOf(random, Answer(404, ""), Answer(500, ""), Answer(403, ""), Redirect(place()), Text("Plain"))
	}
	body := oneOf(random, "", "<title>One</title>", "<title>Two</title>") +
		oneOf(random, "", "", `<meta name=robots content=noindex>`, `<meta name=robots content=nofollow>`, `<link rel=canonical href="`+place()+`">`)
	for range 2 + random.IntN(5) {
		body += fmt.Sprintf(oneOf(random, `<a href="%s">a</a>`, `<a href="%s">b</a>`, `<a rel=nofollow href="%s">c</a>`, `<img src="%s">`), place())
	}
	return unchanged(HTML(body, oneOf(random, "X-A: 1", "X-A: 1", "X-Robots-Tag: noindex", "Link: <"+place()+">; rel=canonical")))
}

// changed returns the state with about half of its answers, and all of its flags, drawn anew.
func (s state) changed(random *rand.Rand) state {
	coin := func() bool { return random.IntN(3) == 0 }
	next := state{routes: Routes{"a.test/sitemap.xml": oneOf(random, Answer(404, ""), urlset(home+"/a", home+"/x/d"), urlset(home+"/b"))}}
	for i, place := range places {
		if next.routes[place] = s.routes[place]; s.routes == nil || random.IntN(2) == 0 {
			next.routes[place] = randomPage(random, i == 0)
		}
	}
	for _, host := range []string{"a.test", "sub.a.test", "b.test"} {
		files := []http.HandlerFunc{
			Answer(404, ""), Text("User-agent: *", "Disallow: /x/"), Text("User-agent: Googlebot", "Disallow: /a", "Disallow: /s"), Text("User-agent: *", "Crawl-delay: 20"),
		}
		if host != "a.test" { // for a seed, these would keep the crawl from ending
			files = append(files, Answer(503, ""), Text("User-agent: *", "Crawl-delay: 1", "Disallow: /e"))
		}
		next.routes[host+"/robots.txt"] = unchanged(oneOf(random, files...))
	}
	next.scope = scope.Rules{
		Subdomains: coin(), External: coin(), Assets: coin(), FollowNofollow: coin(), NoSitemaps: coin(), NoFollow: random.IntN(9) == 0,
		Exclude: oneOf(random, nil, nil, []string{"/b"}), DropParams: oneOf(random, nil, []string{"utm"}),
	}
	next.obey, next.bounds.MaxDepth = oneOf(random, "", "", "Googlebot"), oneOf(random, nil, nil, new(1))
	return next
}

func TestASecondRunEqualsAFreshStoresWhateverChanged(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			before := state{}.changed(random)
			before.bounds.MaxPages = oneOf(random, 0, 0, 2)
			sameAsFresh(t, before, before.changed(random))
		})
	}
}
