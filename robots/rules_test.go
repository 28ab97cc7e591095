package robots_test

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/robots"
)

var dialects = []robots.Dialect{robots.RFC, robots.Google}

func parse(text string) *robots.File { return robots.Parse([]byte(text)) }

// forAll is the file with these lines in its "*" group.
func forAll(lines ...string) string { return "User-agent: *\n" + strings.Join(lines, "\n") + "\n" }

// expectVerdicts checks targets, given as lists with spaces between.
func expectVerdicts(t *testing.T, rules *robots.Rules, allowed, blocked string) {
	t.Helper()
	for want, targets := range map[bool]string{true: allowed, false: blocked} {
		for _, target := range strings.Fields(targets) {
			if got := rules.Decide(target); got.Allowed != want {
				t.Errorf("%s (%s) on %s: %+v", rules.Agent().Token, rules.Agent().Dialect, target, got)
			}
		}
	}
}

func TestExamplesOfRFC9309(t *testing.T) {
	const simple = `User-Agent: *
Disallow: *.gif$
Disallow: /example/
Allow: /publications/

User-Agent: foobot
Disallow:/
Allow:/example/page.html
Allow:/example/allowed.gif

User-Agent: barbot
User-Agent: bazbot
Disallow: /example/page.html

User-Agent: quxbot
`
	for _, c := range []struct{ section, file, agent, allowed, blocked string }{
		{"5.1", simple, "otherbot", "/ /publications/ /publications/a.gif", "/a.gif /example/ /example/page.html"},
		{"5.1", simple, "FooBot", "/example/page.html /example/allowed.gif", "/ /publications/ /example/"},
		{"5.1", simple, "barbot", "/ /a.gif /example/", "/example/page.html"},
		{"5.1", simple, "bazbot", "/ /a.gif /example/", "/example/page.html"},
		{"5.1", simple, "quxbot", "/ /a.gif /example/page.html", ""},
		{"5.2", "User-Agent: foobot\nAllow: /example/page/\nDisallow: /example/page/disallowed.gif", "foobot", "/example/page/", "/example/page/disallowed.gif"},
		{"2.2.1", "user-agent: ExampleBot\ndisallow: /foo\ndisallow: /bar\n\nuser-agent: ExampleBot\ndisallow: /baz", "examplebot", "/", "/foo /bar /baz"},
		{"2.2.1", "user-agent: *\ndisallow: /foo\ndisallow: /bar\n\nuser-agent: BazBot\ndisallow: /baz", "ExampleBot", "/baz", "/foo /bar"},
		{"2.2.2", forAll("Disallow: /foo/bar?baz=quz"), "a", "/foo/bar", "/foo/bar?baz=quz"},
		{"2.2.2", forAll("Disallow: /foo/bar?baz=https://foo.bar"), "a", "", "/foo/bar?baz=https%3A%2F%2Ffoo.bar /foo/bar?baz=https://foo.bar"},
		{"2.2.2", forAll("Disallow: /foo/bar/ツ"), "a", "", "/foo/bar/%E3%83%84 /foo/bar/ツ"},
		{"2.2.2", forAll("Disallow: /foo/bar/%E3%83%84"), "a", "", "/foo/bar/%E3%83%84 /foo/bar/ツ"},
		{"2.2.2", forAll("Disallow: /foo/bar/%62%61%7A"), "a", "", "/foo/bar/baz /foo/bar/%62%61%7A"},
		{"2.2.2", forAll("Disallow: /"), "a", "/robots.txt", "/robots.txt?a /robots.txt.bak"},
		{"2.2.3", forAll("Disallow: /", "allow: /this/path/exactly$ # comment"), "a", "/this/path/exactly", "/this/path/exactly/"},
		{"2.2.3", forAll("Disallow: /", "allow: /this/*/exactly"), "a", "/this/a/b/exactly", "/this/exactly"},
		{"2.2.3", forAll("Disallow: /path/file-with-a-%2A.html"), "a", "/path/file-with-a-b.html", "/path/file-with-a-*.html"},
		{"2.2.3", forAll("Disallow: /path/foo-%24"), "a", "/path/foo-", "/path/foo-$ /path/foo-$a"},
	} {
		t.Run(c.section, func(t *testing.T) {
			expectVerdicts(t, parse(c.file).For(robots.LookupAgent(c.agent)), c.allowed, c.blocked)
		})
	}
}

