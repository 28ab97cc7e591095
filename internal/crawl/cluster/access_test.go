package cluster_test

import (
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"

	"github.com/crawlvet/crawlvet/internal/crawl/cluster"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/testkit/faults"
	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func token(value string) http.Header { return http.Header{"X-Token": {value}} }

func (r *rig) signedIn(name, seed, value string) *command {
	c := r.command(name, seed)
	c.network.Header = token(value)
	return c
}

func credentialsSeparateRobots(r *rig) {
	home, open := held(Links("/staff"))
	// A 404 would make the crawl ask for the home page again, to see whether it is still signed in.
	site := Start(r, Routes{"/": home, "/staff": Links(), "/sitemap.xml": Text(), "/robots.txt": func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("X-Token") != "hunter2" {
			Text("User-agent: *", "Disallow: /staff")(w, req)
		}
	}})
	r.worker(cluster.Secrets{Header: token("hunter2")})
	staff := r.start(r.signedIn("staff", site.URL, "hunter2"))
	faults.Await(r, "the first robots.txt", func() bool { return site.Count("/") == 1 })
	public := r.start(r.command("public", site.URL))
	faults.Await(r, "both crawls", func() bool { return r.count("SELECT COUNT(*) FROM crawlvet.runs") == 2 })
	open()
	r.ends(staff, store.Complete)
	r.ends(public, store.Complete)
	signed := 0
	for _, req := range site.Requests() {
		if req.Header.Get("X-Token") != "" {
			signed++
		}
	}
	// Each asks for robots.txt, the sitemap and the home page.
	if r.rows("public")[site.URL+"/staff"].State != store.Blocked || site.Count("/staff") != 1 || signed != 4 || len(site.Requests()) != 7 {
		r.Errorf("%d requests had the credentials, of %q", signed, site.Targets())
	}
}

func onlyWithSecrets(r *rig) {
	home, open := held(Links("/1", "/2"))
	site := Start(r, Routes{"/": home})
	proxy, _ := url.Parse(Start(r, Routes{}).URL)
	unfit := map[string]*process{
		"it needs credentials": r.worker(cluster.Secrets{}),
		"differ from":          r.worker(cluster.Secrets{Header: token("hunter3")}),
		"it uses no proxy":     r.worker(cluster.Secrets{Header: token("hunter2"), Proxy: proxy}),
	}
	fit := r.worker(cluster.Secrets{Header: token("hunter2")})
	crawl, withCookies := r.start(r.signedIn("", site.URL, "hunter2")), r.signedIn("cookies", site.URL, "hunter2")
	withCookies.network.Cookies = true
	r.start(withCookies)
	r.awaitLog(fit, `msg="joined the crawl" crawl=""`)
	r.awaitLog(fit, "it keeps cookies")
	for reason, worker := range unfit {
		r.awaitLog(worker, reason)
	}
	if dump := testpg.Dump(r, r.url); strings.Contains(dump, "hunter") || strings.Contains(dump, hex.EncodeToString([]byte("hunter"))) || strings.Contains(dump, "X-Token") {
		r.Error("the database holds a secret")
	}
	open()
	r.ends(crawl, store.Complete)
	r.ends(withCookies, store.Complete)
	for reason, worker := range unfit {
		if worker.requests.Load() > 0 || worker.logged("hunter") {
			r.Errorf("the worker that says %q sent a request or logged a secret", reason)
		}
	}
}

func changedRowIsRefused(r *rig) {
	home, open := held(Links())
	site := Start(r, Routes{"/": home})
	crawl := r.start(r.signedIn("", site.URL, "hunter2"))
	faults.Await(r, "the page", func() bool { return site.Count("/") == 1 })
	testpg.Exec(r, r.url, `UPDATE crawlvet.runs SET access = replace(access, '"header_origins":[', '"header_origins":["http://other.invalid",')`)
	r.awaitLog(r.worker(cluster.Secrets{Header: token("hunter2")}), "not joining")
	open()
	r.ends(crawl, store.Complete)
}
