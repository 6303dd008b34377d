// Package parallel spreads numbered pieces of work over a fixed set of workers. Each piece draws from a random
// [Stream] of its own, so that a result does not depend on how many workers there are.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/ppotrain/ppotrain/internal/setting"
)

// Workers returns threads, or the number of usable cores if threads is not positive.
func Workers(threads int) int {
	if threads > 0 {
		return threads
	}
	return runtime.GOMAXPROCS(0)
}

// Check reports whether threads is a sensible value for the flag --threads.
func Check(threads int) error { return setting.Within("threads", threads, 0, 1024) }

// Each calls do for every index below count, on at most workers goroutines, and tells it which worker it is on.
// The first error cancels the context of the other calls, and is returned when they have ended. On the context of a
// [Pool]'s task, it uses no more than that task's share.
func Each(ctx context.Context, workers, count int, do func(ctx context.Context, worker, index int) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		next  atomic.Int64
		group sync.WaitGroup
		once  sync.Once
		first error
	)
	work := func(worker int) {
		for index := int(next.Add(1)) - 1; index < count; index = int(next.Add(1)) - 1 {
			err := ctx.Err()
			if err == nil {
				err = do(ctx, worker, index)
			}
			if err != nil {
				once.Do(func() { first = err })
				cancel()
				return
			}
		}
	}
	helpers := min(workers, count) - 1
	if task, ok := ctx.Value(taskKey{}).(*Task); ok && helpers > 0 {
		helpers = task.borrow(helpers)
		defer task.giveBack(helpers)
	}
	for worker := 1; worker <= helpers; worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
	return first
}
