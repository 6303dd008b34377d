package ppo

import (
	"context"
	"math/rand/v2"
	"sync"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// setup is what an episode starts from.
type setup struct {
	instance envs.Instance
	goal     envs.Goal
}

// source returns the function that gives each of an update's environments its setup.
func (t *Trainer) source(ctx context.Context) (func(env int) (setup, error), error) {
	if t.remote != nil {
		return t.remoteSource(ctx)
	}
	groups := make([]func() (setup, error), t.config.groups())
	for group := range groups {
		groups[group] = sync.OnceValues(func() (setup, error) {
			return t.draw(group, parallel.TrainingStream.Rand(t.config.Seed, t.optimizer.Updates, group))
		})
	}
	return func(env int) (setup, error) { return groups[t.config.groupOf(env)]() }, nil
}

// draw generates a group's instance and its goal.
func (t *Trainer) draw(group int, rng *rand.Rand) (setup, error) {
	const draws = 8 // after which an instance whose front is one point will do
	for draw := 1; ; draw++ {
		instance, err := t.problem.Generate(rng)
		if err != nil {
			return setup{}, err
		}
		goal, single := t.scope.Goal()
		if single && t.config.LimitShare == 0 {
			return setup{instance, goal}, nil
		}
		d := envs.Describe(instance)
		aiming := d.Aim(instance, t.scope)
		if !aiming.Strict {
			goal = t.weightsOf(group, len(d.Objectives), rng)
			if t.config.LimitShare > 0 && rng.Float64() < t.config.LimitShare {
				goal = aiming.Draw(goal, rng)
			}
			return setup{instance, goal}, nil
		}
		if aiming.Most.Cost > aiming.Least.Cost || draw == draws {
			return setup{aiming.Instance, aiming.Draw(goal, rng)}, nil
		}
	}
}

// weightsOf returns the weights of a group. Unless the policy is for one goal, the groups divide the range of the first
// weight between them.
func (t *Trainer) weightsOf(group, objectives int, rng *rand.Rand) envs.Goal {
	if goal, single := t.scope.Goal(); single {
		return goal
	}
	point := make([]float64, objectives-1)
	for i := range point {
		point[i] = rng.Float64()
	}
	if objectives > 1 {
		point[0] = (float64(group) + point[0]) / float64(t.config.groups())
	}
	return envs.SpreadWeights(point...)
}
