package fetch

import (
	"cmp"
	"fmt"
	"time"

	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
)

// AgentToObey looks up the agent whose group a client is to obey. It refuses
// one that never reads robots.txt, since obeying it would mean obeying nothing.
func AgentToObey(name string) (robots.Agent, error) {
	agent := robots.LookupAgent(cmp.Or(name, DefaultAgent))
	if robots.Parse([]byte("User-agent: " + agent.Token + "\nDisallow: /")).For(agent).Decide("/").Allowed {
		return agent, fmt.Errorf("cannot obey %q: no robots.txt group binds that agent", name)
	}
	return agent, nil
}

// CacheOptions returns the options for a cache whose fetches go through a [Gate].
func CacheOptions(agent robots.Agent) robotscache.Options {
	return robotscache.Options{
		Timeout: -1, // each request has its own, which starts after the wait
		// A file that expired within its own Crawl-delay would leave no time for pages.
		MinLifetime: func(file *robots.File) time.Duration {
			return max(robotscache.DefaultMinLifetime, 10*min(file.For(agent).CrawlDelay(), 24*time.Hour))
		},
	}
}
