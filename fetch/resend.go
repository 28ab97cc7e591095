package fetch

import (
	"context"
	"errors"
	"time"

	"github.com/crawlvet/crawlvet/internal/wire/pacer"
)

// maxResendWait is the most that a second attempt may take of its request's time.
const maxResendWait = time.Second

// attempts paces net/http, which sends a request again at once when a kept
// connection dies before the answer.
type attempts struct {
	gate    *pacer.Gate
	started bool
}

type attemptsKey struct{}

// next returns when an attempt may go ahead.
func (a *attempts) next(ctx context.Context) error {
	if !a.started {
		a.started = true
		return nil
	}
	wait, ok := a.gate.BookResend(maxResendWait)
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
