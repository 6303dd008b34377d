package ppo

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/models"
)

// setups returns what each of an update's episodes starts from, at any weight.
func setups(t *testing.T, episodes, group, update int) []setup {
	t.Helper()
	trainer := &Trainer{
		problem: &toy.Settings{Items: 1000}, weight: envs.Conditioned,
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
		if degrees := math.Asin(math.Sqrt(s.weight.Weights.Time)) * 180 / math.Pi; int(degrees)/(90/groups) != group {
			t.Errorf("group %d has the weight %v, at %.1f degrees", group, s.weight, degrees)
		}
	}
}

// timed is an instance that remembers its deadline, which lies between 1 and 100.
type timed struct {
	envs.Instance
	deadline float64
}

func (timed) Describe() envs.Description {
	by := func(deadline float64) envs.Instance { return timed{deadline: deadline} }
	return envs.Description{Deadlines: &envs.Deadlines{Least: 1, Most: 100, By: by}}
}

func TestAShareOfTheInstancesGetADeadlineWithAUniformLogarithm(t *testing.T) {
	trainer, rng := &Trainer{config: Config{LimitShare: 0.3}}, rand.New(rand.NewPCG(1, 1))
	var deadlines []float64
	for range 2000 {
		if d := trainer.withDeadline(timed{}, rng).(timed).deadline; d != 0 {
			deadlines = append(deadlines, d)
		}
	}
	slices.Sort(deadlines)
	n := len(deadlines)
	if n < 540 || n > 660 {
		t.Fatalf("%d of 2,000 instances have a deadline; want about 600", n)
	}
	if least, median, most := deadlines[0], deadlines[n/2], deadlines[n-1]; least < 1 || math.Abs(median-10) > 2 || most > 100 {
		t.Errorf("the deadlines go from %g to %g, with the median %g; want about 1, 100 and 10", least, most, median)
	}
}

func TestABuiltInModelTrainsOnTheUsualWorkflowsButNotOnPlacement(t *testing.T) {
	builtin, err := models.Builtin("workflow")
	if err != nil {
		t.Fatal(err)
	}
	problem, err := workflow.DefaultSettings().Problem()
	if err != nil {
		t.Fatal(err)
	}
	config, before := DefaultConfig(), slices.Clone(builtin.Model.Params)
	config.Envs = 4
	trainer, err := NewTrainer(problem, builtin.Model, envs.Conditioned, config, 2)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := trainer.Update(t.Context()); err != nil || slices.Equal(before, builtin.Model.Params) {
		t.Errorf("an update changed nothing, with the error %v", err)
	}
	if _, err := NewTrainer(smallPlacement(t, 3, 0), builtin.Model, 0.5, config, 1); err == nil {
		t.Error("a model of workflows was taken for placement")
	}
}
