package ppo

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// setup is what an episode starts from.
type setup struct {
	instance envs.Instance
	weight   envs.Weight
}

// source returns the function that gives each of an update's environments its setup.
func (t *Trainer) source(ctx context.Context) (func(env int) (setup, error), error) {
	if t.remote != nil {
		return t.remoteSource(ctx)
	}
	groups := make([]func() (setup, error), t.config.groups())
	for group := range groups {
		groups[group] = sync.OnceValues(func() (setup, error) {
			rng := parallel.TrainingStream.Rand(t.config.Seed, t.optimizer.Updates, group)
			instance, err := t.problem.Generate(rng)
			if err != nil {
				return setup{}, err
			}
			weight := t.weightOf(group, rng)
			return setup{t.withDeadline(instance, rng), weight}, nil
		})
	}
	return func(env int) (setup, error) { return groups[t.config.groupOf(env)]() }, nil
}

// weightOf returns the weight of a group. For [envs.AnyWeight] the groups divide a quarter circle between them,
// which draws more weights near the ends, where fronts bend most.
func (t *Trainer) weightOf(group int, rng *rand.Rand) envs.Weight {
	if t.weight != envs.AnyWeight {
		return t.weight
	}
	sine := math.Sin(math.Pi / 2 * (float64(group) + rng.Float64()) / float64(t.config.groups()))
	return envs.Weight(sine * sine)
}

// withDeadline gives some instances a deadline, whose logarithm is uniform over their range.
func (t *Trainer) withDeadline(instance envs.Instance, rng *rand.Rand) envs.Instance {
	if t.config.DeadlineShare == 0 || rng.Float64() >= t.config.DeadlineShare {
		return instance
	}
	d := envs.Describe(instance).Deadlines
	if d == nil {
		return instance
	}
	return d.By(d.Least * math.Pow(d.Most/d.Least, rng.Float64()))
}
