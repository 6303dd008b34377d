package distributed

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/grid"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/fence"
	"github.com/ppotrain/ppotrain/internal/process"
	"github.com/ppotrain/ppotrain/ppo"
)

// The types of an activity's errors.
const (
	badInput = "BadInput"
	failed   = "Failed"
)

// lastFailingAttempt is the attempt from which an error, unlike a lost or stopped worker, ends the unit.
const lastFailingAttempt = 3

// Worker takes units of work from a task queue.
type Worker struct {
	Connection
	// AtOnce is how many units it works on at a time.
	AtOnce int
	// Threads, unless it is zero, overrides the client's for a weight.
	Threads int
	// AllowCommands lets plans run other programs than this one. Without it, Run confines the whole process.
	AllowCommands bool
	// Noted reports progress, from any goroutine.
	Noted func(note string)

	mutex sync.Mutex
	term  fence.Term // of the plan that was read last
	plan  *plan
}

// Run works until ctx is done, and then lets its units save and hands them back.
func (w *Worker) Run(ctx context.Context) error {
	if !w.AllowCommands {
		if err := process.Confine(); err != nil {
			return err
		}
	}
	options, err := w.options()
	if err != nil {
		return err
	}
	server, err := dial(ctx, options, slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	if err != nil {
		return err
	}
	defer server.Close()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	polling := worker.New(server, w.queue(), worker.Options{
		MaxConcurrentActivityExecutionSize: w.AtOnce, MaxConcurrentActivityTaskPollers: 1,
		// Otherwise a worker with free slots takes, ahead of the queue, the units that its own workflow task made.
		DisableEagerActivities:       true,
		MaxHeartbeatThrottleInterval: 20 * time.Second,
		BackgroundActivityContext:    ctx, WorkerStopTimeout: time.Minute, OnFatalError: stop,
	})
	polling.RegisterWorkflowWithOptions(runJob, workflow.RegisterOptions{Name: workflowName})
	polling.RegisterActivityWithOptions(w.work, activity.RegisterOptions{Name: activityName})
	if err := polling.Start(); err != nil {
		return fmt.Errorf("cannot start the worker: %w", err)
	}
	w.Noted("waiting for work on the task queue " + w.queue())
	<-ctx.Done()
	polling.Stop()
	return context.Cause(ctx)
}

// work is the activity.
func (w *Worker) work(ctx context.Context, a assignment) error {
	info := activity.GetInfo(ctx)
	defer sendHeartbeats(ctx, info.HeartbeatTimeout/10)()
	label := fmt.Sprint("unit ", a.Unit)
	note := func(text string) {
		w.Noted(fmt.Sprintf("%s: %s, attempt %d: %s", a.Term.Dir, label, info.Attempt, text))
	}
	p, err := w.planOf(a)
	if err == nil {
		label = p.label(a.Unit)
		err = w.attempt(ctx, p, a, int(info.Attempt), note)
	}
	if err == nil {
		note("finished")
		return nil
	}
	reason := strings.TrimPrefix(err.Error(), label+": ")
	note("stopped: " + reason)
	if temporal.IsCanceledError(context.Cause(ctx)) {
		return temporal.NewCanceledError()
	}
	host, _ := os.Hostname()
	kind := failed
	final := ctx.Err() == nil && (info.Attempt >= lastFailingAttempt || errors.Is(err, ppo.ErrNonFinite))
	if ctx.Err() == nil && fault.IsInput(err) {
		kind = badInput
		final = true
	}
	message := fmt.Sprintf("%s, on %s: %s", label, host, reason)
	return temporal.NewApplicationErrorWithOptions(message, kind, temporal.ApplicationErrorOptions{NonRetryable: final})
}

func (w *Worker) attempt(ctx context.Context, p *plan, a assignment, number int, note func(string)) error {
	attempt, err := a.Term.Claim(a.Unit, number)
	if err != nil {
		return err
	}
	defer attempt.Close()
	note("started")
	if p.Grid != nil {
		err = p.Grid.Do(ctx, a.Unit, attempt, func(r *grid.Record) { note(r.Outcome()) })
	} else {
		err = p.Sweep.train(ctx, a.Term.Dir, a.Unit, attempt, w.Threads, note)
	}
	if err != nil && attempt.Superseded() { // whatever it tripped over was its folder being deleted
		return fence.ErrSuperseded
	}
	return err
}

func (w *Worker) planOf(a assignment) (*plan, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.plan == nil || w.term != a.Term {
		p, err := readPlan(a.Term)
		if err != nil {
			return nil, err
		}
		w.term = a.Term
		w.plan = p
	}
	if a.Unit < 0 || a.Unit >= w.plan.count() {
		return nil, fault.Inputf("%s has no unit %d", a.Term.Path(planFile), a.Unit)
	}
	return w.plan, nil
}

// sendHeartbeats sends heartbeats until it is stopped. It has a goroutine of its own, as one update or command may take hours.
func sendHeartbeats(ctx context.Context, interval time.Duration) (stop func()) {
	done := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for ticks := time.Tick(interval); ; {
			select {
			case <-ticks:
				activity.RecordHeartbeat(ctx)
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		beating.Wait()
	}
}
