package store

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestClockKeepsTheTrueLeadWithinTightBounds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var clock Clock
		for _, step := range []struct{ lead, out, back, wantWidth time.Duration }{
			{time.Hour, 20 * time.Millisecond, 30 * time.Millisecond, 50 * time.Millisecond},
			{time.Hour, time.Millisecond, time.Millisecond, 2 * time.Millisecond},
			{time.Hour, time.Second, time.Second, 4 * time.Millisecond}, // a slow answer costs only the drift
			{-time.Minute, time.Millisecond, time.Millisecond, 2 * time.Millisecond},
		} {
			sent := time.Now()
			time.Sleep(step.out)
			stored := time.Now().Add(step.lead)
			time.Sleep(step.back)
			clock.Observe(sent, stored)
			if least, most := clock.Ahead(); least > step.lead || most < step.lead || most-least > step.wantWidth {
				t.Errorf("%+v: the lead is from %v to %v", step, least, most)
			}
		}
	})
}
