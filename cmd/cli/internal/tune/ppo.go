package tune

import (
	"context"
	"errors"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/simulator"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo"
)

// staleUpdates is how many updates in a row may find nothing new before the search goes on with a fresh network.
const staleUpdates = 20

var errUnknown = errors.New("the batch has points that are yet to be run")

// ppo trains a policy from random parameters, and its episodes are the search.
func (s *search) ppo(ctx context.Context) (err error) {
	for attempt := 0; err == nil && !s.done(); attempt++ {
		err = s.train(ctx, attempt)
	}
	return err
}

// train plays each update's episodes twice. The first time only notes their points, and gives the update up; those
// are then run together, and the second time the same episodes get their rewards. So the budget and the rewards
// never depend on which run ends first.
func (s *search) train(ctx context.Context, attempt int) error {
	var asked []simulator.Point
	noting := true
	game := simulator.NewGame(s.space, func(_ context.Context, point simulator.Point, _ envs.Goal) (envs.Objectives, float64, error) {
		if !noting {
			return envs.Objectives{}, s.reward(point), nil
		}
		asked = append(asked, slices.Clone(point))
		if len(asked) == s.Batch {
			return envs.Objectives{}, 0, errUnknown
		}
		return envs.Objectives{}, 0, nil
	})
	network := models.DefaultConfig()
	config := ppo.DefaultConfig()
	network.Hidden, network.Layers = 16, 1
	config.Seed = s.rng.Uint64()
	config.Envs = s.Batch
	config.Group = s.Batch
	config.Minibatches = 1
	config.Epochs = 8
	config.Gamma = 1
	config.Lambda = 1
	config.NormalizeAdvantages = true
	config.ValueCoef = 0
	config.LearningRate = 0.01
	config.DecayEvery = 0
	config.EntropyCoef = 0.03
	model, err := models.New(network, game.Shape(), parallel.ParameterStream.Rand(s.Seed, attempt, 0))
	if err != nil {
		return err
	}
	trainer, err := ppo.NewTrainer(game, model, envs.At(envs.Only(0)), config, 1)
	for stale := 0; err == nil && stale < staleUpdates; stale++ {
		asked = nil
		noting = true
		if _, err := trainer.Update(ctx); !errors.Is(err, errUnknown) {
			return err
		}
		before := len(s.trials)
		if err := s.try(ctx, asked); err != nil || s.done() {
			return err
		}
		noting = false
		if len(s.trials) > before {
			stale = -1
		}
		_, err = trainer.Update(ctx)
	}
	return err
}

// reward falls from 0 as more trials are better, to -1 for a failure. It needs no scale, and no result is so bad
// that it drowns the others.
func (s *search) reward(point simulator.Point) float64 {
	i := s.index[point.Key()]
	if s.trials[i].Status != simulator.OK {
		return -1
	}
	return -float64(s.beaten[i]) / float64(len(s.trials))
}
