package engine

import (
	"testing"
	"time"
)

func TestTimeSpentSuspendedIsNotTimeSpentWaiting(t *testing.T) {
	now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	s := &scheduler{clock: func() time.Time { return now }, lastProgress: now, lastAwake: now}
	for _, step := range []time.Duration{progressEvery, progressEvery, time.Hour, progressEvery} {
		now = now.Add(step)
		s.noteAwake()
	}
	if waited := s.clock.since(s.lastProgress); waited != 3*progressEvery {
		t.Errorf("the crawl has waited %v, want %v", waited, 3*progressEvery)
	}
}
