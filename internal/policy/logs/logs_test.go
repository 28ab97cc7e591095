package logs

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

const (
	googlebot = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
	browser   = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
)

// lineOf writes a line of a day in January 2026.
func lineOf(client string, day int, target string, status int, agent string) string {
	return fmt.Sprintf("%s - - [%02d/Jan/2026:10:00:00 +0000] \"GET %s HTTP/1.1\" %d 10 \"-\" %q", client, day, target, status, agent)
}

func scan(t *testing.T, config Config, lines ...string) (*Result, *Totals) {
	t.Helper()
	result := &Result{KeepURLs: true}
	scanner := NewScanner(config, func(h *Hit) error { result.Add(h); return nil })
	if err := scanner.Read(t.Context(), "log", strings.NewReader(strings.Join(lines, "\n"))); err != nil {
		t.Fatal(err)
	}
	return result, &scanner.Totals
}

func expect(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s: got %v, want %s", what, got, want)
	}
}

func TestHitsAreAddedUp(t *testing.T) {
	lines := []string{
		lineOf("192.0.2.1", 3, "/robots.txt", 503, googlebot), lineOf("192.0.2.1", 2, "/robots.txt", 200, googlebot),
		lineOf("192.0.2.1", 2, "/shop/a", 200, googlebot), lineOf("192.0.2.1", 3, "/shop/./a", 404, googlebot),
		lineOf("192.0.2.2", 3, "/shop/?a=/b", 200, "Googlebot-Image/1.0"),
		lineOf("192.0.2.3", 1, "/", 200, browser), lineOf("192.0.2.3", 1, "/", 200, "Mozilla/5.0 (Linux; Android 10; CUBOT_X30)"),
		lineOf("192.0.2.4", 1, "/", 200, "curl/8.5.0"), lineOf("192.0.2.4", 1, "/", 200, "-"), lineOf("192.0.2.4", 1, "*", 400, "-"), "", "192.0.2.9 cut",
	}
	for range 10 {
		lines = append(lines, lineOf("192.0.2.5", 1, "/", 200, "Mozilla/5.0 (compatible; HungryBot/1.0)"))
	}
	result, totals := scan(t, Config{}, lines...)
	expect(t, "totals", totals, "22 lines: 19 read (5 of bots, 11 of programs outside the catalogue, 2 of people, 1 with no User-Agent), "+
		"2 skipped (1 empty or comments, 1 with no request for a URL), 1 invalid")
	expect(t, "problems", totals.Problems, "[log, line 12: not a whole line of an access log]")
	expect(t, "heavy", totals.Heavy(), "[{HungryBot 10 100}]")
	first := result.Bots()[0]
	expect(t, "bot", []any{first.Bot.Token, first.Counts, first.URLs, first.Answered(4), first.First.Day(), first.Last.Day()}, "[Googlebot {0 0 4 0 40} 2 1 2 3]")
	expect(t, "days", result.ByDay(), "[{2026-01-02 {0 0 2 0 20}} {2026-01-03 {0 0 3 0 30}}]")
	expect(t, "statuses", result.ByStatus(), "[{200 {0 0 3 0 30}} {404 {0 0 1 0 10}} {503 {0 0 1 0 10}}]")
	expect(t, "sections", []any{result.BySection(), result.URLsIn("/shop/")}, "[[{/shop/ {0 0 3 0 30}} {/ {0 0 2 0 20}}] 2]")
	top, answers := result.ByURL()[0], first.RobotsTxt()
	expect(t, "URL", []any{Shown(top.URL), top.Hits(), top.LastStatus}, "[/robots.txt 2 503]")
	expect(t, "robots.txt", []any{answers[0].Status, answers[0].IsError(), answers[1].IsError(), answers[1].First.Day()}, "[200 false true 3]")

	result, totals = scan(t, Config{Bots: []robots.Agent{robots.LookupAgent("hungrybot")}}, lines...)
	expect(t, "a bot outside the catalogue", []any{len(result.Bots()), result.Bots()[0].Hits(), totals.OtherBots}, "[1 10 5]")
}

func TestOnlyTheBaseSiteCounts(t *testing.T) {
	base, _ := weburl.Parse("https://example.com")
	var lines []string
	for _, host := range []string{"example.com:80 ", "www.example.com:443 ", "localhost:8080 ", "", "example.org:443 "} {
		lines = append(lines, host+lineOf("192.0.2.1", 1, "//a", 200, googlebot))
	}
	result, totals := scan(t, Config{Base: base}, lines...)
	expect(t, "with a base", []any{result.ByURL()[0].URL, result.ByURL()[0].Hits(), totals.OtherSites}, "[https://example.com//a 4 1]")
	_, totals = scan(t, Config{}, lines...)
	expect(t, "with none", totals.Hosts, "[example.com example.org]")
}

func TestANewRuleHasADaysGrace(t *testing.T) {
	old, current := robots.Parse([]byte("User-agent: *\nDisallow: /old")), robots.Parse([]byte("User-agent: *\nDisallow: /new\nDisallow: /old"))
	changed := time.Date(2026, 1, 10, 0, 0, 0, 0, time.UTC)
	rules := func(_ weburl.URL, at time.Time) *robots.File {
		if at.Before(changed) {
			return old
		}
		return current
	}
	lines := []string{lineOf("192.0.2.1", 10, "/old", 200, "ChatGPT-User/1.0")}
	result, _ := scan(t, Config{Rules: rules}, lines...)
	expect(t, "an agent that may ignore the file", []any{result.Bots()[0].Forbidden, !result.Bots()[0].Bot.MayIgnoreRules()}, "[1 false]")
	for day := 9; day <= 12; day++ {
		lines = append(lines, lineOf("192.0.2.1", day, "/new", 200, googlebot))
	}
	result, _ = scan(t, Config{Rules: rules}, lines...)
	v := result.Violations()[0]
	expect(t, "violation", []any{v.Bot.Token, v.Line, v.Rule, v.Forbidden, v.URLs, v.First.Day(), !v.Bot.MayIgnoreRules()}, "[Googlebot 2 Disallow: /new 2 1 11 true]")
}

func FuzzReadRanges(f *testing.F) {
	f.Add(`{"prefixes":[{"ipv4Prefix":"192.0.2.0/24"},{"ipv6Prefix":"2001:db8::/32"}]}`)
	f.Add("192.0.2.1 # one\n2001:db8::/32")
	f.Fuzz(func(t *testing.T, text string) {
		if ranges, err := ReadRanges(strings.NewReader(text)); err == nil && (len(ranges) == 0 || !ranges[0].IsValid()) {
			t.Errorf("got %v", ranges)
		}
	})
}

func TestNoAddressIsAProgramsName(t *testing.T) {
	for header, want := range map[string]string{"Fetcher-192.0.2.7/1.0": "Fetcher-(address)", "jane@x.test": "(address)", "Probe 2001:db8::7": "Probe (address)", "curl/8.5.0": "curl"} {
		_, totals := scan(t, Config{}, lineOf("192.0.2.7", 1, "/", 200, header))
		expect(t, header, totals.Unlisted()[0].Name, want)
	}
}
