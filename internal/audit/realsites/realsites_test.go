package realsites

import (
	"bytes"
	"crypto/tls"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/testkit/realsite"
	. "github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

// faultsOf returns the errors and warnings.
func faultsOf(v *audit.View) []checks.Finding {
	return slices.DeleteFunc(checks.Findings(v), func(f checks.Finding) bool { return f.Severity == robots.Info })
}

func crawl(t *testing.T, site *realsite.Site, rules scope.Rules) *audit.View {
	plan := &engine.Plan{Seeds: []weburl.URL{Must(weburl.Parse(site.URL))}, Scope: rules}
	return As(CrawlWith(t, plan, engine.Bounds{}, fetch.Options{Dial: site.Dial, LookupIP: site.LookupIP, TLS: &tls.Config{InsecureSkipVerify: true}}), "Googlebot")
}

// expectOne needs the stock site's faults, or some of them, and one more, which comes first if it is an error.
func expectOne(t *testing.T, v *audit.View, stock []checks.Finding, code checks.Code, evidence string) {
	t.Helper()
	all := faultsOf(v)
	added := slices.DeleteFunc(slices.Clone(all), func(f checks.Finding) bool {
		return slices.ContainsFunc(stock, func(old checks.Finding) bool { return old.Code == f.Code && old.URL == f.URL })
	})
	if len(added) == 1 && added[0].Code == code && strings.Contains(added[0].Evidence, evidence) && (added[0].Severity != robots.Error || all[0].Code == code) {
		return
	}
	t.Errorf("want one %s with %q, and got:", code, evidence)
	for _, f := range added {
		t.Errorf("%s %s %s: %s", f.Severity, f.Code, f.URL, f.Evidence)
	}
}

func TestWordPress(t *testing.T) {
	t.Parallel()
	w := realsite.StartWordPress(t)
	w.AddContent(6)
	stock := faultsOf(crawl(t, w.Site, scope.Rules{}))
	// The sitemap lists the author's archive, and the theme links to it from nowhere.
	Expect(t, stock, w.URL, "warning orphan /author/admin/")

	inHead := func(php string) string { return `add_action("wp_head", function () { ` + php + ` });` }
	canonical := func(url string) string {
		return `remove_action("wp_head", "rel_canonical");` + inHead(`echo '<link rel="canonical" href="' . esc_url(`+url+`) . '">';`)
	}
	robotsTxt := func(rules string) string {
		return `add_filter("robots_txt", fn() => "User-agent: *\n` + rules + `\n");`
	}
	for _, fault := range []struct {
		name, plugin string
		code         checks.Code
		evidence     string
	}{
		{"discourage search engines", `add_filter("pre_option_blog_public", fn() => "0");`, "site-not-indexable", "noindex"},
		{"a header", `header("X-Robots-Tag: noindex");`, "site-not-indexable", "X-Robots-Tag: noindex"},
		{"a staging robots.txt", robotsTxt("Disallow: /"), "blocked-page", "Disallow: /"},
		{"a canonical to staging", canonical(`"https://staging.example" . $_SERVER["REQUEST_URI"]`), "site-not-indexable", "https://staging.example"},
		{"a canonical to the home page", canonical(`home_url("/")`), "site-not-indexable", "one other page"},
		{"nofollow", `add_filter("wp_robots", fn($rules) => $rules + ["nofollow" => true]);`, "site-nofollow", "nofollow"},
		{"a broken link in the template", `add_action("wp_footer", fn() => print('<a href="/returns/">Returns</a>'));`, "broken-link", "404"},
		{"blocked CSS", robotsTxt(`Disallow: /wp-admin/\nDisallow: /wp-includes/blocks/`), "blocked-asset", "/wp-includes/blocks/"},
		{"one listed page is noindex", `add_filter("wp_robots", fn($rules) => $rules + ["noindex" => is_page()]);`, "noindex-in-sitemap", "noindex"},
	} {
		t.Run(fault.name, func(t *testing.T) {
			w.AddPlugin("fault", fault.plugin)
			expectOne(t, crawl(t, w.Site, scope.Rules{}), stock, fault.code, fault.evidence)
		})
	}
	t.Run("noindex archives and sign-in pages are no fault", func(t *testing.T) {
		w.AddPlugin("fault", `add_action("wp_footer", fn() => print('<a href="/wp-login.php">Sign in</a>'));
			add_filter("wp_sitemaps_taxonomies", fn() => []); add_filter("wp_robots", fn($rules) => $rules + ["noindex" => is_tag() || is_category()]);`)
		Expect(t, faultsOf(crawl(t, w.Site, scope.Rules{})), w.URL, "warning orphan /author/admin/")
	})
}

func TestDokuWiki(t *testing.T) {
	t.Parallel()
	d := realsite.StartDokuWiki(t)
	d.AddContent(6)
	// A new wiki does say noindex, for five days after each edit.
	expectOne(t, crawl(t, d.Site, scope.Rules{}), nil, "site-not-indexable", "noindex")

	d.SetOption("indexdelay", "0")
	stock := faultsOf(crawl(t, d.Site, scope.Rules{}))
	Expect(t, stock, d.URL)
	t.Run("its edit and revision views are no fault", func(t *testing.T) {
		Expect(t, faultsOf(crawl(t, d.Site, scope.Rules{FollowNofollow: true})), d.URL)
	})
	t.Run("a broken link in the sidebar", func(t *testing.T) {
		d.SavePage("sidebar", "[["+d.URL+"/gone.html|Returns]]")
		d.SetOption("relnofollow", "0")
		expectOne(t, crawl(t, d.Site, scope.Rules{}), stock, "broken-link", "404")
	})
	t.Run("a base URL of staging", func(t *testing.T) {
		d.SavePage("sidebar", "")
		d.SetOption("baseurl", "https://staging.example")
		expectOne(t, crawl(t, d.Site, scope.Rules{}), stock, "site-not-indexable", "https://staging.example")
	})
}

// manual crawls a folder of HTML files, served as nginx would. No other host has any file.
func manual(t *testing.T, folder string) *audit.View {
	testenv.Path(t, folder)
	return Google(t, testserver.Routes{"*": func(w http.ResponseWriter, r *http.Request) {
		name := r.URL.Path
		if strings.HasSuffix(name, "/") {
			name += "index.html"
		}
		body, err := os.ReadFile(folder + path.Clean(name))
		if err != nil || "http://"+r.Host != Home {
			http.NotFound(w, r)
			return
		}
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
	}})
}

func TestManuals(t *testing.T) {
	for folder, want := range map[string][]string{
		"/usr/share/doc/postgresql-doc-15/html": nil,
		"/usr/share/doc/python3.11/html": { // Debian packs the changelog with gzip, and builds with a file: URL as the base
			"error broken-link /whatsnew/changelog.html | 404", "warning bad-canonical / ×527 | file:///", "warning over-fetch-limit /contents.html | never sees",
		},
	} {
		t.Run(path.Base(path.Dir(folder)), func(t *testing.T) {
			t.Parallel()
			Expect(t, faultsOf(manual(t, folder)), Home, want...)
		})
	}
}
