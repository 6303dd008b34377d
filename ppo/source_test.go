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
		problem: &toy.Settings{Items: 1000}, scope: envs.Conditioned,
		config: Config{Seed: 1, Envs: episodes, Group: group}, optimizer: Optimizer{Updates: update},
	}
	source, err := trainer.source(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	all := make([]setup, episodes)
	for env := range all {
		all[env], err = source(env)
		if err != nil {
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
		if degrees := math.Asin(math.Sqrt(s.goal.Weights.Time)) * 180 / math.Pi; int(degrees)/(90/groups) != group {
			t.Errorf("group %d has the weight %v, at %.1f degrees", group, s.goal, degrees)
		}
	}
}

// timed is a problem whose one instance heeds a deadline between 1 and 100.
type timed struct {
	envs.Problem
	envs.Instance
}

func (timed) Generate(*rand.Rand) (envs.Instance, error) { return timed{}, nil }

func (timed) Describe() envs.Description {
	return envs.Description{Aiming: func() envs.Aiming {
		return envs.Aiming{Least: envs.Objectives{Time: 1}, Most: envs.Objectives{Time: 100}}
	}}
}

func TestAShareOfTheInstancesGetADeadlineWithAUniformLogarithm(t *testing.T) {
	trainer, rng := &Trainer{problem: timed{}, scope: envs.Conditioned, config: Config{Envs: 1, Group: 1, LimitShare: 0.3}}, rand.New(rand.NewPCG(1, 1))
	var deadlines []float64
	for range 20_000 {
		drawn, err := trainer.draw(0, rng)
		if err != nil {
			t.Fatal(err)
		}
		if drawn.goal.Limited() {
			deadlines = append(deadlines, drawn.goal.Limits.Time)
		}
	}
	slices.Sort(deadlines)
	n := len(deadlines)
	if n < 5700 || n > 6300 {
		t.Fatalf("%d of 20,000 instances have a deadline; want about 6,000", n)
	}
	if least, median, most := deadlines[0], deadlines[n/2], deadlines[n-1]; least < 1 || math.Abs(median-10) > 1 || most > 100 {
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
	if _, err := NewTrainer(smallPlacement(t, 3, 0), builtin.Model, envs.At(envs.TimeWeight(0.5)), config, 1); err == nil {
		t.Error("a model of workflows was taken for placement")
	}
}
