package cluster_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/crawlvet/crawlvet/internal/crawl/cluster"
	"github.com/crawlvet/crawlvet/internal/store"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// named returns the server's origin under another name for the same address.
func named(site *Server, name string) string {
	return strings.Replace(site.URL, "127.0.0.1", name+".localhost", 1)
}

func workersShareAnAddress(r *rig) {
	const perSecond = 20
	site := Start(r, Routes{"/": Links("/1", "/2", "/3", "/4", "/5", "/6")})
	var seeds []string
	for i := range 8 {
		seeds = append(seeds, named(site, fmt.Sprint("s", i)))
	}
	workers := []*process{r.worker(cluster.Secrets{}), r.worker(cluster.Secrets{})}
	crawl, start := r.command("", seeds...), time.Now()
	crawl.limits.RatePerAddress = perSecond
	r.ends(r.start(crawl), store.Complete)
	if workers[0].requests.Load()+workers[1].requests.Load() == 0 {
		r.Error("only the command sent requests")
	}
	// A busy machine can make a request late, but never early.
	for i, request := range site.Requests() {
		if after := request.At.Sub(start); after < time.Duration(i)*time.Second/perSecond {
			r.Fatalf("request %d came after %v", i+1, after)
		}
	}
}

func redirectWaitsForItsHost(r *rig) {
	const delay = 200 * time.Millisecond
	site := Start(r, Routes{"/": Links(), "*": Links()})
	target := strings.TrimPrefix(named(site, "target"), "http://")
	var pages []string
	for i := range 15 {
		pages = append(pages, fmt.Sprint("/", i))
	}
	site.Set(target+"/", Links(pages...))
	site.Set(target+"/robots.txt", Text("User-agent: *", "Crawl-delay: 0.2"))
	// The others redirect once the target's turns are under way.
	redirect, open := held(Redirect("http://" + target + "/robots.txt"))
	site.Set("/robots.txt", redirect)
	site.Set("/2", func(http.ResponseWriter, *http.Request) { open() })
	for range 3 {
		r.worker(cluster.Secrets{})
	}
	crawl := r.command("", "http://"+target, named(site, "a"), named(site, "b"), named(site, "c"), named(site, "d"))
	crawl.plan.Scope.NoSitemaps = true
	r.ends(r.start(crawl), store.Complete)

	received := slices.DeleteFunc(site.Requests(), func(req Request) bool { return req.Host != target })
	for i := 1; i < len(received); i++ {
		if gap := received[i].At.Sub(received[i-1].At); gap < delay {
			r.Errorf("%s came %v after %s", received[i].Target, gap, received[i-1].Target)
		}
	}
	if n, held := site.Count(target+"/robots.txt"), r.count("SELECT COUNT(worker) FROM crawlvet.hosts"); n != 5 || held > 0 {
		r.Errorf("the target's robots.txt was asked %d times, and %d hosts are still held", n, held)
	}
}

func redirectsToEachOtherEnd(r *rig) {
	site := Start(r, Routes{"/rules": Text("User-agent: *", "Disallow: /")})
	a, b := named(site, "a"), named(site, "b")
	toB, openA := held(Redirect(b + "/rules"))
	toA, openB := held(Redirect(a + "/rules"))
	site.Set(a[len("http://"):]+"/robots.txt", func(w http.ResponseWriter, req *http.Request) { openB(); toB(w, req) })
	site.Set(b[len("http://"):]+"/robots.txt", func(w http.ResponseWriter, req *http.Request) { openA(); toA(w, req) })
	if end := r.ends(r.start(r.command("", a, b)), store.Complete); end.Totals.Blocked != 2 {
		r.Errorf("the crawl ended %+v", end)
	}
}
