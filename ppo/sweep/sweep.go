package sweep

import (
	"context"
	"errors"
	"math"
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

func planPareto(settings *Settings, options Options, scopes []envs.Scope, objectives int) ([]*job, error) {
	if err := options.validate(scopes, objectives); err != nil {
		return nil, err
	}
	switch {
	case settings.Network.Conditioned && len(scopes) > 0 && !slices.Equal(scopes, []envs.Scope{envs.Conditioned}):
		return nil, fault.Inputf("--weights does not apply with --conditioned, or with three or four objectives, " +
			"where one policy trains on every weight")
	case settings.Network.Conditioned:
		return []*job{{scope: envs.Conditioned, updates: options.Updates}}, nil
	case objectives > 2:
		return nil, fault.Inputf("a front of %d objectives needs --conditioned; train takes a single --weight", objectives)
	case objectives == 1:
		return []*job{{scope: envs.At(envs.Only(0)), updates: options.Updates}}, nil
	case len(scopes) == 0:
		scopes = envs.AtEach(envs.Goals(objectives))
	}
	jobs := plan(scopes, settings.Chain, options.Updates)
	if options.Base != "" {
		jobs[0].updates = 0
	}
	if options.Front && !slices.Contains(scopes, envs.Front) {
		jobs = append(jobs, &job{scope: envs.Front, updates: frontStretch * options.Updates, parent: jobs[0]})
	}
	return jobs, nil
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

// job is one policy's part in a command.
type job struct {
	scope   envs.Scope
	updates int
	parent  *job // nil if it starts from the base file or from random parameters
	// needed marks a job that was not asked for, and is there because another starts from it.
	needed bool

	state   *state // nil until the weight has been saved once
	settled bool   // nothing is left to do
}

// planner returns a command's jobs for a number of objectives.
type planner func(objectives int) ([]*job, error)

// plan orders some scopes of two objectives and their ancestors so that each comes after its parent.
func plan(scopes []envs.Scope, chain bool, updates int) (jobs []*job) {
	var add func(scope envs.Scope) *job
	add = func(scope envs.Scope) *job {
		if i := slices.IndexFunc(jobs, func(j *job) bool { return j.scope == scope }); i >= 0 {
			return jobs[i]
		}
		j := &job{scope: scope, updates: updates, needed: !slices.Contains(scopes, scope)}
		if parent := parentOf(scope, chain); parent != scope {
			j.parent = add(parent)
		}
		jobs = append(jobs, j)
		return j
	}
	for _, scope := range slices.SortedFunc(slices.Values(scopes), trainingOrder) {
		add(scope)
	}
	return jobs
}

// trainingOrder goes from the base up to 100, then from the base down to 010, and then to the front policy.
func trainingOrder(a, b envs.Scope) int {
	x, _ := a.Goal()
	y, _ := b.Goal()
	if min(x.Weights.Time, y.Weights.Time) >= BaseWeight {
		return b.Compare(a)
	}
	return a.Compare(b)
}

// parentOf returns the base or, for a weight in a chain, the next whole tenth towards it.
func parentOf(scope envs.Scope, chain bool) envs.Scope {
	goal, single := scope.Goal()
	w, parent := goal.Weights.Time, BaseWeight
	for _, other := range envs.Goals(2) {
		tenth := other.Weights.Time
		between := min(w, BaseWeight) < tenth && tenth < max(w, BaseWeight)
		if chain && single && between && math.Abs(tenth-w) < math.Abs(parent-w) {
			parent = tenth
		}
	}
	return envs.At(envs.TimeWeight(parent))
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

func (j *job) task() Task {
	t := Task{Code: j.scope.Code(), Updates: j.updates}
	if j.state != nil {
		t.Done = j.state.optimizer.Updates
	}
	return t
}
