package parallel

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Pool divides some threads among tasks that run side by side. A task has one thread from [Pool.Join] to
// [Task.Leave], and borrows more for the length of each call of [Each].
type Pool struct {
	threads int
	free    *semaphore.Weighted

	mutex sync.Mutex
	tasks []*Task
}

// NewPool returns a pool of so many threads, as for [Workers].
func NewPool(threads int) *Pool {
	return &Pool{threads: Workers(threads), free: semaphore.NewWeighted(int64(Workers(threads)))}
}

// Task is one user of a [Pool].
type Task struct {
	pool     *Pool
	work     int // what is left, in a unit that the pool's tasks agree on
	borrowed int // threads
}

type taskKey struct{}

// Join waits for a thread, and nothing is lent meanwhile. Calls of [Each] on the returned context keep to the task's
// share.
func (p *Pool) Join(ctx context.Context, work int) (context.Context, *Task, error) {
	if err := p.free.Acquire(ctx, 1); err != nil {
		return nil, nil, err
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	t := &Task{pool: p, work: max(work, 1)}
	p.tasks = append(p.tasks, t)
	return context.WithValue(ctx, taskKey{}, t), t, nil
}

// Leave ends the task.
func (t *Task) Leave() {
	t.pool.mutex.Lock()
	defer t.pool.mutex.Unlock()
	t.pool.tasks = slices.DeleteFunc(t.pool.tasks, func(other *Task) bool { return other == t })
	t.pool.free.Release(1)
}

// Remaining tells the pool how much work is left to the context's task, if it has one.
func Remaining(ctx context.Context, work int) {
	if t, ok := ctx.Value(taskKey{}).(*Task); ok {
		t.pool.mutex.Lock()
		defer t.pool.mutex.Unlock()
		t.work = max(work, 1)
	}
}

// spare returns how many more threads than one are due to a task. Each goes to the task that would end last without it.
func (p *Pool) spare(t *Task) int {
	shares := make([]int, len(p.tasks))
	for range p.threads - len(p.tasks) {
		last := 0
		for i, other := range p.tasks {
			if other.work*(1+shares[last]) > p.tasks[last].work*(1+shares[i]) {
				last = i
			}
		}
		shares[last]++
	}
	return shares[slices.Index(p.tasks, t)]
}

// borrow takes up to wanted threads, without waiting.
func (t *Task) borrow(wanted int) (got int) {
	t.pool.mutex.Lock()
	defer t.pool.mutex.Unlock()
	wanted = min(wanted, t.pool.spare(t)-t.borrowed)
	for got < wanted && t.pool.free.TryAcquire(1) {
		got++
	}
	t.borrowed += got
	return got
}

func (t *Task) giveBack(threads int) {
	t.pool.mutex.Lock()
	defer t.pool.mutex.Unlock()
	t.borrowed -= threads
	t.pool.free.Release(int64(threads))
}
