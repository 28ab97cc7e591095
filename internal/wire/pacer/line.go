package pacer

import (
	"slices"
	"time"
)

const (
	// lineGrace is how late a client may come back and still keep its place.
	lineGrace = 250 * time.Millisecond
	// maxAbsence bounds what the others lose to a client that never comes back.
	maxAbsence = time.Minute
)

// line is the clients that a host has turned away because of another client's
// requests, in the order in which they send next. Without it, a fast client would
// never leave a slow one the gap that it needs. With one client it stays empty.
type line []place

type place struct {
	client uint64
	until  time.Time // after which others need not wait for it
}

func (l *line) index(client uint64) int {
	return slices.IndexFunc(*l, func(p place) bool { return p.client == client })
}

// join gives the client a place, unless it has one. expect must follow.
func (l *line) join(client uint64, now time.Time) {
	*l = slices.DeleteFunc(*l, func(p place) bool { return now.Sub(p.until) > maxAbsence })
	if l.index(client) < 0 {
		*l = append(*l, place{client: client})
	}
}

// expect notes when the client comes back, if it has a place.
func (l *line) expect(client uint64, at, now time.Time) {
	switch i := l.index(client); {
	case i < 0:
	case at.Sub(now) > maxAbsence:
		l.leave(client)
	default:
		(*l)[i].until = now.Add(max(at.Sub(now), 0) + lineGrace)
	}
}

func (l *line) leave(client uint64) {
	*l = slices.DeleteFunc(*l, func(p place) bool { return p.client == client })
}

// keptUntil returns until when the host is kept for another client, or the zero time if it is not.
func (l *line) keptUntil(client uint64, now time.Time) time.Time {
	for _, p := range *l {
		if p.client == client {
			break
		}
		if p.until.After(now) {
			return p.until
		}
	}
	return time.Time{}
}
