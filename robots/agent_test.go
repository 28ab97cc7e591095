package robots_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/robots"
)

func TestCatalogueIsWellFormed(t *testing.T) {
	obedience := []robots.Obedience{robots.ObeysYes, robots.ObeysUnknown, robots.ObeysMayNot, robots.ObeysMostlyNot, robots.ObeysReportedNo, robots.ObeysNever}
	delay := []robots.Obedience{robots.ObeysYes, robots.ObeysNo, robots.ObeysUnknown}
	for _, a := range robots.Agents() {
		switch {
		case robots.LookupAgent(strings.ToUpper(a.Token)) != a:
			t.Errorf("%s is not found, or is listed twice", a.Token)
		case !slices.Contains(robots.Purposes(), a.Purpose), !slices.Contains(obedience, a.Obeys), slices.Contains(delay, a.ObeysDelay) == a.Control:
			t.Errorf("bad row: %+v", a)
		case !parse("User-agent: " + a.Token).For(a).Named():
			t.Errorf("%s cannot be named in its own dialect", a.Token)
		case (a.Caveat() == "") != (a.Obeys == robots.ObeysYes && !a.Control && !a.UnknownParent):
			t.Errorf("%s has the caveat %q", a.Token, a.Caveat())
		}
	}
}

func TestLookupAgentByHeader(t *testing.T) {
	const chrome = "Mozilla/5.0 (Linux; Android 6.0.1; Nexus 5X Build/MMB29P) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Mobile Safari/537.36"
	for header, want := range map[string]string{
		chrome + " (compatible; Googlebot/2.1; +http://www.google.com/bot.html)":                             "Googlebot",
		"Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; GPTBot/1.1; +https://a.test/gptbot": "GPTBot",
		"Mozilla/5.0 (compatible; adidxbot/2.0; +http://www.bing.com/bingbot.htm)":                           "adidxbot",
		"Mozilla/5.0 (compatible; YandexImages/3.0; +http://yandex.com/bots)":                                "YandexImages",
		"Feedly/1.0 (+http://a.test/fetcher.html; like FeedFetcher-Google)":                                  "Feedly",
		"Screaming Frog SEO Spider/19.0":                                                                     "Screaming Frog SEO Spider",
		"Googlebot-Image/1.0":                                                                                "Googlebot-Image",
		" mj12BOT ":                                                                                          "MJ12bot",
		"archive.org_bot":                                                                                    "archive.org_bot",
		chrome:                                                                                               "Mozilla",
	} {
		if got := robots.LookupAgent(header).Token; got != want {
			t.Errorf("%s: %q, want %q", header, got, want)
		}
	}
}

func TestSuggestion(t *testing.T) {
	for name, want := range map[string]string{
		"Googelbot": "Googlebot", "google": "Googlebot", "GPT-Bot": "GPTBot", "bing": "bingbot", "Googlebot-Images": "Googlebot-Image",
		"ClaudBot": "ClaudeBot", "Googlebot": "", "crawlvet": "", "*": "", "": "", "MyBot": "", "FooBot": "",
	} {
		if got := robots.LookupAgent(name).Suggestion(); got != want {
			t.Errorf("%q: %q, want %q", name, got, want)
		}
	}
}
