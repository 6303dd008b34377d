package ppo

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/models"
)

func smallShops(t testing.TB) envs.Problem {
	t.Helper()
	s := workflow.DefaultSettings()
	s.Generator.Graphs, s.Generator.Tasks, s.Generator.Devices = []string{"jobshop", "flexible-jobshop"}, []int{30}, []int{5}
	s.Features = workflow.Shop
	problem, err := s.Problem()
	if err != nil {
		t.Fatal(err)
	}
	return problem
}

func imitator(t *testing.T, problem envs.Problem, moves, threads int) *Trainer {
	t.Helper()
	config, network := DefaultConfig(), models.DefaultConfig()
	config.Envs, config.Group, config.Epochs, config.Imitation, config.ImitationMoves = 8, 2, 1, 10, moves
	network.Encoder, network.Hidden, network.Layers = models.Attention, 16, 1
	return newTrainer(t, problem, network, config, threads)
}

func TestAnExampleIsTheBestOfItsGroupOrBetter(t *testing.T) {
	reward := func(episode *trajectory) (sum float32) {
		for _, s := range episode.steps {
			sum += s.reward
		}
		return sum
	}
	for name, problem := range map[string]envs.Problem{"shops": smallShops(t), "placement": smallPlacement(t, 3, 5)} {
		for _, moves := range []int{0, 100} {
			trainer, better := imitator(t, problem, moves, 2), 0
			collected(t, trainer)
			for group := range trainer.examples {
				best := max(reward(&trainer.episodes[2*group]), reward(&trainer.episodes[2*group+1]))
				if gain := reward(&trainer.examples[group]) - best; gain < -1e-3 {
					t.Errorf("%s, %d moves: an example earns %g less than its group's best", name, moves, -gain)
				} else if gain > 1e-3 {
					better++
				}
			}
			if (better > 0) != (moves > 0) {
				t.Errorf("%s, %d moves: %d examples are better than their group", name, moves, better)
			}
		}
	}
}

func TestImitationLearnsShopsFasterThanRewardsAlone(t *testing.T) {
	makespan := func(imitation float64) (sum float64) {
		trainer, rng := imitator(t, smallShops(t), 100, 2), rand.New(rand.NewPCG(9, 9))
		trainer.config.Imitation = imitation
		train(t, trainer, 12)
		player := NewPlayer(trainer.model, 0)
		for range 60 {
			instance, _ := trainer.problem.Generate(rng)
			solution, err := envs.Play(t.Context(), player, envs.Game{Instance: instance, Weight: 1})
			if err != nil {
				t.Fatal(err)
			}
			sum += solution.Time / instance.Scale().Time
		}
		return sum
	}
	if with, without := makespan(10), makespan(0); with > 0.99*without {
		t.Errorf("the scaled makespans add up to %g with imitation, and %g without", with, without)
	}
}

func TestImitationFadesAndDependsOnNeitherThreadsNorResuming(t *testing.T) {
	fading := func(threads int) *Trainer {
		trainer := imitator(t, smallShops(t), 20, threads)
		trainer.config.ImitationUpdates = 3
		return trainer
	}
	whole, first, second := fading(1), fading(3), fading(2)
	train(t, whole, 4)
	train(t, first, 2)
	copy(second.model.Params, first.model.Params)
	if err := second.Resume(first.Optimizer()); err != nil {
		t.Fatal(err)
	}
	if train(t, second, 2); !slices.Equal(second.model.Params, whole.model.Params) {
		t.Error("the parameters differ")
	}
	if batch := collected(t, whole); len(batch) != whole.config.Envs {
		t.Errorf("there are %d segments for %d episodes, after imitation has ended", len(batch), whole.config.Envs)
	}
}
