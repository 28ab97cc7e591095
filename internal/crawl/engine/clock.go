package engine

import "time"

// clock tells the time. The engine reads it nowhere else, so a test can set it.
type clock func() time.Time

var systemClock clock = time.Now

func (c clock) now() time.Time { return c() }

func (c clock) since(t time.Time) time.Duration { return c().Sub(t) }

func (c clock) until(t time.Time) time.Duration { return t.Sub(c()) }
