package sweep

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
)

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

func (j *job) task() Task {
	t := Task{Code: j.scope.Code(), Updates: j.updates}
	if j.state != nil {
		t.Done = j.state.optimizer.Updates
	}
	return t
}

// planner returns a command's jobs for a number of objectives.
type planner func(objectives int) ([]*job, error)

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
