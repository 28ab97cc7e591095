package fetch

import "github.com/crawlvet/crawlvet/internal/wire"

// Pace is what politeness remembers about one host name: when it was last asked
// and last answered, its Crawl-delay and Retry-After, and our back-off. It is a
// plain value that can be stored as JSON. Its method NotBefore says when the next
// request may go, and After gives the pace that follows from an [Outcome].
type Pace = wire.Pace

// Outcome is how one request ended: its Status, which is zero if no answer came,
// and any RetryAfter.
type Outcome = wire.Outcome

// Reasons for which a host makes us wait.
const (
	ReasonRate       = wire.ReasonRate
	ReasonCrawlDelay = wire.ReasonCrawlDelay
	ReasonRetryAfter = wire.ReasonRetryAfter
	ReasonBackOff    = wire.ReasonBackOff
)
