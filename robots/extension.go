package robots

import (
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"
)

// maxCrawlDelay keeps sums of delays and times from overflowing.
const maxCrawlDelay = 365 * 24 * time.Hour

// CrawlDelay returns the delay that the file asks of the agent, whether or not
// that agent obeys it, or 0. Of several, the longest counts.
func (r *Rules) CrawlDelay() time.Duration { return r.file.crawlDelay(r.agent, r.agentLines) }

func (f *File) crawlDelay(a Agent, agentLines []int32) (longest time.Duration) {
	lines := f.linesBelow(agentLines, keyCrawlDelay)
	if lines == nil && a.DelayFromDefault {
		lines = f.linesBelow(f.linesNaming(defaultToken, a.Dialect), keyCrawlDelay)
	}
	for _, o := range lines {
		if delay, ok := parseDelay(o.value.in(f.source)); ok {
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

// linesBelow returns the lines with key k that bind any of the User-agent lines.
// Such a line binds those above it in its group, unless they have a nearer one:
// a file that gives each bot a Crawl-delay and no rule is one group, but does
// not mean the last bot's delay for all.
func (f *File) linesBelow(agentLines []int32, k key) (lines []otherLine) {
	next := 0
	for _, a := range agentLines {
		if len(lines) > 0 && a < lines[len(lines)-1].agentsAbove {
			continue
		}
		rest := f.others[next:]
		next += sort.Search(len(rest), func(i int) bool { return rest[i].agentsAbove > a })
		for last := f.groups[f.agents[a].group].endAgent; next < len(f.others) && f.others[next].agentsAbove <= last; next++ {
			if o := f.others[next]; o.key == k {
				lines, last = append(lines, o), o.agentsAbove
			}
		}
	}
	return lines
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
func (r *Rules) ContentSignals() []string { return r.file.valuesOf(r.agentLines, keyContentSignal) }

// ContentUsage returns the values of the Content-Usage lines for the agent,
// such as "/blog/ train-ai=n".
func (r *Rules) ContentUsage() []string { return r.file.valuesOf(r.agentLines, keyContentUsage) }

// Licenses returns the URLs in the License lines for the agent.
func (r *Rules) Licenses() []string { return r.file.valuesOf(r.agentLines, keyLicense) }

// linesOf returns the group's lines with key k, or else those above all groups.
func (f *File) linesOf(agentLines []int32, k key) []otherLine {
	lines := f.linesBelow(agentLines, k)
	if lines != nil {
		return lines
	}
	for _, o := range f.others {
		if o.agentsAbove > 0 {
			break
		}
		if o.key == k {
			lines = append(lines, o)
		}
	}
	return lines
}

func (f *File) valuesOf(agentLines []int32, k key) (values []string) {
	for _, o := range f.linesOf(agentLines, k) {
		values = append(values, o.value.in(f.source))
	}
	return slices.Compact(values)
}
