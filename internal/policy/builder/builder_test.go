package builder

import (
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/robots"
)

// expect checks lines of the form "allowed|blocked AGENT TARGET".
func expect(t *testing.T, text string, expectations ...string) {
	t.Helper()
	file := robots.Parse([]byte(text))
	for _, e := range expectations {
		words := strings.Fields(e)
		if file.For(robots.LookupAgent(words[1])).Decide(words[2]).Allowed != (words[0] == "allowed") {
			t.Errorf("want %s under:\n%s", e, text)
		}
	}
}

func TestPresetsLintCleanAndDoWhatTheySay(t *testing.T) {
	expectations := map[string][]string{
		"allow-all":  {"allowed Googlebot /x", "allowed GPTBot /"},
		"block-all":  {"blocked Googlebot /", "blocked AdsBot-Google /x", "blocked nobody /x"},
		"one-engine": {"allowed Googlebot /x", "allowed Googlebot-Image /x", "blocked bingbot /", "blocked Applebot /"},
		"no-ai-training": {"blocked GPTBot /", "blocked ClaudeBot /", "blocked Google-Extended /", "blocked CCBot /",
			"allowed Googlebot /", "allowed Applebot /", "allowed OAI-SearchBot /", "allowed Claude-SearchBot /", "allowed ChatGPT-User /"},
		"wordpress": {"blocked Googlebot /wp-admin", "allowed Googlebot /wp-admin/admin-ajax.php?a=1", "blocked Googlebot /?s=x",
			"allowed Googlebot /?cats=x", "allowed Googlebot /wp-includes/a.js", "allowed Googlebot /search-tips/",
			"blocked Googlebot /search?q=x", "blocked Googlebot /wp-admin?x=1"},
		"shop": {"blocked Googlebot /shoes?page=2&sort=price", "blocked Googlebot /shoes?filter_brand=x", "blocked Googlebot /cart",
			"allowed Googlebot /cartridges/", "allowed Googlebot /shoes?page=2", "allowed Googlebot /hotels?resort=1",
			"blocked Googlebot /search?q=boots", "blocked Googlebot /cart?add=1", "blocked Googlebot /checkout?step=2", "blocked Googlebot /account?tab=orders"},
	}
	for _, p := range Presets(robots.LookupAgent(DefaultEngine)) {
		if expectations[p.Name] == nil {
			t.Errorf("%s has no expectations", p.Name)
		}
		file := p.Form.Write(nil)
		expect(t, file.Text, expectations[p.Name]...)
		if slices.ContainsFunc(file.Groups[0].Rules, func(n Note) bool { return strings.Contains(n.Text, "stays open") }) {
			t.Errorf("%s warns of a gap that it closes: %+v", p.Name, file.Groups[0].Rules)
		}
	}
	for _, engine := range []string{"Googlebot", "Googlebot-News", "bingbot", "Applebot", "DuckDuckBot", "YandexBot", "Baiduspider"} {
		for _, p := range Presets(robots.LookupAgent(engine)) {
			file := p.Form.Write(nil)
			if findings := robots.Lint([]byte(file.Text), robots.LintOptions{}); len(findings) > 0 || file.Problems > 0 {
				t.Errorf("%s for %s: %+v %+v\n%s", p.Name, engine, findings, file.Groups, file.Text)
			}
		}
	}
}

func TestOneEngineAdmitsOnlyThoseThatItNames(t *testing.T) {
	for _, engine := range robots.Agents() {
		presets := Presets(engine)
		form := presets[slices.IndexFunc(presets, func(p Preset) bool { return p.Name == OneEngine })].Form
		file := robots.Parse([]byte(form.Write(nil).Text))
		for _, a := range robots.Agents() {
			admitted := a.Token == engine.Token || slices.Contains(strings.Split(agentsWhere(serves(engine)), ", "), a.Token) && strings.Contains(form.Comment, a.Token)
			if a.Obeys != robots.ObeysNever && file.For(a).Decide("/x").Allowed != admitted {
				t.Errorf("with the engine %s, %s should be admitted: %v", engine.Token, a.Token, admitted)
			}
		}
	}
}

func TestPresetsExplainTheDraftToken(t *testing.T) {
	for _, p := range Presets(robots.LookupAgent(DefaultEngine)) {
		if text := p.Form.Write(nil).Text; strings.Contains(text, "User-agent: __usage") != strings.Contains(text, "# __usage_ai-training is no bot") {
			t.Errorf("%s is\n%s", p.Name, text)
		}
	}
}

