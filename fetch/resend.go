package fetch

import (
	"context"
	"errors"
	"time"
)

// maxResendWait is the most that a second attempt may take of its request's time.
const maxResendWait = time.Second

// attempts paces net/http, which sends a request again at once when a kept
// connection dies before the answer.
type attempts struct {
	gate    *Gate
	started bool
}

type attemptsKey struct{}

// next returns when an attempt may go ahead.
func (a *attempts) next(ctx context.Context) error {
	if !a.started {
		a.started = true
		return nil
	}
	wait, ok := a.gate.bookResend(time.Now())
	if !ok {
		return errors.New("the server closed the connection without an answer")
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *Gate) bookResend(now time.Time) (wait time.Duration, ok bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	until, _ := g.due(now)
	if g.pace.CrawlDelay > 0 || until.Sub(now) > maxResendWait {
		return 0, false
	}
	if wait = until.Sub(now); g.limiter != nil {
		wait = max(wait, g.limiter.ReserveN(now, 1).DelayFrom(now))
	}
	g.pace.LastSent = now.Add(max(wait, 0))
	return wait, true
}