func TestWhereTheDialectsDiffer(t *testing.T) {
	for _, c := range []struct {
		file, agent, target string
		blockedIn           robots.Dialect
	}{
		{forAll("Disallow: /%7Ejo"), "a", "/~jo", robots.RFC},
		{forAll("Disallow: /~jo"), "a", "/%7ejo", robots.RFC},
		{forAll("Disallow: /a b"), "a", "/a%20b", robots.RFC},
		{forAll("Disallow: /a|b"), "a", "/a%7Cb", robots.RFC},
		{forAll("Disallow: /*=%2Fcart"), "a", "/login?next=/cart", robots.RFC},
		{forAll("Disallow: /", "Allow: /d/index.html"), "a", "/d/", robots.RFC},
		{"User-agent: MJ12bot/1.4\nDisallow: /", "MJ12bot", "/", robots.RFC},
		{"User-agent: Site Audit\nDisallow: /", "site audit", "/", robots.RFC},
		{"User-agent: AI2Bot\nDisallow: /", "AI", "/", robots.Google},
	} {
		for _, d := range dialects {
			if got := parse(c.file).For(robots.Agent{Token: c.agent, Dialect: d}).Decide(c.target); got.Allowed == (d == c.blockedIn) {
				t.Errorf("%q on %s in %s: %+v", c.file, c.target, d, got)
			}
		}
	}
}

func TestTargetsAsUsersPassThem(t *testing.T) {
	file := parse(forAll("Disallow: /$", "Disallow: /?q", "Disallow: /a$", "Disallow: /%e3%83%84", "Disallow: /*%2Fz", "Disallow: /50%-off"))
	for _, d := range dialects {
		rules := file.For(robots.Agent{Token: "a", Dialect: d})
		expectVerdicts(t, rules, "/a? /b /b/z https://a/b",
			"?q /a#top /ツ /%e3%83%84 /b%2fz /b?c=%2Fz /50%-off a https://example.com/a https://example.com")
		if rules.Decide("").Allowed {
			t.Error("an empty target is not read as /")
		}
	}
}

func TestGroupChoice(t *testing.T) {
	file := parse("User-agent: *\nDisallow: /all\nUser-agent: googlebot\nDisallow: /g\nUser-agent: Googlebot-News\nUser-agent: Google-Safety\nDisallow: /news\n")
	for _, c := range []struct {
		agent, group, allowed, blocked string
		choice                         robots.GroupChoice
		named                          bool
	}{
		{"Googlebot", "Googlebot", "/all /news", "/g", robots.OwnGroup, true},
		{"Googlebot-Image", "Googlebot", "/all", "/g", robots.ParentGroup, false},
		{"Applebot", "Googlebot", "/all", "/g", robots.ParentGroup, false},
		{"Googlebot-News", "Googlebot-News", "/g", "/news", robots.OwnGroup, true},
		{"Google-Extended", "*", "/g", "/all", robots.DefaultGroup, false},
		{"*", "*", "/g", "/all", robots.DefaultGroup, false},
		{"AdsBot-Google", "", "/all /g", "", robots.DefaultIgnored, false},
		{"Google-Safety", "", "/all /news", "", robots.FileIgnored, true},
	} {
		rules := file.For(robots.LookupAgent(c.agent))
		expectVerdicts(t, rules, c.allowed, c.blocked)
		if got := rules.Decide("/").Group; got != c.group || rules.Choice() != c.choice || rules.Named() != c.named {
			t.Errorf("%s: group %q, choice %d, named %v", c.agent, got, rules.Choice(), rules.Named())
		}
	}
}

