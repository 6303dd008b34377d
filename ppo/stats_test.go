package ppo

import "testing"

func TestExplainedVarianceComparesTheMissesWithTheTargets(t *testing.T) {
	// The targets 0 and 4 have a variance of 4.
	for values, want := range map[[2]float32]float64{{0, 4}: 1, {1, 3}: 0.75, {2, 2}: 0, {4, 0}: -1} {
		steps := []step{{target: 0}, {target: 4}}
		for i, value := range values {
			steps[i].decisions[candidateActor].value = value
		}
		trainer := &Trainer{episodes: []trajectory{{steps: steps}}, results: make([]result, 1)}
		if got := trainer.stats(terms{}).ExplainedVariance; got != want {
			t.Errorf("the values %v explain %g, want %g", values, got, want)
		}
	}
}
