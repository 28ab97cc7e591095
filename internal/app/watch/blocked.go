package watch

import (
	"fmt"
	"slices"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/flips"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

// mostFollowed is how many blocked pages are remembered. No crawl can stand in
// for that, since the crawls that follow the change do not see them.
const mostFollowed = 1000

func (file *robotsFile) follow(blocked []string) {
	file.Blocked, file.BlockedMore = blocked[:min(len(blocked), mostFollowed)], len(blocked) > mostFollowed
}

// followBlocked words the alert of a change that is no rollback by what becomes of the pages that were
// blocked before, so that half a repair is no recovery. It reports whether the change mends anything.
func (j *judgement) followBlocked(alert *store.Alert, file *robotsFile, origin string, newRules *robots.File, hurt []string, wasClosed bool) (mends bool) {
	name, agent, rules := j.fileName(origin), j.site.agent.Token, newRules.For(j.site.agent)
	decide := func(address string) robots.Decision { return rules.Decide(parseAll([]string{address})[0].Target()) }
	blockedAmong := func(addresses []string) []string {
		return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool { return originOf(address) != origin || decide(address).Allowed })
	}
	still := blockedAmong(file.Blocked)
	opened := len(file.Blocked) - len(still)
	mends = opened > 0 || wasClosed && !file.Closed
	if alert.Severity == grave {
		if !mends { // what an earlier change blocked may be meant
			still = nil
		}
		file.follow(slices.Concat(blockedAmong(hurt), still))
		return mends
	}
	if !mends || file.Closed {
		return mends
	}
	if file.BlockedMore {
		alert.Details = append(alert.Details, "Of the pages that were blocked, only the "+plain.Number(mostFollowed)+" that matter most were checked.")
	}
	if len(still) > 0 {
		alert.Summary = fmt.Sprintf("%s is mended only in part: it still blocks %s for %s", name, plain.Count(len(still), "indexable page"), agent)
		alert.Details = slices.Insert(alert.Details, 0, fmt.Sprintf("Still blocked (%s): %s", flips.Cite(decide(still[0])), still[0]))
		alert.Severity, alert.URLs, alert.TrafficAtRisk, file.Blocked = grave, still, nil, still
		return true
	}
	alert.Kind, alert.Mends = store.Recovered, store.RobotsChanged
	alert.Summary = fmt.Sprintf("%s lets %s fetch the start page again", name, agent)
	if opened > 0 {
		alert.Summary = fmt.Sprintf("%s lets %s fetch the %s that it blocked", name, agent, plain.Count(opened, "page"))
	}
	if alert.Severity == warning {
		alert.Summary += ", and has other changes to check"
	}
	file.follow(nil)
	return true
}
