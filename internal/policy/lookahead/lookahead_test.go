package lookahead

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// elapsed streams 2,000 items, of which one in twenty takes 30 seconds.
func elapsed(t *testing.T, budget int64) (took time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		start, emitted := time.Now(), 0
		q := New(t.Context(), 200, budget, func(item *int) error {
			if *item != emitted {
				t.Fatalf("item %d came out in place %d", *item, emitted)
			}
			emitted++
			return nil
		})
		defer q.Stop()
		for i := range 2000 {
			job := q.Start(func(context.Context) (int, error) {
				if i%20 == 0 {
					time.Sleep(30 * time.Second)
				}
				return 0, nil
			})
			if err := q.Push(i, 1, job); err != nil || int64(i-emitted) >= budget {
				t.Fatalf("%d items wait, %v", i+1-emitted, err)
			}
		}
		if err := q.Finish(nil); err != nil || emitted != 2000 || !q.Empty() {
			t.Fatalf("%d items came out, %v", emitted, err)
		}
		took = time.Since(start)
	})
	return took
}

func TestSlowJobsOverlapWithinTheBudget(t *testing.T) {
	if took := elapsed(t, 5000); took > 31*time.Second {
		t.Errorf("took %v, want one slow job's time", took)
	}
	if took := elapsed(t, 500); took < 2*time.Minute || took > 3*time.Minute {
		t.Errorf("took %v with room for a quarter of the items", took)
	}
}

func TestAJobsErrorEndsTheStream(t *testing.T) {
	failure := errors.New("failure")
	q := New(t.Context(), 0, 10, func(*int) error { return nil })
	defer q.Stop()
	_ = q.Push(0, 1, q.Start(func(context.Context) (int, error) { return 0, failure }))
	if err := q.Finish(nil); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}
