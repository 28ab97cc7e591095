package robots_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

// sent is the target that a crawler sends for a link.
func sent(t *testing.T, link string) string {
	t.Helper()
	u, err := weburl.Parse("https://example.com" + link)
	if err != nil {
		t.Fatal(err)
	}
	return u.Target()
}

func TestReservedCharactersEqualTheirEscapes(t *testing.T) {
	for _, c := range []struct{ rule, blocked, allowed string }{
		{"/jeans?brand=Levi's", "/jeans?brand=Levi's /jeans?brand=Levi%27s", "/jeans?brand=Levis"},
		{`/a\b`, `/a\b /a%5Cb`, "/ab"},
		{`/*\`, `/a%5Cb /?a\b`, "/a/b"},
		{"/*?filter[", "/?filter%5Bc%5D=1 /?filter[c]=1", "/?filter=1"},
		{"/*?f%5B", "/?f[0]=1 /?f%5b0%5d=1", "/?f=1"},
		{"/wiki/Special:", "/wiki/Special%3ASearch", "/wiki/Special%253A"},
		{"/@", "/%40me", "/me"},
		{"/a/b", "/a/b", "/a%2Fb"},
		{"/*?", "/a? /a?b", "/a%3Fb"},
		{"/*%3F", "/a%3Fb /a?b? /a?b%3F", "/a?b"},
	} {
		rules := parse(forAll("Disallow: " + c.rule)).For(robots.Agent{Token: "a"})
		for want, links := range map[bool]string{true: c.allowed, false: c.blocked} {
			for link := range strings.FieldsSeq(links) {
				if got := rules.Decide(sent(t, link)); got.Allowed != want {
					t.Errorf("%s on %s: %+v", c.rule, link, got)
				}
			}
		}
		if dead, _ := parse(forAll("Disallow: " + c.rule)).DeadRules(); len(dead) > 0 {
			t.Errorf("%s is called dead", c.rule)
		}
	}
}

func TestRuleBlocksEverySpellingOfItsURL(t *testing.T) {
	random := rand.New(rand.NewPCG(12, 1))
	characters := strings.Split("aF4-._~:[]@!$&'()*+,;=\"<>\\^`{|} #%/?é", "")
	word := func() (word []string) {
		for range random.IntN(5) {
			word = append(word, characters[random.IntN(len(characters))])
		}
		return word
	}
	// spell escapes the characters of always, and each other one by chance.
	spell := func(word []string, always string) (text string) {
		for _, c := range word {
			if !strings.Contains(always, c) && random.IntN(2) == 0 {
				text += c
				continue
			}
			for _, b := range []byte(c) {
				text += fmt.Sprintf([]string{"%%%02X", "%%%02x"}[random.IntN(2)], b)
			}
		}
		return text
	}
	for range 3000 * effort {
		path, query, hasQuery := word(), word(), random.IntN(2) == 0
		url := func(always string) string {
			text := "/p" + spell(path, always+"/?") + "z"
			if hasQuery {
				text += "?" + spell(query, strings.ReplaceAll(always, `\`, "")) + "z"
			}
			return text
		}
		// Raw in a link's path, a backslash leads to another URL. So only the rule's own spelling has one.
		written := url("#%*")
		links := []string{url(`#%\`), url(`#%\`), url(`#%\`), written}
		pattern := written + []string{"", "$", "*"}[random.IntN(3)]
		if _, query, _ := strings.Cut(pattern, "?"); hasQuery && random.IntN(3) == 0 {
			pattern = "/*" + query
		}
		rules := parse(forAll("Disallow: " + pattern)).For(robots.Agent{Token: "a"})
		for _, link := range links {
			hasDotSegment := strings.Contains(written, `\`) && len(sent(t, link)) < len(link)
			if !hasDotSegment && rules.Decide(sent(t, link)).Allowed {
				t.Fatalf("Disallow: %s allows the link %s, sent as %s", pattern, link, sent(t, link))
			}
		}
	}
}

func TestGoogleIsInDoubtWherePreparingHidesAMatch(t *testing.T) {
	for _, c := range []struct {
		rule, link string
		doubt      bool
	}{
		{"/jeans?brand=Levi's", "/jeans?brand=Levi's", true},
		{`/a\b`, `/a\b`, true},
		{"/*{id}", "/a/{id}", true},
		{"/a b", "/a b", false},
		{"/@", "/%40me", false},
		{"/l'a", "/l%27a", false},
	} {
		rules := parse(forAll("Disallow: " + c.rule)).For(robots.LookupAgent("Googlebot"))
		target := sent(t, c.link)
		if d, doubt := rules.Doubt(target); !rules.Decide(target).Allowed || doubt != c.doubt ||
			rules.DecideCautiously(target).Allowed == c.doubt || doubt && (d.Allowed || d.Line != 2) {
			t.Errorf("%s on %s: %+v, in doubt %t", c.rule, target, d, doubt)
		}
	}
}

func TestLintOnSpellings(t *testing.T) {
	for rules, want := range map[string][]robots.Code{
		"Disallow: /jeans?brand=Levi's":                                      {robots.CodeEscape},
		"Disallow: /jeans?brand=Levi's\nDisallow: /jeans?brand=Levi%27s":     nil,
		"Disallow: /wiki/Special:Search/\nDisallow: /wiki/Special%3ASearch/": nil,
		"Disallow: /jeans\nDisallow: /jeans?brand=Levi's":                    {robots.CodeDeadRule, robots.CodeEscape},
	} {
		var got []robots.Code
		for _, f := range robots.Lint([]byte(forAll(rules)), robots.LintOptions{}) {
			if f.Code != robots.CodePrefixTrap && f.Severity == robots.Info {
				got = append(got, f.Code)
			} else if f.Severity != robots.Info {
				t.Errorf("%q: %+v", rules, f)
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", rules, got, want)
		}
	}
}

func TestRuleWithPartOfAnEscapeStopsTheRequest(t *testing.T) {
	rules := parse(forAll("Disallow: /*%", "Allow: /open/")).For(robots.Agent{Token: "a"})
	for target, want := range map[string]bool{"/a%40b": false, "/a%20b": false, "/a@b": true, "/open/%40": true} {
		if got := rules.DecideCautiously(target); got.Allowed != want {
			t.Errorf("%s: %+v", target, got)
		}
	}
}
