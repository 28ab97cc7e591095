package engine

import (
	"errors"
	"slices"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/store"
)

// ErrMaxTime is the cause of a stop at --max-time.
var ErrMaxTime = errors.New("--max-time")

// isForSite tells a wait that the site caused from our own rate, and from none.
func (w Wait) isForSite() bool { return w.Reason != "" && w.Reason != fetch.ReasonRate }

// From returns the wait as it stands at now. One that is over puts the host
// behind those that have been due for longer.
func (w Wait) From(now time.Time) Wait {
	if w.Until.Before(now) {
		w.Until = now
		if !w.Final {
			w.Reason = ""
		}
	}
	return w
}

// Hopeless reports whether a host is not due within --max-wait of the last progress.
func (b Bounds) Hopeless(w Wait, lastProgress time.Time) bool {
	return w.Final || w.isForSite() && w.Until.Sub(lastProgress) > b.Patience()
}

// CutShort is the ending of a crawl that still has URLs to fetch or render. stop is nil,
// [ErrMaxTime], or any other error for an interruption.
func CutShort(totals store.Totals, outOfPages bool, stop error, waiting []Wait) Ending {
	end := Ending{Status: store.Stopped, Totals: totals}
	switch outOfTime := errors.Is(stop, ErrMaxTime); {
	case outOfPages && totals.Unrendered == 0:
		end.Status, end.Limit = store.Limited, "--max-pages"
	case outOfTime && totals.Fetched > 0:
		end.Status, end.Limit = store.Limited, "--max-time"
	case stop != nil && !outOfTime:
		end.Interrupted = true
	default:
		end.Waiting = slices.SortedFunc(slices.Values(waiting), func(a, b Wait) int { return a.Until.Compare(b.Until) })
	}
	return end
}
