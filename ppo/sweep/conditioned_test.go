package sweep

import (
	"context"
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/validate"
)

func TestAConditionedRunResumesAndLogsItsBestCheckpointAtEveryWeight(t *testing.T) {
	s, o := small(t)
	s.Network.Conditioned, s.PPO.Group, s.PPO.LearningRate, s.ValidateEvery, o.Updates = true, 2, 0.3, 1, 9 // a rate at which training goes up and down
	run := swept(t, s, o)
	best, _ := run.Weights[0].Best()
	if len(run.Weights) != 1 || len(run.Front) != 11 || best.Update == o.Updates ||
		slices.ContainsFunc(run.Weights[0].Validations, func(v logs.Validation) bool { return v.Objective < best.Objective }) {
		t.Fatalf("%d policies and %d points; update %d is kept, of %+v", len(run.Weights), len(run.Front), best.Update, run.Weights[0].Validations)
	}

	r, _, err := newRun(t.Context(), s, o, noJobs)
	must(t, err)
	policies, err := validate.Policies(run.Folder, s.Env, r.problem.Shape())
	must(t, err)
	for _, point := range run.Front {
		weight, _ := envs.ParseCode(point.Code)
		answers, err := validate.Evaluation{Instances: r.validation, Weights: []envs.Goal{weight}}.Evaluate(t.Context(), validate.PPO(policies, 0))
		must(t, err)
		if _, scaled := validate.Mean(answers, 0); math.Abs(weight.Objective(scaled)-point.Objective) > 1e-8 {
			t.Errorf("weight %s logs %v, but the checkpoint gives %v", point.Code, point.Objective, weight.Objective(scaled))
		}
	}

	broken := o
	broken.Dir, broken.Threads = t.TempDir(), 1
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	broken.Hooks.Updated = func(_ string, row logs.Update) {
		if row.Update == 5 {
			stop()
		}
	}
	if _, err := Pareto(ctx, s, broken); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	resumed := swept(t, s, broken)
	if !maps.Equal(outcome(t, broken.Dir), outcome(t, o.Dir)) || !reflect.DeepEqual(resumed.Points(), run.Points()) {
		t.Error("the resumed run differs from the unbroken one")
	}
}
