package app

import (
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/policy/logs"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

func TestAHitIsJudgedByTheFileInForce(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2020, 1, n, 0, 0, 0, 0, time.UTC) }
	open, closed := robots.Parse(nil), robots.Parse([]byte("User-agent: *\nDisallow: /a"))
	histories := robotsHistories{"http://a.test": {{open, day(2), day(4)}, {closed, day(5), day(10)}, {open, day(15), day(16)}}}
	u, _ := weburl.Parse("http://a.test/a")
	for n, want := range map[int]struct{ forbidden, presumed bool }{
		1: {false, true}, 3: {}, 7: {true, false}, 10: {true, false},
		12: {}, // the file may have been opened by then
		17: {}, 20: {false, true},
	} {
		h := logs.Hit{Bot: &logs.Bot{Agent: robots.LookupAgent("Googlebot")}, URL: u, Time: day(n), Forbidden: histories.fileAt(u, day(n)) == closed}
		if histories.qualify(&h); h.Forbidden != want.forbidden || h.Presumed != want.presumed {
			t.Errorf("day %d: forbidden %t and presumed %t, want %+v", n, h.Forbidden, h.Presumed, want)
		}
	}
}
