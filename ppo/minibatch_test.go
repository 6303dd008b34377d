package ppo

import (
	"fmt"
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
