package ppo

import (
	"math"
	"slices"
	"testing"
)

func near[T float32 | float64](got []T, want ...float64) bool {
	return slices.EqualFunc(got, want, func(g T, w float64) bool { return math.Abs(float64(g)-w) < 1e-5 })
}

// With a clip of 0.2, the loss is −min(r·A, clip(r, 0.8, 1.2)·A). A gain stops at the clip, and a loss never does.
//
// The logits make the probabilities (3/4, 1/4) and the action is the first, so the logits' gradient is that of
// log π(action) times (1 − 3/4, −1/4).
func TestPolicyLossMatchesAWorkedTable(t *testing.T) {
	for _, c := range []struct{ ratio, advantage, loss, dLogProb, clipped float64 }{
		{1.5, 2, -2.4, 0, 1},    // min(3, 2.4)
		{1.1, 2, -2.2, -2.2, 0}, // both terms are equal within the clip
		{0.9, 2, -1.8, -1.8, 0},
		{0.5, 2, -1, -1, 1}, // min(1, 1.6)
		{1.5, -2, 3, 3, 1},  // min(−3, −2.4)
		{1.1, -2, 2.2, 2.2, 0},
		{0.9, -2, 1.8, 1.8, 0},
		{0.5, -2, 1.6, 0, 1}, // min(−1, −1.6)
	} {
		loss, dLogProb := policyLoss(c.ratio, c.advantage, 0.2)
		if !near([]float64{loss, dLogProb}, c.loss, c.dLogProb) {
			t.Errorf("%+v: got the loss %g and the derivative %g", c, loss, dLogProb)
		}
		d := decision{logProb: float32(math.Log(0.75 / c.ratio)), advantage: float32(c.advantage)}
		grad := make([]float32, 2)
		got := actorLoss(grad, make([]float32, 2), []float32{float32(math.Log(3)), 0}, &d, &Config{Clip: 0.2}, 1)
		if !near([]float64{got.policy, got.clipped}, c.loss, c.clipped) || !near(grad, c.dLogProb/4, -c.dLogProb/4) {
			t.Errorf("%+v: from logits, got %+v and the gradient %v", c, got, grad)
		}
	}
}

func TestValueLossIsSquareNearTheTargetAndLinearBeyond(t *testing.T) {
	for _, c := range []struct{ value, loss, dValue float64 }{
		{10, 0, 0}, {10.5, 0.125, 0.5}, {9.5, 0.125, -0.5}, {13, 2.5, 1}, {7, 2.5, -1},
	} {
		if loss, dValue := valueLoss(float32(c.value), 10); !near([]float32{loss, dValue}, c.loss, c.dValue) {
			t.Errorf("%+v: got the loss %g and the derivative %g", c, loss, dValue)
		}
	}
}

func TestEntropyAndKLMatchAWorkedExample(t *testing.T) {
	// The action's probability has gone from 1/4 to 1/2, so r = 2.
	d := decision{logProb: float32(math.Log(0.25))}
	got := actorLoss(make([]float32, 2), make([]float32, 2), []float32{0, 0}, &d, &Config{Clip: 0.2}, 1)
	if !near([]float64{got.entropy, got.kl}, math.Ln2, 2-1-math.Ln2) {
		t.Errorf("terms %+v", got)
	}
}

func TestOneLikelyOptionAmongManyStaysFinite(t *testing.T) {
	config := DefaultConfig()
	logits, grad := slices.Repeat([]float32{-1e9}, 2000), make([]float32, 2000)
	logits[1234] = 3
	got := actorLoss(grad, make([]float32, 2000), logits, &decision{action: 1234, advantage: 2}, &config, 1)
	if slices.ContainsFunc(grad, func(g float32) bool { return !finite(g) }) || got.policy != -2 ||
		!finite(got.loss(&config)) {
		t.Errorf("terms %+v", got)
	}
}