func TestLineThatTheCapCutsIsDropped(t *testing.T) {
	const start, last = "User-agent: *\nDisallow: /first\n#", "\nDisallow: /private"
	for _, c := range []struct {
		past             int
		rest             string
		allowed, blocked string
	}{
		{0, "", "/", "/first /private"},
		{0, "\nDisallow: /more", "/more", "/first /private"},
		{1, "", "/private /privat", "/first"},
		{len("private"), "\n", "/ /private", "/first"},
	} {
		file := parse(start + strings.Repeat("x", robots.MaxSize-len(start)-len(last)+c.past) + last + c.rest)
		expectVerdicts(t, file.For(robots.Agent{Token: "a"}), c.allowed, c.blocked)
		if file.Truncated() != (c.past > 0 || c.rest != "") {
			t.Errorf("%+v: Truncated is %v", c, file.Truncated())
		}
	}
}

func TestCrawlDelay(t *testing.T) {
	for _, c := range []struct {
		file, agent string
		want        time.Duration
	}{
		{forAll("Crawl-delay: 0.2"), "a", 200 * time.Millisecond},
		{forAll("Disallow: /x", "crawl-delay: 3"), "Googlebot", 3 * time.Second},
		{forAll("Crawl-delay: 1", "Crawl-delay: 4"), "a", 4 * time.Second},
		{forAll("Crawl-delay: -1", "Crawl-delay: NaN", "Crawl-delay: 1e3", "Crawl-delay: ."), "a", 0},
		{forAll("Crawl-delay: " + strings.Repeat("9", 400)), "a", 365 * 24 * time.Hour},
		{"Crawl-delay: 5\n" + forAll("Disallow:"), "a", 0},
		{"User-agent: a\nCrawl-delay: 5\nUser-agent: b\nDisallow: /", "b", 0},
		{"User-agent: a\nUser-agent: b\nCrawl-delay: 5", "a", 5 * time.Second},
		{"User-agent: a\nCrawl-delay: 5\nUser-agent: b\nCrawl-delay: 60", "a", 5 * time.Second},
		{"User-agent: a\nDisallow:\nUser-agent: b\nCrawl-delay: 60", "a", 0},
		{"User-agent: a\nCrawl-delay: 1\nDisallow:\nUser-agent: a\nCrawl-delay: 2", "a", 2 * time.Second},
		{forAll("Crawl-delay: 7", "Disallow:", "User-agent: a", "Disallow:"), "a", 0},
		{forAll("Crawl-delay: 7", "Disallow:", "User-agent: bingbot", "Disallow:"), "bingbot", 7 * time.Second},
	} {
		if got := parse(c.file).For(robots.LookupAgent(c.agent)).CrawlDelay(); got != c.want {
			t.Errorf("%.80q for %s: %v, want %v", c.file, c.agent, got, c.want)
		}
	}
}

func TestExtensions(t *testing.T) {
	file := parse(`License: https://a.test/all.xml
Sitemap: https://a.test/1.xml
User-agent: *
Content-Signal: search=yes, ai-train=no
Allow: /
User-agent: GPTBot
License: https://a.test/ai.xml
Content-Usage: /p/ train-ai=n
Disallow: /x
site-map: /2.xml
Sitemap: https://a.test/1.xml
`)
	other, gpt := file.For(robots.LookupAgent("other")), file.For(robots.LookupAgent("GPTBot"))
	for i, c := range [][2][]string{
		{file.Sitemaps(), {"https://a.test/1.xml", "/2.xml"}},
		{other.ContentSignals(), {"search=yes, ai-train=no"}},
		{other.Licenses(), {"https://a.test/all.xml"}},
		{other.ContentUsage(), nil},
		{gpt.ContentSignals(), nil},
		{gpt.Licenses(), {"https://a.test/ai.xml"}},
		{gpt.ContentUsage(), {"/p/ train-ai=n"}},
	} {
		if !slices.Equal(c[0], c[1]) {
			t.Errorf("case %d: %q, want %q", i, c[0], c[1])
		}
	}
	if got := file.Extensions(); len(got) != 7 || got[5] != (robots.Extension{Line: 10, Name: "Sitemap", Value: "/2.xml"}) {
		t.Errorf("Extensions: %+v", got)
	}
}

