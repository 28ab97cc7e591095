package audit

import (
	"fmt"
	"slices"
	"time"

	"github.com/crawlvet/crawlvet/internal/policy/flips"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

// RobotsEvent is what one version of a robots.txt changed.
type RobotsEvent struct {
	Seen time.Time
	// Severity is Error for an outage, Warning for a version that blocks more, and else Info.
	Severity robots.Severity
	Summary  string
	Changes  []string
}

const (
	timelineEvents  = 20
	changesPerEvent = 8
)

// RobotsTimeline words the newest versions of a robots.txt, the newest first.
func RobotsTimeline(history store.RobotsHistory) (events []RobotsEvent) {
	for i, version := range slices.Backward(history) {
		if len(events) == timelineEvents {
			break
		}
		events = append(events, eventOf(version, history[:i]))
	}
	return events
}

func eventOf(version store.RobotsVersion, earlier store.RobotsHistory) RobotsEvent {
	event := RobotsEvent{Seen: version.FirstSeen}
	before, hadRules := earlier.At(version.FirstSeen)
	switch {
	case version.Failure != "":
		event.Severity, event.Summary = robots.Error, "Unreachable: "+version.Failure+"."
		return event
	case !hadRules:
		event.Summary = "The first version shown here."
	case before.SameAs(version):
		event.Summary = "Reachable again, and unchanged."
	default:
		difference := robots.Diff(before.File(), version.File(), robots.DiffOptions{})
		event.Summary, event.Changes = "Changed: "+flips.Gist(difference)+".", flips.Describe(difference, changesPerEvent)
		if event.Changes == nil {
			event.Summary = "Reworded: " + flips.Gist(difference) + "."
		} else if flips.Blocks(difference) {
			event.Severity = robots.Warning
		}
	}
	if version.Status/100 != 2 {
		event.Summary += fmt.Sprintf(" It answers %d, and with no file everything is allowed.", version.Status)
	}
	return event
}
