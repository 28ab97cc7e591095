package robots_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/robots"
)

// listFindings writes each finding as "line severity code example".
func listFindings(findings []robots.Finding) string {
	var list []string
	for _, f := range findings {
		list = append(list, strings.TrimSpace(fmt.Sprint(f.Line, " ", f.Severity, " ", f.Code, " ", f.Example)))
	}
	return strings.Join(list, "; ")
}

func lint(text string) []robots.Finding { return robots.Lint([]byte(text), robots.LintOptions{}) }

var lintCases = []struct{ file, want string }{
	// Sound files.
	{"", ""},
	{"# nothing to say\n\n", ""},
	{forAll("Disallow:"), ""},
	{forAll("Allow: /", "Disallow: /private/", "Disallow: /admin/", "Disallow: /admin$", "Disallow: /*?sort=", "Disallow: /検索/", "Disallow: /?q=user/login"), ""},
	{"\uFEFFuser-agent : *\r\ndisallow : /wp-admin/ # staff\r\nallow: /wp-admin/admin-ajax.php\r\n\r\nSitemap: https://a.test/1.xml\r\nSitemap: https://a.test/2.xml", ""},
	{forAll("Disallow: /cart/", "", "User-agent: GPTBot", "# and", "User-agent: CCBot", "Disallow: /", "", "User-agent: bingbot", "Crawl-delay: 2", "Disallow: /cart/"), ""},
	{forAll("Disallow: /a/", "User-agent: Mediapartners-Google", "Disallow:", "User-agent: Yandex", "User-agent: SemrushBot-SA", "Disallow: /"), ""},
	{forAll("Content-Signal: search=yes", "Content-Usage: train-ai=n", "License: https://a.test/l.xml", "Clean-param: sid /f/", "Host: a.test", "Request-rate: 1/5", "Disallow: /wiki/Sitemap:Help/"), ""},
	{forAll("Disallow: /themes/", "Allow: /themes/*.css$", "Allow: /themes/*.js$"), ""},
	{"User-agent: a\n\nUser-agent: b\n\nDisallow: /x/\n\n", ""},

	{"<!DOCTYPE html>\n<html>\nwidth: 3px\n</html>", "1 error not-robots-txt"},
	{"\xFF\xFEU\x00s\x00e\x00r\x00", "1 error not-robots-txt"},
	{"U\x00s\x00e\x00r\x00", "1 error not-robots-txt"},
	{"{\\rtf1\\ansi\nUser-agent: *\\\nDisallow: /a\\\n}", "1 error not-robots-txt"},
	{`{"error": "not found"}`, "1 error not-robots-txt"},
	{forAll("Disallow: /" + strings.Repeat("a/", 9000)), "2 error over-size"},
	{forAll("Disallow: /caf\xE9/"), "2 error encoding"},
	{forAll("Disallow: /\x8C\x9F\x8D\xF5/"), "2 error encoding"},
	{forAll("Disallow:\u00A0/a/"), "2 error encoding"},
	{forAll("Disallow: /a/\x00b"), "2 warning encoding"},
	{forAll("Disalow: /a/", "Disallow /b/", "Disallowed: /c/"), "2 warning typo; 3 warning typo; 4 warning typo"},
	{forAll("Alow: /a/", "Disallow：/b/", "\u200BDisallow: /c/", "Disallow=/d/"), "2 error typo; 3 error typo; 4 error typo; 5 error typo"},
	{forAll("Sitemap https://a.test/s.xml", "/secret/", "Crawldelay: 2"), "2 error typo; 3 warning typo; 4 warning typo"},
	{forAll("Disallow: /page/#top"), "2 warning typo"},
	{forAll("Noindex: /a/", "Visit-time: 0400-0845"), "2 warning unsupported-directive; 3 warning unsupported-directive"},
	{forAll("Disallow: /a/ /b/", "Disallow: /c/Allow: /d/"), "2 error several-on-a-line; 3 error several-on-a-line"},
	{"User-agent: GPTBot, CCBot\nUser-agent: GPTBot ClaudeBot\nDisallow: /", "1 error several-on-a-line; 2 error several-on-a-line"},
	{"Sitemap: https://a.test/1.xml https://a.test/2.xml", "1 warning several-on-a-line"},
	{"Disallow: /a/\n" + forAll("Disallow: /b/"), "1 error rule-outside-group"},
	{"User-agent: *bot\nUser-agent: ClaudBot\nUser-agent: Googlebot2\nUser-agent: Googlebot Image\nDisallow: /a/", "1 warning agent-name; 2 warning agent-name; 3 warning agent-name; 4 warning agent-name"},
	{"User-agent: Mozilla/5.0 (compatible; GPTBot/1.0)\nUser-agent: Googlebot/2.1\nUser-agent: MJ12bot\nDisallow: /a/", "1 warning agent-name; 2 info agent-name; 3 info agent-name"},
	{"User-agent: a\nSitemap: https://a.test/s.xml\nUser-agent: b\nDisallow: /", "3 error merged-groups /"},
	{"User-agent: a\n\nUser-agent: b\nDisallow: /b/", "3 warning merged-groups /b/"},
	{forAll("Disallow: /a/", "User-agent: b", "Disallow:"), "3 info group-drops-rules /a/"},
	{forAll("Disallow: admin/", "Disallow: https://a.test/b/", "Disallow: ?c=", "Allow: d/"), "2 error no-leading-slash /admin/; 3 error no-leading-slash /b/; 4 error no-leading-slash /x?c=; 5 warning no-leading-slash"},
	{forAll("Disallow: /my docs/", "Disallow: /%7Ejo/", "Disallow: /a|b/"), "2 warning escape /my%20docs/; 3 warning escape /~jo/; 4 info escape /a%7Cb/"},
	{forAll("Disallow: /a/", "User-agent: *", "Allow: /a/"), "2 warning conflict /a/"},
	{forAll("Disallow: /a/", "Disallow: /a/b/", "Disallow: /a/", "Allow: /c/"), "3 info dead-rule /a/b/; 4 info dead-rule /a/; 5 info dead-rule /c/"},
	{forAll("Allow: /a/", "Disallow: /a/*", "Disallow: /../b/"), "2 warning dead-rule /a/; 4 warning dead-rule"},
	{"User-agent: a\nAllow: /x/\nUser-agent: b\nDisallow: /", ""},
	{"User-agent: a\nDisallow: /a/\nUser-agent: a\nUser-agent: b\nDisallow: /a/b/", ""},
	{"User-agent: Googlebot\nDisallow: /*", "2 warning blocks-everything /"},
	{forAll("Disallow: /", "User-agent: Googlebot", "Allow: /"), "2 info blocks-everything /"},
	{forAll("Disallow: /*.js$", "Disallow: /assets/"), "2 warning blocks-assets /main.js; 3 warning blocks-assets /assets/main.css"},
	{"Sitemap: /a.xml\nSitemap: https://a.test/b.xml", "1 warning relative-sitemap"},
	{"Crawl-delay: 1\n" + forAll("Crawl-delay: 5s", "Disallow:", "User-agent: Googlebot", "Crawl-delay: 1"), "1 warning crawl-delay; 3 warning crawl-delay; 6 warning crawl-delay"},
	{forAll("Crawl-delay: 600"), "2 warning crawl-delay"},

	{forAll("Disallow: /a # crawlvet: ignore prefix-trap", "Disallow: /b"), "3 info prefix-trap /b-guide.html"},
	{"# crawlvet: ignore blocks-everything, adsbot-not-covered\n" + forAll("Disallow: /"), ""},
}

