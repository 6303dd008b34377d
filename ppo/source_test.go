package ppo

import (
	"math"
	"reflect"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
)

// setups returns what each of an update's episodes starts from, at any weight.
func setups(t *testing.T, episodes, group, update int) []setup {
	t.Helper()
	trainer := &Trainer{
		problem: &toy.Settings{Items: 1000}, weight: envs.AnyWeight,
		config: Config{Seed: 1, Envs: episodes, Group: group}, optimizer: Optimizer{Updates: update},
	}
	source, err := trainer.source(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	all := make([]setup, episodes)
	for env := range all {
		if all[env], err = source(env); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

func TestOnlyTheEpisodesOfOneGroupShareAnInstance(t *testing.T) {
	all, groups := append(setups(t, 5, 3, 0), setups(t, 5, 2, 1)...), []int{0, 0, 0, 1, 1, 2, 2, 3, 3, 3}
	for i := range all {
		for j := range i {
			if same := reflect.DeepEqual(all[i].instance, all[j].instance); same != (groups[i] == groups[j]) {
				t.Errorf("episodes %d and %d of two updates: the same instance is %t", j, i, same)
			}
		}
	}
}

func TestEachGroupDrawsItsWeightFromItsOwnArc(t *testing.T) {
	const groups = 6
	for group, s := range setups(t, groups, 1, 0) {
		if degrees := math.Asin(math.Sqrt(s.weight.Time())) * 180 / math.Pi; int(degrees)/(90/groups) != group {
			t.Errorf("group %d has the weight %v, at %.1f degrees", group, s.weight, degrees)
		}
	}
}
