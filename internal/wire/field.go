package wire

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// RetryAfter returns the wait that a response asks for, or zero.
func RetryAfter(h http.Header, now time.Time) time.Duration {
	value := strings.TrimSpace(h.Get("Retry-After"))
	if value == "" {
		return 0
	}
	if wait, ok := seconds(value); ok {
		return wait
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// A server whose clock is behind ours still means the whole wait.
	if sent, err := http.ParseTime(h.Get("Date")); err == nil && sent.Before(now) {
		now = sent
	}
	return max(until.Sub(now), 0)
}

// MaxAge returns the max-age of Cache-Control, and whether there is one.
func MaxAge(h http.Header) (time.Duration, bool) {
	for _, line := range h.Values("Cache-Control") {
		for directive := range strings.SplitSeq(line, ",") {
			name, value, _ := strings.Cut(strings.TrimSpace(directive), "=")
			if strings.EqualFold(name, "max-age") {
				return seconds(strings.Trim(value, `"`))
			}
		}
	}
	return 0, false
}

// ShortField returns a field's first value, cut to a length that is safe to keep for
// every URL: a server may send a megabyte.
func ShortField(h http.Header, name string) string {
	const most = 1000
	value := h.Get(name)
	if len(value) > most {
		return strings.Clone(value[:most])
	}
	return value
}

// seconds reads digits only. A number too large for 31 bits saturates.
func seconds(digits string) (time.Duration, bool) {
	n, err := strconv.ParseUint(digits, 10, 31)
	return time.Duration(n) * time.Second, err == nil || errors.Is(err, strconv.ErrRange)
}
