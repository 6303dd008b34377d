package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/logs"
)

// Pool is the threads and the memory of weights that train side by side, in one run or in several. A weight starts
// when its parent is done and there is a thread for it. Spare threads go to those with the most updates left.
type Pool struct {
	threads *parallel.Pool
	memory  *semaphore.Weighted
	bytes   float64 // all of memory
}

// memoryMargin is how many times its estimate a weight must find free. The estimate may be half of the live heap, the
// collector lets that double, and half of the machine is left to others.
const memoryMargin = 8

// NewPool returns a pool of so many threads. Zero means all cores.
func NewPool(threads int) *Pool { return newPool(threads, memoryLimit()/memoryMargin) }

func newPool(threads int, bytes float64) *Pool {
	bytes = min(bytes, 1<<60)
	return &Pool{parallel.NewPool(threads), semaphore.NewWeighted(int64(bytes)), bytes}
}

// admit waits for a weight's memory and its first thread. One that needs more than the pool has runs alone.
func (p *Pool) admit(ctx context.Context, bytes float64, updates int) (_ context.Context, leave func(), _ error) {
	held := int64(min(bytes, p.bytes))
	if err := p.memory.Acquire(ctx, held); err != nil {
		return nil, nil, err
	}
	ctx, task, err := p.threads.Join(ctx, updates)
	if err != nil {
		p.memory.Release(held)
		return nil, nil, err
	}
	leave = func() {
		task.Leave()
		p.memory.Release(held)
	}
	return ctx, leave, nil
}

// trainAll trains some jobs, which come after their parents.
func (r *run) trainAll(ctx context.Context, jobs []*job) error {
	// Other programs' episodes have limits of their own, which hold for one weight.
	outside := envs.AboutOf(r.problem).Prepare != nil
	if r.options.Pool != nil && r.options.Remote == nil && !outside {
		return r.trainSideBySide(ctx, jobs)
	}
	for _, j := range jobs {
		if err := r.finish(ctx, j); err != nil {
			return err
		}
	}
	return nil
}

// trainSideBySide returns the first failure, once the other weights have stopped and saved.
func (r *run) trainSideBySide(ctx context.Context, waiting []*job) (stopped error) {
	group, ctx := parallel.NewGroup(ctx)
	finished := make(chan *job, len(waiting))
	for len(waiting) > 0 && stopped == nil {
		next := slices.IndexFunc(waiting, func(j *job) bool { return j.parent == nil || j.parent.settled })
		if next < 0 || len(finished) > 0 {
			select {
			case j := <-finished:
				j.settled = true
			case <-ctx.Done():
				stopped = ctx.Err()
			}
			continue
		}
		j := waiting[next]
		ctx, leave, err := r.options.Pool.admit(ctx, r.weightBytes, j.updates-j.task().Done)
		stopped = err
		if err != nil {
			break
		}
		waiting = slices.Delete(waiting, next, next+1)
		group.Go(func() error {
			defer leave()
			err := r.finish(ctx, j)
			if err == nil {
				finished <- j
			}
			return err
		})
	}
	return cmp.Or(group.Wait(), stopped)
}

// finish trains a job to its end, and leaves its weight to other processes.
func (r *run) finish(ctx context.Context, j *job) error {
	if err := r.train(ctx, j); err != nil {
		return fmt.Errorf("%s: %w", logs.Title(j.scope.Code()), err)
	}
	return r.locks.unlock(j.scope.Code())
}
