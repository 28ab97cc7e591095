package wire

import (
	"net/http"
	"time"
)

// The bounds of back-off. A plain server error is most often one broken page,
// so it slows a host less than a sign of overload does.
const (
	firstOverloadPause = time.Second
	maxOverloadPause   = time.Minute
	firstErrorPause    = 50 * time.Millisecond
	maxErrorPause      = time.Second
)

// Reasons for which a host makes us wait.
const (
	ReasonRate       = "the request rate"
	ReasonCrawlDelay = "Crawl-delay"
	ReasonRetryAfter = "Retry-After"
	ReasonBackOff    = "back-off after errors"
)

// Pace is what politeness remembers about one host name. It is a plain value
// that can be stored as JSON, and its methods are pure functions.
type Pace struct {
	LastSent   time.Time     `json:"last_sent,omitzero"`
	LastAnswer time.Time     `json:"last_answer,omitzero"`
	CrawlDelay time.Duration `json:"crawl_delay,omitempty"`
	// BackOff doubles with each failure and halves with each success.
	BackOff      time.Duration `json:"back_off,omitempty"`
	BackOffUntil time.Time     `json:"back_off_until,omitzero"`
	RetryAfter   time.Time     `json:"retry_after,omitzero"`
}

// Outcome is how one request ended.
type Outcome struct {
	Status     int // zero when no answer came
	RetryAfter time.Duration
	// Repeat marks a URL that has failed before. Its failing again says more
	// about the URL than about the host, so back-off does not grow.
	Repeat bool
}

// NotBefore returns when the site is ready for the next request, and why not sooner.
func (p Pace) NotBefore() (until time.Time, reason string) {
	if p.CrawlDelay > 0 && !p.LastSent.IsZero() {
		// Counted from the answer, the gap holds at the server whatever the network does.
		until, reason = Later(p.LastSent, p.LastAnswer).Add(p.CrawlDelay), ReasonCrawlDelay
	}
	if p.BackOffUntil.After(until) {
		until, reason = p.BackOffUntil, ReasonBackOff
	}
	if p.RetryAfter.After(until) {
		until, reason = p.RetryAfter, ReasonRetryAfter
	}
	return until, reason
}

// After returns the pace that follows from an outcome at now.
func (p Pace) After(o Outcome, now time.Time) Pace {
	p.LastAnswer = now
	tooMany := o.Status == http.StatusTooManyRequests
	if o.RetryAfter > 0 && (tooMany || o.Status >= 500 || o.Status/100 == 3) {
		p.RetryAfter = Later(p.RetryAfter, now.Add(o.RetryAfter))
	}
	first, most := firstErrorPause, maxErrorPause
	if tooMany || o.Status == 0 || o.Status == http.StatusServiceUnavailable {
		first, most = firstOverloadPause, maxOverloadPause
	}
	// Requests that were in flight together count as one, good or bad.
	pausing := now.Before(p.BackOffUntil)
	switch failed := tooMany || o.Status == 0 || o.Status >= 500; {
	case failed && (pausing || o.Repeat && !tooMany):
		p.BackOff = max(p.BackOff, first)
	case failed:
		p.BackOff = max(p.BackOff, first, min(2*p.BackOff, most))
	case pausing:
		return p
	case p.BackOff/2 < firstErrorPause:
		p.BackOff, p.BackOffUntil = 0, time.Time{}
		return p
	default:
		p.BackOff /= 2
	}
	p.BackOffUntil = now.Add(p.BackOff)
	return p
}

// Merge returns the pace that two accounts of one host add up to. Back-off is
// that of the account with the later answer, and other's if both have the same.
func (p Pace) Merge(other Pace) Pace {
	if !other.LastAnswer.Before(p.LastAnswer) {
		p.BackOff, p.BackOffUntil = other.BackOff, other.BackOffUntil
	}
	p.LastSent, p.LastAnswer = Later(p.LastSent, other.LastSent), Later(p.LastAnswer, other.LastAnswer)
	p.RetryAfter, p.CrawlDelay = Later(p.RetryAfter, other.RetryAfter), max(p.CrawlDelay, other.CrawlDelay)
	return p
}

// Interrupted returns the pace of a host whose last owner vanished, and so may
// have sent a request as late as now.
func (p Pace) Interrupted(now time.Time) Pace {
	p.LastSent = Later(p.LastSent, now)
	return p
}

// Shift moves every time by d, which carries a pace from one clock to another.
func (p Pace) Shift(d time.Duration) Pace {
	for _, t := range []*time.Time{&p.LastSent, &p.LastAnswer, &p.BackOffUntil, &p.RetryAfter} {
		if !t.IsZero() {
			*t = t.Add(d)
		}
	}
	return p
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
