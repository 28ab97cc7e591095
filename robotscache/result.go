package robotscache

import (
	"fmt"
	"net/http"
	"time"

	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/robots"
)

// The stages of a failing robots.txt, which are Google's.
const (
	fallBackAfter = 12 * time.Hour
	keepGoodCopy  = 30 * 24 * time.Hour
)

// Copy is an answer that settles an origin's rules: a file, or the lack of one.
type Copy struct {
	URL         string    `json:"url"` // where the last hop led
	Redirects   int       `json:"redirects,omitempty"`
	Status      int       `json:"status"`
	ContentType string    `json:"content_type,omitempty"`
	Body        []byte    `json:"body,omitempty"` // at most one byte more than robots.MaxSize
	FetchedAt   time.Time `json:"fetched_at"`
	// Defects are the breaches of HTTP or TLS that were forgiven in the answer. Zero is none.
	Defects wire.Defects `json:"defects,omitempty"`
}

// Found reports whether there is a file. Without one, everything is allowed.
func (c *Copy) Found() bool { return c.Status/100 == 2 }

// Failure is an unbroken run of fetches that settled nothing.
type Failure struct {
	Reason string    `json:"reason"`
	Status int       `json:"status,omitempty"` // zero when no answer came
	Since  time.Time `json:"since"`
	Count  int       `json:"count"`
	// BotCheck names the vendor whose bot check answered in place of the file, if one did.
	BotCheck string `json:"bot_check,omitempty"`
}

// Record is all that is known of an origin's robots.txt. It can be stored as
// JSON and given back to [Cache.Restore].
type Record struct {
	Copy    *Copy     `json:"copy,omitempty"`    // the last good one, however old
	Failure *Failure  `json:"failure,omitempty"` // nil when the last fetch gave Copy
	Expires time.Time `json:"expires"`           // when to fetch again
}

// Result is a Record with its rules parsed. It is immutable and safe to share.
type Result struct {
	Record
	// File holds the rules in force. It is nil when they are unknown, and then
	// no URL of the origin may be fetched or called allowed.
	File *robots.File
	// Err is the network error behind a Failure that this process saw.
	Err error
}

// Result parses the rules that the record puts in force at now.
func (r Record) Result(now time.Time) *Result {
	result := &Result{Record: r}
	if r.copyBinds(now) {
		result.File = robots.Parse(r.Copy.Body)
	}
	return result
}

func (r Record) copyBinds(now time.Time) bool {
	if r.Copy == nil || r.Failure == nil {
		return r.Copy != nil
	}
	return now.Sub(r.Failure.Since) >= fallBackAfter && now.Sub(r.Copy.FetchedAt) <= keepGoodCopy
}

// Fresh reports whether the result may still be used. A nil one may not.
func (r *Result) Fresh(now time.Time) bool { return r != nil && now.Before(r.Expires) }

// GoogleStages says what Google does about an unreachable robots.txt.
const GoogleStages = "Google stops crawling the site for 12 hours, then uses its last good copy for 30 days; " +
	"with no copy, or after that while the site is otherwise up, it allows everything"

// Describe says in one clause what the fetch gave and what follows from it.
func (r *Result) Describe() string {
	switch {
	case r.Failure != nil && r.File != nil:
		return fmt.Sprintf("robots.txt is unreachable (%s), so the copy of %s applies",
			r.Failure.Reason, r.Copy.FetchedAt.Format(time.DateOnly))
	case r.Failure != nil:
		return fmt.Sprintf("robots.txt is unreachable (%s)", r.Failure.Reason)
	case r.Copy == nil:
		return "robots.txt was not fetched"
	case r.Copy.Status/100 == 3 && r.Copy.Redirects == maxRedirects:
		return "robots.txt redirects more than five times, which counts as no file: everything is allowed"
	case r.Copy.Status/100 == 3:
		return "robots.txt redirects in a loop or to nowhere, which counts as no file: everything is allowed"
	}
	text := "robots.txt " + answered(r.Copy.Status)
	if r.Copy.Redirects > 0 {
		text += " at " + r.Copy.URL
	}
	if !r.Copy.Found() {
		text += ", so there are no rules: everything is allowed"
	}
	return text
}

func answered(status int) string {
	if text := http.StatusText(status); text != "" {
		return fmt.Sprintf("answered %d %s", status, text)
	}
	return fmt.Sprintf("answered %d", status)
}

// size is the memory that the result holds, with the cache's own bookkeeping.
func (r *Result) size() int {
	size := 512
	if r.Copy != nil {
		size += len(r.Copy.URL) + cap(r.Copy.Body)
	}
	if r.File != nil {
		size += r.File.Size()
	}
	return size
}
