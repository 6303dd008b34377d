package sweep

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/ppo"
	"github.com/ppotrain/ppotrain/solve"
	"github.com/ppotrain/ppotrain/validate"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

// ValidationInstances draws the instances that a run validates on when it is given no file. The problem must be prepared.
func (s *Settings) ValidationInstances(problem envs.Problem) (instances []envs.Instance, _ error) {
	for i := range s.ValidationCount {
		instance, err := problem.Generate(parallel.ValidationStream.Rand(s.validationSeed(), 0, i))
		if errors.Is(err, envs.ErrNoInstances) {
			return nil, fault.Input(err)
		}
		if err != nil {
			return nil, fmt.Errorf("generating validation instance %d: %w", i, err)
		}
		instances = append(instances, instance)
	}
	return instances, nil
}

// judged returns the weights that the policy is validated at.
func (t *training) judged() []envs.Goal {
	if goal, single := t.scope.Goal(); single {
		return []envs.Goal{goal}
	}
	goals := envs.Goals(len(t.objectives))
	slices.SortFunc(goals, envs.Goal.Compare)
	return goals
}

// scores are a method's mean results on the validation instances.
type scores struct {
	each []logs.Weighted
	mean logs.Score // over the weights
	// scaled is the mean in the instances' units.
	scaled envs.Objectives
}

func (t *training) score(ctx context.Context, method solve.Method, weights []envs.Goal) (s scores, err error) {
	answers, err := t.answer(ctx, method, weights)
	if err != nil {
		return s, err
	}
	n := float64(len(weights))
	for w, weight := range weights {
		plain, scaled := validate.Mean(answers, w)
		s.each = append(s.each, logs.Weighted{Code: weight.Code(), Score: logs.Score{Objectives: plain, Objective: weight.Objective(scaled)}})
		s.mean = logs.Score{Objectives: s.mean.Plus(plain.Divided(n)), Objective: s.mean.Objective + weight.Objective(scaled)/n}
		s.scaled = s.scaled.Plus(scaled.Divided(n))
	}
	return s, nil
}

// request asks for one greedy episode of a policy at each weight. Instances are solved side by side, each on one thread.
func (t *training) request(policy *validate.Policy) *solve.Request {
	settings := solve.Settings{Search: baseline.DefaultConfig(), Threads: 1}
	return &solve.Request{Settings: settings, Policies: solve.Holding(t.scope, policy)}
}

// answer can have only the policy played remotely.
func (t *training) answer(ctx context.Context, method solve.Method, weights []envs.Goal) (answers []validate.Answer, err error) {
	request := t.request(t.policy)
	if t.validation != nil {
		d := envs.Describe(t.validation[0])
		threads := d.SideBySide(parallel.Workers(t.options.Threads))
		return request.Evaluate(ctx, method, validate.Evaluation{Instances: t.validation, Weights: weights, Threads: threads})
	}
	if method.Name != solve.Policy {
		return nil, envs.ErrNotApplicable
	}
	answers = make([]validate.Answer, t.settings.ValidationCount)
	tickets := make([]ppo.Ticket, t.settings.ValidationCount)
	for _, weight := range weights {
		for i := range tickets {
			tickets[i] = ppo.Ticket{InstanceSeed: parallel.ValidationStream.Text(t.settings.validationSeed(), 0, i), Goal: weight}
		}
		played, err := t.options.Remote(ctx, t.state.latest.Model, tickets)
		if err != nil {
			return nil, err
		}
		own, err := request.Evaluate(ctx, method, validate.Evaluation{Instances: played, Weights: []envs.Goal{weight}, Threads: t.options.Threads})
		if err != nil {
			return nil, err
		}
		for i := range own {
			answers[i].Points = append(answers[i].Points, own[i].Points...)
		}
	}
	return answers, nil
}

// beaten reports whether the best checkpoint so far is better than one with these scores.
func (t *training) beaten(s scores) bool {
	if goal, single := t.scope.Goal(); single {
		return outscores(goal, t.state.BestScaled, s.scaled)
	}
	lead := 0.0
	for i, best := range t.state.BestFront[:min(len(t.state.BestFront), len(s.each))] {
		lead += s.each[i].Objective - best.Objective
	}
	return lead > 0
}

// outscores is [envs.Goal.Prefers] with wider ties at the ends, where a slight gain could otherwise be bought with any
// loss in the objective that has no weight.
func outscores(weight envs.Goal, a, b envs.Objectives) bool {
	const tie = 1e-5
	x, y := weight.Objective(a), weight.Objective(b)
	if p, q := weight.Unweighted(a), weight.Unweighted(b); p != q && math.Abs(x-y) <= tie*math.Abs(y) {
		return p < q
	}
	return weight.Prefers(a, b)
}

func (t *training) assess(ctx context.Context) (_ logs.Score, best bool, _ error) {
	score, err := t.score(ctx, solve.Method{Name: solve.Policy}, t.judged())
	if err != nil {
		return logs.Score{}, false, err
	}
	best = t.state.best == nil || !t.beaten(score)
	if best {
		t.state.BestScaled = score.scaled
		if t.scope == envs.Conditioned {
			t.state.BestFront = score.each
		}
	}
	return score.mean, best, nil
}

func (t *training) conclude(ctx context.Context) error {
	if t.scope != envs.Conditioned || !t.hasFronts() {
		return nil
	}
	return t.compare(ctx, solve.Policy)
}

// validate scores the greedy policy, and keeps it if no earlier one was better.
func (t *training) validate(ctx context.Context) error {
	score, best, err := t.judge.assess(ctx)
	if err != nil {
		return err
	}
	s := t.state
	if best {
		s.latest.Update, s.BestUpdate = t.update, t.update
		s.best, err = s.latest.MarshalBinary()
		if err != nil {
			return err
		}
	}
	row := logs.Validation{Update: t.update, Score: score, BestUpdate: s.BestUpdate}
	if err := t.log.Validation(row); err != nil {
		return err
	}
	if t.options.Hooks.Validated != nil {
		t.options.Hooks.Validated(t.code, row)
	}
	return nil
}

func (t *training) logPlacement(ctx context.Context) error {
	if t.validation == nil {
		return nil
	}
	hardware := envs.Describe(t.validation[0]).Hardware
	if hardware == nil {
		return nil
	}
	weights := t.judged()
	solutions, err := t.policy.Solve(ctx, t.validation[0], weights[len(weights)/2], 0, nil)
	if err != nil {
		return err
	}
	var rows []logs.Placement
	devices := hardware()
	for task, device := range solutions[0].Choices {
		if device >= 0 {
			rows = append(rows, logs.Placement{Update: t.update, Task: task, Device: int(device), Attributes: devices[device]})
		}
	}
	return t.log.Placements(rows)
}
