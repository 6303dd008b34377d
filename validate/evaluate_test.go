package validate

import (
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
)

func TestTheWeightsShareTheSecondsOfOneCall(t *testing.T) {
	e := Evaluation{Weights: []envs.Goal{envs.TimeWeight(1), envs.TimeWeight(0)}}
	for _, c := range []struct{ calls, want []float64 }{
		{[]float64{6}, []float64{3, 3}},
		{[]float64{2, 4}, []float64{2, 4}},
	} {
		found := slices.Repeat([][]envs.Solution{{{}}}, len(c.calls))
		points := e.answer(envs.Objectives{Time: 1, Cost: 1}, found, c.calls).Points
		if got := []float64{points[0].Seconds, points[1].Seconds}; !slices.Equal(got, c.want) {
			t.Errorf("calls of %v s gave points of %v s, want %v", c.calls, got, c.want)
		}
	}
}
