package ppo

import (
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/models"
)

func smallShops(t testing.TB) envs.Problem {
	t.Helper()
	s := workflow.DefaultSettings()
	s.Generator.Graphs, s.Features = []string{"jobshop", "flexible-jobshop"}, workflow.Shop
	s.Generator.Tasks, s.Generator.Devices = []int{50}, []int{7}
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

func TestImitationMakesTheExamplesLikelier(t *testing.T) {
	surprise := func(imitation float64) float64 {
		trainer := imitator(t, smallShops(t), 100, 2)
		judge := imitator(t, trainer.problem, 100, 2)
		judge.config.Seed++
		examples := collected(t, judge)[judge.config.Envs:]
		trainer.config.Imitation = imitation
		train(t, trainer, 15)
		copy(judge.model.Params, trainer.model.Params)
		_, sum := gradientOf(t, judge, examples)
		return sum.imitation
	}
	if with, without := surprise(10), surprise(0); with > 0.9*without {
		t.Errorf("the loss on other examples is %g after imitation, and %g without", with, without)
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
	train(t, second, 2)
	if !slices.Equal(second.model.Params, whole.model.Params) {
		t.Error("the parameters differ")
	}
	if batch := collected(t, whole); len(batch) != whole.config.Envs {
		t.Errorf("there are %d segments for %d episodes, after imitation has ended", len(batch), whole.config.Envs)
	}
}
