package ppo

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

func TestAdamMatchesAWorkedExample(t *testing.T) {
	config := Config{
		LearningRate: 0.1, DecayFactor: 0.5, DecayEvery: 2,
		MaxGradNorm: 1, Beta1: 0.5, Beta2: 0.5, Epsilon: 1e-12,
	}
	o, params := Optimizer{Mean: make([]float32, 2), Variance: make([]float32, 2)}, []float32{1, 1}
	// The first step is the rate against the sign, with the gradient clipped to (0.6, -0.8). In the second the
	// rate has halved, and the unbiased moments are (0.2, -0.8/3) and (0.12, 0.64/3): a step of 0.05/√3.
	for i, grad := range [][]float32{{3, -4}, {0, 0}} {
		o.Updates = 2 * i
		if err := o.step(params, grad, &config); err != nil {
			t.Fatal(err)
		}
	}
	if got := fmt.Sprintf("%.5f %.2f", params, o.Mean); got != "[0.87113 1.12887] [0.15 -0.20]" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyAGradientPastTheLimitIsScaled(t *testing.T) {
	for limit, want := range map[float64][]float64{0: {3, -4}, 1: {0.6, -0.8}, 10: {3, -4}} {
		// With no memory, Adam's mean is the gradient that it was last given.
		o := Optimizer{Mean: make([]float32, 2), Variance: make([]float32, 2)}
		err := o.step(make([]float32, 2), []float32{3, -4}, &Config{MaxGradNorm: limit, Epsilon: 1})
		if err != nil || !near(o.Mean, want...) {
			t.Errorf("limit %g: got %v, %v, want %v", limit, o.Mean, err, want)
		}
	}
}

func TestMomentsNeverBecomeSubnormal(t *testing.T) {
	const leastNormal = 0x1p-126
	config := DefaultConfig()
	config.Beta2 = 0.9
	params, grad := make([]float32, 4), []float32{1, -1e-12, 1e-20, 1e-40}
	o := Optimizer{Mean: make([]float32, 4), Variance: make([]float32, 4)}
	for step := range 1500 {
		if err := o.step(params, grad, &config); err != nil {
			t.Fatal(err)
		}
		grad[0], grad[1] = 0, 0
		for _, v := range slices.Concat(o.Mean, o.Variance) {
			if v != 0 && math.Abs(float64(v)) < leastNormal {
				t.Fatalf("after step %d the moments are %v and %v", step, o.Mean, o.Variance)
			}
		}
	}
}
