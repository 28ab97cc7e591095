package logs

import (
	"net/netip"
	"slices"
	"strings"
)

// fleet is the bots that an operator runs from one set of addresses.
type fleet struct {
	tokens []string
	// files publish the addresses. All of them together are needed to call a claim fake.
	files []string
	// domains are those that the reverse name of an address ends in.
	domains []string
}

const googleRanges = "https://developers.google.com/static/crawling/ipranges/"

var fleets = []fleet{
	{strings.Fields("Googlebot Googlebot-Image Googlebot-Video Googlebot-News Google-InspectionTool Google-CloudVertexBot Storebot-Google GoogleOther GoogleOther-Image GoogleOther-Video"),
		[]string{googleRanges + "common-crawlers.json"}, []string{"googlebot.com"}},
	{strings.Fields("AdsBot-Google AdsBot-Google-Mobile Mediapartners-Google APIs-Google Google-Safety"),
		[]string{googleRanges + "special-crawlers.json"}, []string{"google.com", "googlebot.com"}},
	// These also come from gae.googleusercontent.com, which proves nothing: customers' apps share it.
	{strings.Fields("FeedFetcher-Google Google-Read-Aloud Google-Site-Verification Google-Agent Google-GeminiNotebook"),
		[]string{googleRanges + "user-triggered-fetchers.json", googleRanges + "user-triggered-fetchers-google.json", googleRanges + "user-triggered-agents.json"},
		[]string{"google.com"}},
	{[]string{"bingbot"}, []string{"https://www.bing.com/toolbox/bingbot.json"}, []string{"search.msn.com"}},
	{[]string{"GPTBot"}, []string{"https://openai.com/gptbot.json"}, nil},
	{[]string{"OAI-SearchBot"}, []string{"https://openai.com/searchbot.json"}, nil},
	{[]string{"ChatGPT-User"}, []string{"https://openai.com/chatgpt-user.json"}, nil},
	{[]string{"PerplexityBot"}, []string{"https://www.perplexity.ai/perplexitybot.json"}, nil},
	{[]string{"Perplexity-User"}, []string{"https://www.perplexity.ai/perplexity-user.json"}, nil},
	{[]string{"ClaudeBot"}, []string{"https://claude.com/crawling/bots.json"}, nil},
	{[]string{"Applebot"}, []string{"https://search.developer.apple.com/applebot.json"}, []string{"applebot.apple.com"}},
	{[]string{"DuckDuckBot"}, []string{"https://duckduckgo.com/duckduckbot.json"}, nil},
	{[]string{"CCBot"}, []string{"https://index.commoncrawl.org/ccbot.json"}, []string{"crawl.commoncrawl.org"}},
	{[]string{"YandexBot"}, nil, []string{"yandex.ru", "yandex.net", "yandex.com"}},
	{[]string{"Baiduspider"}, nil, []string{"baidu.com", "baidu.jp"}},
}

// fleetOf gives a bot that is in none a fleet of its own, with nothing published.
func fleetOf(token string) fleet {
	if i := slices.IndexFunc(fleets, func(f fleet) bool { return slices.Contains(f.tokens, token) }); i >= 0 {
		return fleets[i]
	}
	return fleet{tokens: []string{token}}
}

// publicProxies are Cloudflare's addresses, which a site behind it logs in place of
// its visitors', and those that carriers and clouds share behind a gateway.
var publicProxies = func() (ranges Ranges) {
	for prefix := range strings.FieldsSeq(`100.64.0.0/10
		173.245.48.0/20 103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 141.101.64.0/18 108.162.192.0/18 190.93.240.0/20 188.114.96.0/20
		197.234.240.0/22 198.41.128.0/17 162.158.0.0/15 104.16.0.0/13 104.24.0.0/14 172.64.0.0/13 131.0.72.0/22
		2400:cb00::/32 2606:4700::/32 2803:f800::/32 2405:b500::/32 2405:8100::/32 2a06:98c0::/29 2c0f:f248::/32`) {
		ranges = append(ranges, netip.MustParsePrefix(prefix))
	}
	return ranges
}()

func isLocal(address netip.Addr) bool {
	return address.IsPrivate() || address.IsLoopback() || address.IsLinkLocalUnicast()
}
