package verdict

import (
	"strings"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
)

func answered(status int, body string) *robotscache.Result {
	return robotscache.Record{Copy: &robotscache.Copy{Status: status, Body: []byte(body)}}.Result(time.Now())
}

func TestAnswers(t *testing.T) {
	file := answered(200, "User-agent: *\nDisallow: /\nAllow: /~a\n")
	down := robotscache.Record{Failure: &robotscache.Failure{Reason: "it answered 503"}}.Result(time.Now())
	for _, c := range []struct {
		result        *robotscache.Result
		agent, target string
		verdict       Verdict
		brief, why    string
	}{
		{file, "Googlebot", "/x", Blocked, "line 2: Disallow: /", "only rule"},
		{file, "Googlebot", "/~a", Allowed, "line 3: Allow: /~a", "longest rule wins"},
		{file, "Googlebot", "/%7Ea", Blocked, "disagree: allowed in the rfc dialect, by line 3", ""},
		{file, "Googlebot", "/robots.txt", Allowed, "always allowed", ""},
		{file, "AdsBot-Google", "/x", Allowed, "ignores the * group", ""},
		{file, "ChatGPT-User", "/x", Blocked, "(ChatGPT-User may ignore", ""},
		{answered(403, ""), "Googlebot", "/x", Allowed, "answered 403", "no file"},
		{answered(401, ""), "Googlebot", "/x", Allowed, "(the site may refuse robots.txt to this client only", ""},
		{answered(200, "User-agent: *\nDisallow: /?Levi's"), "Googlebot", "/?Levi%27s", Allowed, "line 2 matches the URL as a link may spell it", ""},
		{answered(200, "User-agent: *\nDisallow: /?Levi's"), "GPTBot", "/?Levi%27s", Blocked, "line 2", ""},
		{file, "Storebot-Google", "/x", Blocked, "(Storebot-Google may ignore", ""},
		{file, "OAI-AdsBot", "/x", Blocked, "(OAI-AdsBot is not known to obey", ""},
		{answered(200, "<!doctype html><html>"), "Googlebot", "/x", Allowed, "HTML page", ""},
		{down, "Googlebot", "/x", Unknown, "unreachable (it answered 503)", "12 hours"},
		{down, "Google-Safety", "/x", Allowed, "never reads", ""},
	} {
		judge := ForFetch(c.result, robots.LookupAgent(c.agent))
		e := judge.Explain(c.target)
		if e.Verdict != c.verdict || !strings.Contains(e.Brief(), c.brief) || !strings.Contains(e.Why, c.why) {
			t.Errorf("%s %s: got %s, %q, %q", c.agent, c.target, e.Verdict, e.Brief(), e.Why)
		}
	}
}
