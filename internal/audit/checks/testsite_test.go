package checks_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/demosite"
	. "github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/weburl"
)

func auditShop(t *testing.T, site *demosite.Site) ([]checks.Finding, *demosite.Server) {
	t.Parallel()
	server := Must(site.Serve())
	defer server.Close()
	plan := engine.Plan{Seeds: []weburl.URL{Must(weburl.Parse(server.URL))}}
	var trust wire.Trust
	Must(0, trust.AddPEM(server.Authority))
	return checks.Findings(As(CrawlWith(t, &plan, engine.Bounds{}, fetch.Options{TLS: Must(trust.Config())}), "Googlebot")), server
}

func TestEveryPlantedFaultIsFound(t *testing.T) {
	findings, server := auditShop(t, demosite.Faulty())
	secure := strings.Replace(server.URL, "http", "https", 1)
	Expect(t, findings, server.URL,
		"info blocked-page /cart | line 8 (Disallow: /cart$) | linked from / and 67 other pages",
		"info blocked-page /search?q=decaf | line 10 | linked from /coffee/",
		"info blocked-page /guides/espresso-at-home | line 11 | linked from /guides/",
		"info blocked-page /newsletter | line 12 | linked from /about",
		"warning blocked-asset /static/shop.js | a script needed by / and 48 other pages | line 13",
		"warning robots-unreachable "+server.CDN+"/robots.txt ×2 | 503 | fonts.css, loaded by /",
		`warning hidden-noindex /newsletter | content="noindex" | line 12`,
		"warning blocks-assets /robots.txt | line 13",
		"warning unsupported-directive /robots.txt | line 14",
		"info prefix-trap /robots.txt | line 5 | would also block a URL such as",
		"info prefix-trap /robots.txt | line 11",

		"error broken-link /returns | 404 | linked from / and 67 other pages",
		"error server-error /gear/compare | 500 | linked from /gear/",
		"warning redirect-chain /delivery | /delivery (301) → /help/delivery (302) → /shipping (200)",
		"error redirect-loop /offers ×2 | /offers (302) → /offers/ (302) → /offers | linked from /",
		"warning redirect-to-blocked /subscriptions | /account/subscriptions | line 9",
		`warning soft-404 /coffee/yemen-haraaz | "Page not found" | linked from /blog/harvest-notes`,
		"warning over-fetch-limit /guides/water-for-coffee | 2,401, | 2 MB",
		"warning malformed-response /blog/cupping-night | holds bytes that are not",

		"error blocked-in-sitemap /guides/espresso-at-home | /sitemap-pages.xml | line 11",
		"error noindex-in-sitemap /coffee/kenya-nyeri | X-Robots-Tag: googlebot: noindex",
		"error non-200-in-sitemap /coffee/summer-blend | 404",
		"warning non-canonical-in-sitemap /coffee/?sort=price | its canonical is /coffee/",
		"warning orphan /gift-cards | no crawled page links to it",
		"info missing-from-sitemap /gear/travel-mug | linked from /gear/",
		"info missing-from-sitemap /guides/cold-brew/print",
		"error bad-sitemap /sitemap-blog.xml | line 4 | &eacute;",

		"error bad-canonical /gear/french-press | /gear/press-pot | 404",
		"warning conflicting-directives /blog/winter-menu | says index, but X-Robots-Tag: noindex",
		"warning hreflang /shipping | /de/versand, which has no return link",
		"warning duplicate-content /guides/cold-brew/print | as /guides/cold-brew,",
		"info duplicate-title /gear/paper-filters | as /gear/glass-dripper does",
		"warning missing-title /gear/brew-scale",
		"info deep-page /blog/page/5 ×2 | 5 clicks",
		"warning trap /events/ | repeats its own segments",

		"info missing-description /about ×2",
		"info duplicate-description /coffee/peru-cajamarca | as /coffee/brazil-cerrado does",
		"info description-length /coffee/rwanda-huye | under 40",
		"info title-length /blog/why-light-roast | over 60",
		"info missing-h1 /press",
		"info duplicate-h1 /coffee/harbour-blend | as /coffee/sumatra-gayo does",
		"info h1-length /blog/our-new-roaster",
		"info several-tags /guides/grind-sizes | 2 <h1> headings",
		"info missing-language /press",
		"info missing-viewport /press",
		"info missing-alt /gear/hand-grinder | /static/img/hand-grinder.jpg",
		"info blocked-image /account/uploads/tin.jpg | Googlebot-Image | line 9",
		`warning structured-data /blog/harvest-notes | not valid JSON | on the "b`,
		"warning structured-data /gear/pour-over-kettle | Offer has no price",
		"info near-duplicate /delivery-to-penzance | /delivery-to-falmouth",
		"info missing-canonical /guides/cold-brew ×2 | /guides/cold-brew/print",
		"warning duplicate-content "+secure+"/tasting-box",
		"info url-twins "+secure+"/tasting-box | http and https",
		"warning mixed-content "+secure+"/tasting-box | the script "+server.CDN+"/reviews.js",

		"info link-to-redirect /delivery | linked from /,",
		"info broken-fragment /guides/pour-over | /guides/grind-sizes#medium-fine",
		"info link-to-staging /blog/our-new-roaster | localhost:3000",
		"warning uncrawlable-link /gear/ | /gear/spare-parts by an onclick",
		"info nofollow-only /jobs | as from /about",
		"info pagination /coffee/?page=2 | the first, /coffee/",
		"info crawl-waste /wishlist?add=10 ×12 | /wishlist? | noindex: 12",

		"warning bot-challenge /wholesale | Cloudflare | 403",
		"warning needs-javascript /quiz | 1 script",
	)
	for _, check := range checks.All() {
		code := check.Code
		// A site with no start page, or that is out of search, could show few other faults.
		ofWholeSite := code == "no-start-page" || check.NeedsBaseline() || code == "site-nofollow" || strings.HasSuffix(string(code), "-not-indexable")
		needsBrowser := check.Topic == checks.Scripts || code == "render-incomplete" // demosite.Scripted has those
		if !ofWholeSite && !needsBrowser && !check.NeedsImport() && !slices.ContainsFunc(findings, func(f checks.Finding) bool { return f.Code == code }) {
			t.Errorf("the site plants no %s", code)
		}
	}
}

func TestSoundTwinHasOnlyItsIntendedBlocks(t *testing.T) {
	findings, server := auditShop(t, demosite.Sound())
	Expect(t, findings, server.URL, "info blocked-page /cart", "info blocked-page /search?q=decaf", "info link-to-redirect /delivery")
	if len(findings) != 3 {
		t.Errorf("%d findings", len(findings))
	}
}