func TestLint(t *testing.T) {
	for _, c := range lintCases {
		findings := lint(c.file)
		if got := listFindings(findings); got != c.want {
			t.Errorf("%.200q:\n got %s\nwant %s", c.file, got, c.want)
		}
		for _, f := range findings {
			if f.Message == "" || f.Fix == "" || f.Code.Summary() == "" {
				t.Errorf("incomplete finding: %+v", f)
			}
		}
	}
}

// The beliefs about redirects and about hidden noindex tags are tested where
// files are fetched and where pages are audited.
func TestWrongBeliefs(t *testing.T) {
	for belief, c := range map[string]struct{ file, url, agent, allowed, blocked, findings string }{
		"Disallow: /admin blocks one folder": {
			file: forAll("Disallow: /admin"), allowed: "/Admin/", blocked: "/admin/ /administrator/ /admin.php /admin-guide.html",
			findings: "2 info prefix-trap /administrator/",
		},
		"the first matching group or rule wins": {
			file: forAll("Disallow: /a/", "Allow: /a/b/", "Disallow: /c/", "User-agent: *", "Disallow: /d/", "Allow: /c/"), allowed: "/a/b/ /c/", blocked: "/a/ /d/",
			findings: "4 warning conflict /c/",
		},
		"a name can hold a wildcard": {
			file: "User-agent: BlueBot*\nDisallow: /", agent: "BlueBotNews", allowed: "/", findings: "1 warning agent-name",
		},
		"a named group adds to *": {
			file: forAll("Disallow: /a/", "User-agent: Googlebot", "Disallow: /b/"), allowed: "/a/", blocked: "/b/",
			findings: "3 warning group-drops-rules /a/",
		},
		"a blank line ends a group": {
			file: forAll("Crawl-delay: 3", "", "User-agent: BadBot", "Disallow: /"), blocked: "/",
			findings: "2 info crawl-delay; 4 error merged-groups /; 5 warning blocks-everything /; 5 info adsbot-not-covered /",
		},
		"only one Sitemap line is allowed": {file: "Sitemap: https://a.test/1.xml\nSitemap: https://a.test/2.xml", allowed: "/"},
		"a file over 500 KiB is ignored": {
			file: forAll("Disallow: /a/", strings.Repeat("#", robots.MaxSize), "Disallow: /b/"), allowed: "/b/", blocked: "/a/",
			findings: "3 error over-size",
		},
		"* covers every bot": {
			file: forAll("Disallow: /"), agent: "AdsBot-Google", allowed: "/",
			findings: "2 warning blocks-everything /; 2 info adsbot-not-covered /",
		},
		"several directives can share a line": {file: "User-agent: * Disallow: /a/", allowed: "/a/", findings: "1 error several-on-a-line"},
		"a robots.txt in a folder works":      {url: "https://a.test/some_dir/robots.txt", findings: "1 error wrong-location"},
		"Robots.txt works":                    {url: "https://a.test/Robots.txt", findings: "1 error wrong-location"},
		"Disallow hides a page":               {file: forAll("Disallow: /secret/"), url: "https://a.test/robots.txt", findings: "2 info discloses-path"},
	} {
		t.Run(belief, func(t *testing.T) {
			if c.agent == "" {
				c.agent = "Googlebot"
			}
			expectVerdicts(t, parse(c.file).For(robots.LookupAgent(c.agent)), c.allowed, c.blocked)
			if got := listFindings(robots.Lint([]byte(c.file), robots.LintOptions{URL: c.url})); got != c.findings {
				t.Errorf("got %s\nwant %s", got, c.findings)
			}
		})
	}
}

