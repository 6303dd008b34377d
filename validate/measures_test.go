package validate_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/validate"
)

// finding returns the answers of a method that finds the same one point on both instances.
func finding(t *testing.T, time, cost float64) []validate.Entry {
	t.Helper()
	front := []envs.Objectives{point(time, cost)}
	return []validate.Entry{{Method: "m", Runs: [][]validate.Answer{answers(t, front, front)}}}
}

func TestAMethodIsMeasuredAgainstOptimaThatItMissed(t *testing.T) {
	// The optimum joins (10, 20) on the known front, within (22, 22). The method is 0 from one of those and √116/22
	// from the other. Its gaps are 100% in time and 25% in cost.
	optima := []validate.Optimum{{Objective: 5}, {Objective: 16, Point: new(point(20, 16))}}
	m := twoInstances.Compare(nil, finding(t, 10, 20), [][]validate.Optimum{optima, optima}, nil).Methods[0]
	if got := fmt.Sprintf("%.4f %.1f %.1f", m.IGD.Mean, m.Gap.Mean, *m.WorstGap); got != "0.2448 62.5 100.0" {
		t.Errorf("the IGD, the gap and the worst gap are %s", got)
	}
}

func TestAFrontThatCostsNothingHasAHypervolume(t *testing.T) {
	c := twoInstances.Compare(nil, finding(t, 10, 0), nil, nil)
	if got := fmt.Sprintf("%.1f %.1f", c.References[0], c.Methods[0].Hypervolume.Mean); got != "{11.0 1.0 0.0 0.0} 1.0" {
		t.Errorf("the reference point and the hypervolume are %s", got)
	}
}

func TestAnOptimumMayBeBeatenOnlyByRounding(t *testing.T) {
	optima := []validate.Optimum{{Objective: 100}, {Objective: 100}}
	for cost, refused := range map[float64]bool{101: false, 99.95: false, 99.8: true} {
		err := validate.CheckOptima(finding(t, 100, cost), [][]validate.Optimum{optima, optima})
		if (err != nil) != refused {
			t.Errorf("a cost of %g: got %v", cost, err)
		}
	}
}

func TestASubsetOfTheWeightsGivesTheSamePoints(t *testing.T) {
	draw := func(_ context.Context, _ envs.Instance, _ envs.Goal, rng *rand.Rand) ([]envs.Solution, error) {
		return []envs.Solution{{Objectives: point(rng.Float64(), 1)}}, nil
	}
	evaluate := func(weights ...envs.Goal) []validate.Point {
		e := validate.Evaluation{Instances: twoInstances.Instances, Weights: weights}
		all, err := e.Evaluate(t.Context(), validate.Method{Solve: draw})
		if err != nil {
			t.Fatal(err)
		}
		return all[1].Points
	}
	both, last := evaluate(envs.TimeWeight(1), envs.TimeWeight(0.5)), evaluate(envs.TimeWeight(0.5))
	if both[1].Time != last[0].Time || both[0].Time == both[1].Time {
		t.Errorf("two weights drew %g and %g, and the second alone %g", both[0].Time, both[1].Time, last[0].Time)
	}
}
