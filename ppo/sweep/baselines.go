package sweep

import (
	"context"
	"errors"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/solve"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

// logBaselines scores the quick rules, so that the logs alone can show them beside the policy.
func (t *training) logBaselines(ctx context.Context) error {
	rows := map[string][]logs.Baseline{t.code: nil} // by code
	var instance envs.Instance                      // nil if the instances are another program's
	if t.validation != nil {
		instance = t.validation[0]
	}
	for _, rule := range baseline.Rules(instance) {
		method := solve.Method{Name: rule.Name}
		score, err := t.scoreBaseline(ctx, method, rule.Front == nil)
		if errors.Is(err, envs.ErrNotApplicable) {
			continue
		}
		if err != nil {
			return err
		}
		if t.scope == envs.Conditioned {
			score.each = append(score.each, logs.Weighted{Code: t.code, Score: score.mean})
		}
		for _, at := range score.each {
			rows[at.Code] = append(rows[at.Code], logs.Baseline{Method: method.Name, Score: at.Score})
		}
	}
	for code, own := range rows {
		if err := t.folder.WriteBaselines(code, own); err != nil {
			return err
		}
	}
	return nil
}

// scoreBaseline runs a method that is told no weight once, for all the weights that the command trains.
func (t *training) scoreBaseline(ctx context.Context, method solve.Method, toldWeight bool) (_ scores, err error) {
	if toldWeight || t.scope == envs.Conditioned {
		return t.score(ctx, method, t.judged())
	}
	t.frontsMutex.Lock()
	defer t.frontsMutex.Unlock()
	all, known := t.fronts[method.Name]
	if !known {
		all, err = t.score(ctx, method, t.weights)
		if err != nil {
			return all, err
		}
		t.fronts[method.Name] = all
	}
	return scores{each: all.each[slices.Index(t.weights, t.judged()[0]):][:1]}, nil
}