func TestLintFoldsRepeats(t *testing.T) {
	findings := lint(forAll("Disallow: /a", "Disallow: /b", "Disallow: /c", "Disallow: /d", "Disallow: /e"))
	if len(findings) != 3 || !slices.Equal(findings[2].MoreLines, []int{5, 6}) {
		t.Errorf("%+v", findings)
	}
}

func TestFix(t *testing.T) {
	const before = "\uFEFFuseragent: Googlebot/2.1 # main\r\n  Disalow : /a/\r\nDisallow /b/\r\nDisallow: /a/x/\r\nDissalow: /b/ # again\r\nDisallow: c/\r\nAllow: /d/\r\nDisallow: /d/\r\nDisallow: /a/"
	const after = "\uFEFFUser-agent: Googlebot # main\r\n  Disallow: /a/\r\nDisallow: /b/\r\nDisallow: /a/x/\r\n# again\r\nDisallow: c/\r\nAllow: /d/\r\nDisallow: /d/\r\n"
	fixed, edits, err := robots.Fix([]byte(before))
	if string(fixed) != after || len(edits) != 5 || err != nil {
		t.Errorf("got %q, %+v, %v", fixed, edits, err)
	}
	if _, _, err := robots.Fix(make([]byte, robots.MaxSize+1)); !errors.Is(err, robots.ErrOverSize) {
		t.Errorf("an over-size file gives %v", err)
	}
}

func TestFixKeepsRulesThatAWiderOneCovers(t *testing.T) {
	kept := forAll("Disallow: /", "Disallow: /admin/", "Disallow: /checkout/", "User-agent: a", "Allow: /open/", "Disallow: /admin/") + "\n"
	if fixed, _, err := robots.Fix([]byte(kept + "Disallow: /admin/\n")); string(fixed) != kept || err != nil {
		t.Errorf("got %q, %v", fixed, err)
	}
}

func TestFixKeepsRealVerdicts(t *testing.T) {
	for _, set := range []string{"real-sites", "odd-syntax"} {
		for i, c := range loadCases(t, set) {
			if i%4 >= effort || len(c.Body) > robots.MaxSize {
				continue
			}
			fixed, _, err := robots.Fix(c.Body)
			if err != nil {
				t.Errorf("%s: %v", c.Name, err)
				continue
			}
			file := robots.Parse(fixed)
			for token, want := range c.Agents {
				for i, url := range c.URLs {
					if got := file.For(robots.Agent{Token: token, Dialect: robots.Google}).Decide(url); got.Allowed != (want.Verdicts[i] == 'A') {
						t.Errorf("%s: the fix flips %s for %s", c.Name, url, token)
					}
				}
			}
		}
	}
}
