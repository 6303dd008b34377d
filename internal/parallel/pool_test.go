package parallel

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

// width returns how many calls Each makes at once.
func width(ctx context.Context) int64 {
	var calls atomic.Int64
	ctx, cancel := context.WithCancel(ctx)
	go Each(ctx, 100, 100, func(ctx context.Context, _, _ int) error { //nolint:errcheck // it is cancelled
		calls.Add(1)
		<-ctx.Done()
		return nil
	})
	synctest.Wait()
	cancel()
	synctest.Wait()
	return calls.Load()
}

func TestThreadsFollowTheWorkThatIsLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(10)
		long, _, _ := pool.Join(t.Context(), 120)
		short, task, _ := pool.Join(t.Context(), 30)
		if a, b := width(long), width(short); a != 8 || b != 2 {
			t.Errorf("tasks of 120 and 30 get %d and %d threads", a, b)
		}
		Remaining(long, 0)
		if a, b := width(long), width(short); a != 1 || b != 9 {
			t.Errorf("tasks of 0 and 30 get %d and %d threads", a, b)
		}
		task.Leave()
		if width(long) != 10 {
			t.Error("a task alone does not get every thread")
		}
	})
}

func TestATaskWaitsUntilALoanEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, finish := NewPool(2), make(chan struct{})
		first, _, _ := pool.Join(t.Context(), 1)
		go Each(first, 2, 2, func(context.Context, int, int) error { <-finish; return nil }) //nolint:errcheck // it cannot fail
		synctest.Wait()

		var joined atomic.Int64
		ctx, cancel := context.WithCancel(t.Context())
		for range 2 {
			go func() {
				if _, _, err := pool.Join(ctx, 1); err == nil {
					joined.Add(1)
				} else if !errors.Is(err, context.Canceled) {
					t.Error(err)
				}
			}()
		}
		synctest.Wait()
		if joined.Load() != 0 {
			t.Error("a task joined while both threads were in use")
		}
		close(finish)
		synctest.Wait()
		if joined.Load() != 1 || width(first) != 1 {
			t.Errorf("%d tasks joined on the thread that came back", joined.Load())
		}
		cancel()
	})
}
