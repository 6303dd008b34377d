package sweep

import (
	"context"
	"errors"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/validate"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

// score returns a method's mean result on the validation instances, and the same in the instances' units.
func (t *training) score(ctx context.Context, method validate.Method) (score logs.Score, scaled envs.Objectives, err error) {
	evaluation := validate.Evaluation{Instances: t.validation, Weights: []envs.Weight{t.weight}, Threads: t.options.Threads}
	answers, err := evaluation.Evaluate(ctx, method)
	if err != nil {
		return score, scaled, err
	}
	score.Objectives, scaled = validate.Mean(answers, 0)
	score.Objective = t.weight.Objective(scaled)
	return score, scaled, nil
}

// validate scores the greedy policy, and keeps it if no earlier one was better.
func (t *training) validate(ctx context.Context) error {
	score, scaled, err := t.score(ctx, validate.PPO(map[envs.Weight]*validate.Policy{t.weight: t.policy}, 0))
	if err != nil {
		return err
	}
	s := t.state
	if s.best == nil || !t.weight.Prefers(s.BestScaled, scaled) {
		s.latest.Update = t.update
		if s.best, err = s.latest.MarshalBinary(); err != nil {
			return err
		}
		s.BestUpdate, s.BestScaled = t.update, scaled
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

// logBaselines scores the quick rules, so that the logs alone can show them beside the policy.
func (t *training) logBaselines(ctx context.Context) error {
	var rows []logs.Baseline
	for _, method := range baseline.Quick() {
		score, _, err := t.score(ctx, method)
		if errors.Is(err, validate.ErrNotApplicable) {
			continue
		}
		if err != nil {
			return err
		}
		rows = append(rows, logs.Baseline{Method: method.Name, Score: score})
	}
	return t.folder.WriteBaselines(t.code, rows)
}

func (t *training) logPlacement(ctx context.Context) error {
	solutions, err := t.policy.Solve(ctx, t.validation[0], t.weight, 0, nil)
	if err != nil {
		return err
	}
	platform, hasDevices := t.validation[0].(envs.Platform)
	var rows []logs.Placement
	for task, device := range solutions[0].Choices {
		if device < 0 {
			continue
		}
		row := logs.Placement{Update: t.update, Task: task, Device: int(device)}
		if hasDevices {
			row.Attributes = platform.Devices()[device]
		}
		rows = append(rows, row)
	}
	return t.log.Placements(rows)
}