func TestRulesAreWrittenAsMeant(t *testing.T) {
	for rule, want := range map[Rule]string{
		{Kind: Folder, Value: "admin"}:                      "/admin/ /admin$",
		{Kind: Folder, Value: " https://a.test/my docs/* "}: "/my%20docs/ /my%20docs$",
		{Kind: Folder, Value: "/管理/"}:                       "/管理/ /管理$",
		{Kind: Folder, Value: "/"}:                          "/",
		{Kind: Folder}:                                      "",
		{Kind: Page, Value: "/a?b=1"}:                       "/a?b=1$",
		{Kind: Extension, Value: "*.pdf"}:                   "/*.pdf$ /*.pdf?",
		{Kind: Parameter, Value: "?sort="}:                  "/*?sort= /*&sort=",
		{Kind: Pattern, Value: "*/print"}:                   "*/print",
		{Kind: Pattern, Value: "/a\nAllow: /"}:              "problem",
		{Kind: Page, Value: "/a#top"}:                       "problem",
		{Kind: Folder, Value: "/a, b and /c"}:               "/a/ /a$ /b/ /b$ /c/ /c$",
		{Kind: Folder, Value: "shop.example.com/cart"}:      "/cart/ /cart$",
		{Kind: Folder, Value: "localhost:3000/cart"}:        "/cart/ /cart$",
		{Kind: Folder, Value: "index.php/admin"}:            "/index.php/admin/ /index.php/admin$",
		{Kind: Folder, Value: "v1.2/docs"}:                  "/v1.2/docs/ /v1.2/docs$",
		{Kind: Folder, Value: ".git"}:                       "/.git/ /.git$",
		{Kind: Folder, Value: "example.com"}:                "problem",
		{Kind: Folder, Value: `\admin`}:                     "problem",
		{Kind: Page, Value: "thanks.html"}:                  "/thanks.html$",
		{Kind: Page, Value: "/maps/52,13"}:                  "/maps/52,13$",
		{Kind: Parameter, Value: "sort, order"}:             "/*?sort= /*&sort= /*?order= /*&order=",
		{Kind: Extension, Value: "pdf, .doc"}:               "/*.pdf$ /*.pdf? /*.doc$ /*.doc?",
		{Kind: Extension, Value: "pdf or doc"}:              "/*.pdf$ /*.pdf? /*.doc$ /*.doc?",
		{Kind: Extension, Value: ","}:                       "problem",
		{Kind: Pattern, Value: "Disallow: /a*"}:             "/a*",
		{Kind: Pattern, Value: "Allow: /a"}:                 "problem",
		{Kind: Pattern, Value: "^/a"}:                       "problem",
		{Kind: Pattern, Value: "?sort="}:                    "problem",
		{Kind: Parameter, Value: "a=1"}:                     "problem",
	} {
		patterns, err := rule.patterns()
		if err != nil {
			patterns = []string{"problem"}
		}
		if !slices.Equal(patterns, strings.Fields(want)) {
			t.Errorf("%+v gives %q (%v), want %s", rule, patterns, err, want)
		}
	}
}

func TestNamedGroupsKeepWhatTheyDoNotOverrule(t *testing.T) {
	file := Form{Groups: []Group{
		{Agents: "*", Rules: append(block(Folder, "/admin", "/drafts"), Rule{true, Folder, "/admin/help"})},
		{Agents: "bingbot", Rules: []Rule{{false, Folder, "/tmp"}, {true, Folder, "/drafts"}}},
		{Agents: "GPTBot", Rules: []Rule{{Kind: Everything}}},
		{Agents: "ClaudeBot", Rules: []Rule{{Kind: Everything}, {true, Pattern, "/d"}}},
		{Agents: "AhrefsBot", Alone: true},
		{Agents: "CCBot", Rules: block(Page, "/x")},
	}}.Write([]string{"/admin/a", "/administrator"})
	expect(t, file.Text,
		"blocked bingbot /admin/a", "allowed bingbot /admin/help/a", "blocked bingbot /tmp", "allowed bingbot /drafts/a",
		"blocked GPTBot /admin/help/a", "blocked ClaudeBot /admin/help/a", "blocked ClaudeBot /drafts/a", "allowed ClaudeBot /docs",
		"allowed AhrefsBot /admin/a", "allowed AhrefsBot /x")
	if note := file.Groups[0].Rules[0].Text; !strings.HasSuffix(note, "A bare /admin would also catch your /administrator.") || !strings.Contains(note, "/admin?x stays open") {
		t.Errorf("the note is %q", note)
	}
}

func TestBadFieldsAreLeftOutAndCounted(t *testing.T) {
	file := Form{
		Comment:  "a\rDisallow: /",
		Groups:   []Group{{Agents: "Bot/2.1, GPTBot", Rules: block(Page, "/a#b")}, {Agents: "*", CrawlDelay: "soon"}, {Rules: block(Page, "/a")}},
		Sitemaps: []string{"/sitemap.xml", "", "https://a.test/s.xml"},
	}.Write(nil)
	want := "# a\n# Disallow: /\n\nUser-agent: GPTBot\nDisallow:\n\nUser-agent: *\nDisallow:\n\nSitemap: https://a.test/s.xml\n"
	if file.Text != want || file.Problems != 5 {
		t.Errorf("%d problems in:\n%s", file.Problems, file.Text)
	}
}

// Whatever is typed for one agent, it writes no line that binds another.
func FuzzWrite(f *testing.F) {
	f.Add("/a\nUser-agent: *", uint8(0))
	f.Add("https://a.test/管理/*$", uint8(1))
	f.Fuzz(func(t *testing.T, value string, kind uint8) {
		kinds := []Kind{Folder, Page, Extension, Parameter, Pattern}
		group := Group{Agents: "mine", CrawlDelay: value, Rules: block(kinds[int(kind)%len(kinds)], value)}
		text := Form{Comment: value, Groups: []Group{group}, Sitemaps: []string{value}}.Write([]string{value}).Text
		for line := range strings.Lines(strings.ReplaceAll(text, "\r", "\n")) {
			key, _, _ := strings.Cut(line, ":")
			if !slices.Contains([]string{"Disallow", "Crawl-delay", "Sitemap", "\n"}, key) && line[0] != '#' && line != "User-agent: mine\n" {
				t.Errorf("%q wrote the line %q", value, line)
			}
		}
	})
}
