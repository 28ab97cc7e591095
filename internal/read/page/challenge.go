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

// ChallengeInHeader names the vendor whose bot check a header announces, if any.
func ChallengeInHeader(header http.Header) string {
	switch {
	case strings.EqualFold(firstValue(header, "Cf-Mitigated"), "challenge"):
		return "Cloudflare"
	case firstValue(header, "X-Vercel-Mitigated") != "":
		return "Vercel"
	case firstValue(header, "X-Amzn-Waf-Action") != "":
		return "AWS WAF"
	case strings.EqualFold(firstValue(header, "Sg-Captcha"), "challenge"):
		return "SiteGround"
	}
	return ""
}

// ChallengeInFile names the vendor whose bot check answered a request for a script or data, if any.
// Only a refusal's body is searched, since the vendors' own scripts hold the marks too.
func ChallengeInFile(status int, header http.Header, body []byte) string {
	if status < http.StatusBadRequest {
		return ChallengeInHeader(header)
	}
	return challengeOf(header, body, nil)
}

// challengeOf names the vendor whose bot check stands in for the page, if any.
func challengeOf(header http.Header, body, visibleText []byte) string {
	if vendor := ChallengeInHeader(header); vendor != "" || len(visibleText) > maxChallengeText || len(body) > maxChallengeBytes {
		return vendor
	}
	for _, c := range challengeMarks {
		// A page that shows the mark only writes about it.
		if bytes.Contains(body, []byte(c.mark)) && !bytes.Contains(visibleText, []byte(c.mark)) {
			return c.vendor
		}
	}
	return ""
}