func TestExplain(t *testing.T) {
	rules := parse(forAll("Disallow: /a", "Allow: /a/b", "Disallow: /a/*", "Disallow: /d", "Allow: /d/index.html", "User-agent: *", "Disallow: /ツ")).
		For(robots.LookupAgent("Googlebot"))
	for _, c := range []struct {
		target, reason string
		lines          []int
	}{
		{"/a/b", "Allow wins a tie", []int{3, 4, 2}},
		{"/a/c", "line 4 has length 4, and line 2 has 2", []int{4, 2}},
		{"/ツ", "only rule", []int{8}},
		{"/d/", "index.html", []int{6, 5}},
		{"/z", "No rule matches", nil},
		{"/robots.txt", "always allowed", nil},
	} {
		e := rules.Explain(c.target)
		var lines []int
		for _, m := range e.Matches {
			lines = append(lines, m.Line)
		}
		if !slices.Equal(lines, c.lines) || !strings.Contains(e.Reason, c.reason) || !strings.Contains(e.GroupReason, "lines 1 and 7") {
			t.Errorf("%s: %+v", c.target, e)
		}
	}
}

func TestPattern(t *testing.T) {
	p, ok := robots.NewPattern("/*/ツ*.pdf$")
	if !ok || !p.Match("/a/%e3%83%84/b.pdf") || p.Match("/a/ツ.pdf?x") {
		t.Errorf("%v matches wrongly", p)
	}
	if p, ok := robots.NewPattern("blog/"); ok || p.Match("/blog/") {
		t.Error("a pattern with no leading slash is accepted")
	}
}

func TestDecideDoesNotAllocate(t *testing.T) {
	file := parse(forAll("Disallow: /*?*sort=", "Allow: /ツ", "Disallow: /a"))
	for _, d := range dialects {
		agent := robots.Agent{Token: "a", Dialect: d}
		for _, target := range []string{"/a/b?x=1&sort=2", "/ツ/%7e" + strings.Repeat("x", 5000)} {
			// The race detector empties pools at random, which whole-number division hides.
			if n := testing.AllocsPerRun(100, func() { file.For(agent).Decide(target) }); n > 0 {
				t.Errorf("%s, %.20s: %v allocations", d, target, n)
			}
		}
	}
}

func TestFileIsSafeToShare(t *testing.T) {
	file := parse(strings.Repeat("User-agent: other\n", 300) + forAll("Disallow: /ツ"))
	var wg sync.WaitGroup
	for _, a := range robots.Agents()[:8] {
		wg.Go(func() {
			rules := file.For(a)
			if rules.Explain("/ツ").Allowed || rules.Access() != robots.Partial {
				t.Errorf("wrong answer for %s", a.Token)
			}
		})
	}
	wg.Wait()
}

func TestSizeIsCloseToTheMemoryHeld(t *testing.T) {
	cases := loadCases(t, "real-sites")
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	files, estimate, before := make([]*robots.File, len(cases)), 0, heap()
	for i, c := range cases {
		files[i] = robots.Parse(c.Body)
		files[i].For(robots.Agent{Token: "a"})
		estimate += files[i].Size()
	}
	if held := heap() - before; estimate < held || estimate > 2*held {
		t.Errorf("Size gives %d bytes, and the files hold %d", estimate, held)
	}
	runtime.KeepAlive(files)
	runtime.KeepAlive(cases)
}
