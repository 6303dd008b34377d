package ppo

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs/envtest/toy"
	"github.com/ppotrain/ppotrain/models"
)

func TestEveryEpochDealsEachSegmentOnceInAnOrderOfItsOwn(t *testing.T) {
	trainer, seen := &Trainer{config: Config{Seed: 1, Minibatches: 3}}, map[string]bool{}
	for _, at := range []struct{ update, epoch int }{{0, 0}, {0, 1}, {1, 0}} {
		segments, want := make([]segment, 20), make([]int, 20)
		for i := range segments {
			segments[i].steps.start, want[i] = i, i
		}
		trainer.optimizer.Updates = at.update
		var order []int
		for _, s := range slices.Concat(trainer.minibatches(segments, at.epoch)...) {
			order = append(order, s.steps.start)
		}
		if seen[fmt.Sprint(order)] || !slices.Equal(slices.Sorted(slices.Values(order)), want) {
			t.Errorf("%+v: the order is %v", at, order)
		}
		seen[fmt.Sprint(order)] = true
	}
}

func TestAnUpdateStepsOnceForEachMinibatchOfEachEpoch(t *testing.T) {
	config := DefaultConfig()
	config.Envs, config.Epochs, config.Minibatches = 8, 3, 5
	trainer := newTrainer(t, toy.Default(), models.DefaultConfig(), config, 1)
	train(t, trainer, 2)
	if o := trainer.Optimizer(); o.Updates != 2 || o.Steps != 2*3*5 {
		t.Errorf("%d updates took %d steps", o.Updates, o.Steps)
	}
}

// distance returns how far a gradient is from another, as a share of that one's length.
func distance(got, want []float32) float64 {
	var miss, size float64
	for i, w := range want {
		miss += math.Pow(float64(got[i]-w), 2)
		size += math.Pow(float64(w), 2)
	}
	return math.Sqrt(miss / size)
}

func TestEpisodesOnOneGraphShareItsEncodingAndKeepTheGradient(t *testing.T) {
	config := DefaultConfig()
	config.Envs, config.Group = 9, 3
	trainer := newTrainer(t, smallPlacement(t, 4, 0), models.DefaultConfig(), config, 1)
	batch := trainer.minibatches(collected(t, trainer), 0)
	want, _ := gradientOf(t, trainer, slices.Concat(batch...))
	apart := trainer.workers[0].tape.Inputs.Rows[models.CandidateCritic].Owners
	if slices.Max(apart) != 8 {
		t.Fatalf("before the twins are found, the steps are on the graphs %v", apart)
	}
	findTwins(trainer.episodes)
	got, sum := gradientOf(t, trainer, slices.Concat(batch...))
	graphs := 1 + slices.Max(trainer.workers[0].tape.Inputs.Rows[models.CandidateCritic].Owners)
	if off := distance(got, want); graphs != 3 || off > 1e-5 || sum.kl != 0 {
		t.Errorf("%d graphs were encoded, and the gradient is off by %g: %+v", graphs, off, sum)
	}
}
