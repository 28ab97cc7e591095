package robots

import (
	"fmt"
	"time"
)

// longDelay lets a crawler fetch fewer than 3,000 pages a day.
const longDelay = 30 * time.Second

func (l *linter) checkDelays() {
	// The line's audience is the agents since the previous Crawl-delay or rule.
	firstAgent := int32(0)
	for _, o := range l.file.others {
		if o.key != keyCrawlDelay || l.broken[o.line] {
			continue
		}
		n := note{code: CodeCrawlDelay, severity: Warning, line: o.line}
		value := l.text(o.value)
		delay, valid := parseDelay(value)
		ignorer := ""
		if o.agentsAbove > 0 {
			firstAgent = max(firstAgent, l.file.groups[l.file.agents[o.agentsAbove-1].group].firstAgent)
			ignorer = l.delayIgnorer(l.file.agents[firstAgent:o.agentsAbove])
			firstAgent = o.agentsAbove
		}
		switch {
		case !valid:
			n.summary = "A Crawl-delay is not a number"
			n.message = fmt.Sprintf("%s is not a number of seconds, so crawlers may ignore it.", quote(value))
			n.fix = `Write digits only, as in "Crawl-delay: 2" or "Crawl-delay: 0.5".`
		case o.agentsAbove == 0:
			n.summary = "A Crawl-delay binds no crawler"
			n.message = "No User-agent line comes before this Crawl-delay, so it binds no crawler."
			n.fix = "Move it below the User-agent line that it is for."
		case delay >= longDelay && (ignorer == "" || ignorer == defaultToken):
			n.summary = "A Crawl-delay is very long"
			n.message = fmt.Sprintf("A crawler that obeys this delay fetches at most %d pages a day. Google ignores it.", 24*time.Hour/delay)
			n.fix = "Lower the delay, or disallow the paths that are costly to serve."
			if ignorer == "" {
				n.severity = Info // slowing one named bot to a crawl is usually the point
			}
		case ignorer == "" || delay == 0:
			continue
		case ignorer == defaultToken:
			n.summary = "Google ignores Crawl-delay"
			n.severity = Info
			n.message = "Google ignores Crawl-delay. Bing and some other crawlers obey it."
			n.fix = "To slow Googlebot, answer 429 or 503 while the server is overloaded."
		default:
			n.summary = ignorer + " ignores Crawl-delay"
			n.message = ignorer + " ignores Crawl-delay."
			n.fix = "Remove the line. To slow this crawler, answer 429 or 503 while the server is overloaded."
		}
		l.report(n)
	}
}

// delayIgnorer returns "*" if the lines name it, or else a name if all that they
// name ignore Crawl-delay.
func (l *linter) delayIgnorer(lines []agentLine) string {
	var names []string
	for _, line := range lines {
		name := RFC.nameIn(l.text(line.value))
		if name == defaultToken {
			return defaultToken
		}
		if a, _ := knownAgent(name); a.ObeysDelay == ObeysNo {
			names = append(names, a.Token)
		}
	}
	if len(names) == 0 || len(names) < len(lines) {
		return ""
	}
	return names[0]
}
