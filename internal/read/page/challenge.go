package page

import (
	"bytes"
	"net/http"
	"strings"
)

// A bot check says little, so a longer page is never taken for one.
const (
	maxChallengeText  = 1200
	maxChallengeBytes = 512 << 10
)

// challengeMarks are found in the vendors' interstitials, but not in the
// scripts that the same vendors add to ordinary pages.
var challengeMarks = [...]struct{ mark, vendor string }{
	{"window._cf_chl_opt", "Cloudflare"},
	{"cf-browser-verification", "Cloudflare"},
	{`data-translate="block_headline"`, "Cloudflare"},
	{"captcha-delivery.com/c.js", "DataDome"},
	{"captcha-delivery.com/i.js", "DataDome"},
	{"Incapsula incident ID", "Imperva"},
	{`id="px-captcha"`, "HUMAN"},
	{"window.gokuProps", "AWS WAF"},
	{"sec-if-cpt-container", "Akamai"},
	{"sucuri_cloudproxy_js", "Sucuri"},
	{"/.well-known/sgcaptcha/", "SiteGround"},
	{`id="anubis_challenge"`, "Anubis"},
	{"/.well-known/ddos-guard/js-challenge", "DDoS-Guard"},
}

// challengeOf names the vendor whose bot check stands in for the page, if any.
func challengeOf(header http.Header, body, visibleText []byte) string {
	switch {
	case strings.EqualFold(firstValue(header, "Cf-Mitigated"), "challenge"):
		return "Cloudflare"
	case strings.EqualFold(firstValue(header, "X-Vercel-Mitigated"), "challenge"):
		return "Vercel"
	case firstValue(header, "X-Amzn-Waf-Action") != "":
		return "AWS WAF"
	case len(visibleText) > maxChallengeText || len(body) > maxChallengeBytes:
		return ""
	}
	for _, c := range challengeMarks {
		// A page that shows the mark only writes about it.
		if bytes.Contains(body, []byte(c.mark)) && !bytes.Contains(visibleText, []byte(c.mark)) {
			return c.vendor
		}
	}
	return ""
}
