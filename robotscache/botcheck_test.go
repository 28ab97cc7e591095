package robotscache_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
	"github.com/crawlvet/crawlvet/robotscache"
)

func TestBotCheckLeavesTheRulesUnknown(t *testing.T) {
	const interstitial = `<!DOCTYPE html><title>Just a moment...</title><script>window._cf_chl_opt={}</script>`
	for name, c := range map[string]struct {
		answer          http.HandlerFunc
		verdict, vendor string
	}{
		"403 with a header":           {Answer(403, "", "Cf-Mitigated: challenge"), "unknown", "Cloudflare"},
		"empty 202":                   {Answer(202, "", "X-Amzn-Waf-Action: challenge"), "unknown", "AWS WAF"},
		"405 with a captcha":          {Answer(405, "", "X-Amzn-Waf-Action: captcha"), "unknown", "AWS WAF"},
		"403 with a page":             {Answer(403, interstitial), "unknown", "Cloudflare"},
		"503 with a page":             {Answer(503, interstitial), "unknown", "Cloudflare"},
		"200 with a page":             {Answer(200, `<html><iframe src="/_Incapsula_Resource">Incapsula incident ID: 1</iframe>`), "unknown", "Imperva"},
		"307 with no target":          {Answer(307, `<html><script>sucuri_cloudproxy_js=''</script>`), "unknown", "Sucuri"},
		"after a redirect":            {Redirect("/check"), "unknown", "Cloudflare"},
		"plain 403":                   {Answer(403, "<h1>Forbidden</h1>"), "allowed", ""},
		"plain 401":                   {Answer(401, ""), "allowed", ""},
		"an app's page":               {HTML(`<div id=app></div><script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>`), "allowed", ""},
		"rules that name a bot check": {Text("# <b", "User-agent: *", "Disallow: /.well-known/sgcaptcha/", "Disallow: /page"), "blocked", ""},
	} {
		routes := Routes{"/robots.txt": c.answer, "/check": HTML(interstitial)}
		inBubble(t, routes, robotscache.Options{}, func(t *testing.T, _ *Server, cache *robotscache.Cache) {
			if got := verdict(t, cache, origin, "/page"); got != c.verdict {
				t.Fatalf("%s: %s, want %s", name, got, c.verdict)
			}
			result, _ := cache.Get(t.Context(), origin)
			if c.vendor != "" && (result.Failure.BotCheck != c.vendor || !strings.Contains(result.Describe(), "a bot check ("+c.vendor+")")) {
				t.Errorf("%s: %s", name, result.Describe())
			}
		})
	}
}
