package parallel

import (
	"context"
	"errors"
	"sync"
)

// Group runs tasks that save their work when they are cancelled. It differs from an errgroup in that a failure to
// save is not hidden by an earlier cancellation.
type Group struct {
	tasks  sync.WaitGroup
	cancel context.CancelFunc
	mutex  sync.Mutex
	err    error
}

// NewGroup returns a group, and a context that ends when one of its tasks fails.
func NewGroup(ctx context.Context) (*Group, context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	return &Group{cancel: cancel}, ctx
}

// Go starts a task.
func (g *Group) Go(task func() error) {
	g.tasks.Go(func() {
		if err := task(); err != nil {
			g.mutex.Lock()
			defer g.mutex.Unlock()
			if g.err == nil || (errors.Is(g.err, context.Canceled) && !errors.Is(err, context.Canceled)) {
				g.err = err
			}
			g.cancel()
		}
	})
}

// Wait returns, when every task has ended, the first error that is no cancellation, or else the first.
func (g *Group) Wait() error {
	defer g.cancel()
	g.tasks.Wait()
	return g.err
}
