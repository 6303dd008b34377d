package sweep

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/logs"
)

// BaseWeight is the weight that a sweep trains first.
const BaseWeight envs.Weight = 0.5

// Pareto trains the given weights, or all eleven if none is given, and any that they start from. It returns the
// run's logs. If ctx is cancelled, it saves and returns an error that wraps the context's.
//
// [envs.FrontWeight] among the weights asks for the front policy, as Options.Front does, with Options.Updates
// counting its own updates.
//
// With a conditioned network it trains one policy on all weights at once, as [Train] does.
func Pareto(ctx context.Context, settings *Settings, options Options, weights ...envs.Weight) (*logs.Run, error) {
	jobs, err := planPareto(settings, options, weights)
	if err != nil {
		return nil, err
	}
	return execute(ctx, settings, options, jobs)
}

func planPareto(settings *Settings, options Options, weights []envs.Weight) ([]*job, error) {
	if settings.Network.Conditioned {
		if len(weights) > 0 {
			return nil, fault.Inputf("--weights does not apply with --conditioned, which trains on every weight")
		}
		return []*job{{weight: envs.AnyWeight, updates: options.Updates}}, options.validate(nil)
	}
	if len(weights) == 0 {
		weights = envs.Weights()
	}
	plain := slices.DeleteFunc(slices.Clone(weights), func(w envs.Weight) bool { return w == envs.FrontWeight })
	if err := options.validate(plain); err != nil {
		return nil, err
	}
	jobs := plan(weights, settings.Chain, options.Updates)
	if options.Base != "" {
		jobs[0].updates = 0
	}
	if options.Front && len(plain) == len(weights) {
		jobs = append(jobs, &job{weight: envs.FrontWeight, updates: frontStretch * options.Updates, parent: jobs[0]})
	}
	return jobs, nil
}

// Train trains one weight, from Options.Base or else from random parameters. Otherwise it is like [Pareto]. The
// weight of a conditioned network must be [envs.AnyWeight].
func Train(ctx context.Context, settings *Settings, options Options, weight envs.Weight) (*logs.Run, error) {
	weights := []envs.Weight{weight}
	if settings.Network.Conditioned {
		if weights = nil; weight != envs.AnyWeight {
			return nil, fault.Inputf("--time-weight does not apply with --conditioned, which trains on every weight")
		}
	}
	if err := options.validate(weights); err != nil {
		return nil, err
	}
	return execute(ctx, settings, options, []*job{{weight: weight, updates: options.Updates}})
}

// job is one weight's part in a command.
type job struct {
	weight  envs.Weight
	updates int
	parent  *job // nil if it starts from the base file or from random parameters
	// needed marks a job that was not asked for, and is there because another starts from it.
	needed bool

	state   *state // nil until the weight has been saved once
	settled bool   // nothing is left to do
}

// plan orders the weights and their ancestors so that each comes after its parent.
func plan(weights []envs.Weight, chain bool, updates int) (jobs []*job) {
	var add func(w envs.Weight) *job
	add = func(w envs.Weight) *job {
		if i := slices.IndexFunc(jobs, func(j *job) bool { return j.weight == w }); i >= 0 {
			return jobs[i]
		}
		j := &job{weight: w, updates: updates, needed: !slices.Contains(weights, w)}
		if w != BaseWeight {
			j.parent = add(parentOf(w, chain && w != envs.FrontWeight))
		}
		jobs = append(jobs, j)
		return j
	}
	for _, w := range slices.SortedFunc(slices.Values(weights), trainingOrder) {
		add(w)
	}
	return jobs
}

// trainingOrder goes from the base up to 100, and then from the base down to 010.
func trainingOrder(a, b envs.Weight) int {
	if a >= BaseWeight && b >= BaseWeight {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(b, a)
}

// parentOf returns the base or, in a chain, the next whole tenth towards it.
func parentOf(w envs.Weight, chain bool) envs.Weight {
	parent := BaseWeight
	for _, tenth := range envs.Weights() {
		between := min(w, BaseWeight) < tenth && tenth < max(w, BaseWeight)
		if chain && between && math.Abs(float64(tenth-w)) < math.Abs(float64(parent-w)) {
			parent = tenth
		}
	}
	return parent
}

func execute(ctx context.Context, settings *Settings, options Options, jobs []*job) (_ *logs.Run, err error) {
	r, err := newRun(ctx, settings, options)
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
		if !j.settled && j.weight != envs.FrontWeight {
			r.weights = append(r.weights, j.weight)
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
	t := Task{Code: j.weight.Code(), Updates: j.updates}
	if j.state != nil {
		t.Done = j.state.optimizer.Updates
	}
	return t
}
