package robots

import (
	"strconv"
	"strings"
	"time"
)

// maxCrawlDelay keeps sums of delays and times from overflowing.
const maxCrawlDelay = 365 * 24 * time.Hour

// CrawlDelay returns the delay that the file asks of the agent, whether or not
// that agent obeys it, or 0. Of several, the longest counts.
func (r *Rules) CrawlDelay() time.Duration { return longestDelay(r.values(keyCrawlDelay)) }

func longestDelay(values []string) (longest time.Duration) {
	for _, value := range values {
		if delay, ok := parseDelay(value); ok {
			longest = max(longest, delay)
		}
	}
	return longest
}

// parseDelay reads decimal seconds.
func parseDelay(value string) (time.Duration, bool) {
	if strings.Trim(value, "0123456789.") != "" || strings.Count(value, ".") > 1 || strings.Trim(value, ".") == "" {
		return 0, false
	}
	seconds, _ := strconv.ParseFloat(value, 64) // only overflow is left, which gives +Inf
	return time.Duration(min(seconds, maxCrawlDelay.Seconds())*float64(time.Second) + 0.5), true
}

// Extension is a line that decides no verdict but that some readers use.
type Extension struct {
	Line int
	// Name is one of Sitemap, Crawl-delay, Content-Signal, Content-Usage,
	// License, Clean-param, Host and Request-rate.
	Name  string
	Value string
}

func (k key) String() string {
	return [...]string{
		keyUserAgent: "User-agent", keyAllow: "Allow", keyDisallow: "Disallow", keySitemap: "Sitemap",
		keyCrawlDelay: "Crawl-delay", keyContentSignal: "Content-Signal", keyContentUsage: "Content-Usage",
		keyLicense: "License", keyCleanParam: "Clean-param", keyHost: "Host", keyRequestRate: "Request-rate",
	}[k]
}

// Extensions returns every such line of the file, in order.
func (f *File) Extensions() []Extension {
	var extensions []Extension
	for _, o := range f.others {
		extensions = append(extensions, Extension{int(o.line), o.key.String(), o.value.in(f.source)})
	}
	return extensions
}

// ContentSignals returns the values of the Content-Signal lines for the agent,
// such as "search=yes, ai-train=no".
func (r *Rules) ContentSignals() []string { return r.values(keyContentSignal) }

// ContentUsage returns the values of the Content-Usage lines for the agent,
// such as "/blog/ train-ai=n".
func (r *Rules) ContentUsage() []string { return r.values(keyContentUsage) }

// Licenses returns the URLs in the License lines for the agent.
func (r *Rules) Licenses() []string { return r.values(keyLicense) }

func (r *Rules) values(k key) []string {
	lines := r.file.settingLines(k)
	return lines.values(lines.runsFor(r.agent, r.agentLines))
}
