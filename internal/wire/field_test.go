package wire

import (
	"net/http"
	"testing"
	"time"
)

var now = time.Date(1994, 11, 6, 8, 49, 7, 0, time.UTC)

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"2": 2 * time.Second, "": 0, "-1": 0, "1.5": 0, "soon": 0,
		"99999999999999999999999":        (1<<31 - 1) * time.Second,
		"Sun, 06 Nov 1994 08:49:37 GMT":  30 * time.Second,
		"Sunday, 06-Nov-94 08:49:37 GMT": 30 * time.Second,
		"Sun Nov  6 08:49:37 1994":       30 * time.Second,
		"Sun, 06 Nov 1994 08:00:00 GMT":  0,
	} {
		if got := RetryAfter(http.Header{"Retry-After": {value}}, now); got != want {
			t.Errorf("Retry-After: %s = %v, want %v", value, got, want)
		}
	}
	slowClock := http.Header{"Retry-After": {"Sun, 06 Nov 1994 08:00:10 GMT"}, "Date": {"Sun, 06 Nov 1994 08:00:00 GMT"}}
	if got := RetryAfter(slowClock, now); got != 10*time.Second {
		t.Errorf("with a slow server clock: %v, want 10s", got)
	}
}

func FuzzWaitsAreNeverNegative(f *testing.F) {
	f.Add("public, Max-Age=\"60\"")
	f.Add("Sun Nov  6 08:49:37 1994")
	f.Fuzz(func(t *testing.T, value string) {
		h := http.Header{"Retry-After": {value}, "Cache-Control": {value}}
		if age, _ := MaxAge(h); age < 0 || RetryAfter(h, now) < 0 {
			t.Errorf("negative wait for %q", value)
		}
	})
}
