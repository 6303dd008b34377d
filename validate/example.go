package validate

import (
	"context"
	"errors"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
)

// Example returns the fronts for one of the evaluation's instances: those of the entries' first runs, and then those
// of the further methods that apply.
func (e Evaluation) Example(
	ctx context.Context, instance int, entries []Entry, further []Method,
) (rows []logs.Reached, _ error) {
	add := func(method string, a Answer) {
		for _, point := range a.front() {
			rows = append(rows, logs.Reached{Method: method, Instance: instance, Objectives: point})
		}
	}
	for _, entry := range entries {
		add(entry.Method, entry.Runs[0][instance])
	}
	e.Instances = []envs.Instance{e.Instances[instance]}
	e.Progress = nil
	for _, method := range further {
		answers, err := e.Evaluate(ctx, method)
		switch {
		case err == nil:
			add(method.Name, answers[0])
		case !errors.Is(err, envs.ErrNotApplicable):
			return nil, err
		}
	}
	return rows, nil
}
