package sweep

import (
	"context"
	"errors"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/logs"
)

// BaseWeight is the weight of time that a sweep trains first.
const BaseWeight = 0.5

// Pareto trains policies for a whole front, and returns the run's logs. If ctx is cancelled, it saves and returns an
// error that wraps the context's.
//
// With two objectives it trains the given scopes, or all eleven weights if none is given, and any that they start from.
// [envs.Front] among them asks for the front policy, as Options.Front does, with Options.Updates counting its own
// updates. With one objective there is one policy to train. With a conditioned network, which three or four objectives
// need, it trains one policy on all weights at once: see [Settings.Condition].
func Pareto(ctx context.Context, settings *Settings, options Options, scopes ...envs.Scope) (*logs.Run, error) {
	return execute(ctx, settings, options, func(objectives int) ([]*job, error) {
		return planPareto(settings, options, scopes, objectives)
	})
}

// Train trains one policy, from Options.Base or else from random parameters. Otherwise it is like [Pareto]. The
// scope is [envs.Conditioned] for a conditioned network, and one goal for any other.
func Train(ctx context.Context, settings *Settings, options Options, scope envs.Scope) (*logs.Run, error) {
	_, single := scope.Goal()
	if settings.Network.Conditioned && scope != envs.Conditioned {
		return nil, fault.Inputf("--weight or --time-weight does not apply with --conditioned, which trains on every weight")
	}
	if !settings.Network.Conditioned && !single {
		return nil, fault.Inputf("without --conditioned, a policy is trained at one weight, not at %q", scope.Code())
	}
	return execute(ctx, settings, options, func(objectives int) ([]*job, error) {
		return []*job{{scope: scope, updates: options.Updates}}, options.validate([]envs.Scope{scope}, objectives)
	})
}

func execute(ctx context.Context, settings *Settings, options Options, plan planner) (_ *logs.Run, err error) {
	r, jobs, err := newRun(ctx, settings, options, plan)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.locks.release()) }()
	if err := r.open(ctx); err != nil {
		return nil, err
	}
	if err := r.locks.join(); err != nil {
		return nil, err
	}
	// Every lock is taken before any training, so a second process is refused at once and never overtakes this one.
	var tasks []Task
	jobs = r.possible(jobs)
	for _, j := range jobs {
		if err := r.claim(j); err != nil {
			return nil, err
		}
		if !j.settled {
			tasks = append(tasks, j.task())
		}
		if goal, single := j.scope.Goal(); single && !j.settled {
			r.weights = append(r.weights, goal)
		}
	}
	if options.Hooks.Planned != nil {
		options.Hooks.Planned(tasks)
	}
	if err := r.trainAll(ctx, slices.DeleteFunc(jobs, func(j *job) bool { return j.settled })); err != nil {
		return nil, err
	}
	result, err := logs.Read(r.folder)
	if err != nil {
		return nil, err
	}
	return result, result.WriteSummary()
}
