package baseline

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/validate"
)

// stock is a genetic search's first generation, and its way to breed.
type stock struct {
	rng   *rand.Rand
	began time.Time
	seeds []envs.Solution
	child func(mother, father envs.Solution) (envs.Solution, error)
}

// newStock starts from a few random solutions and from the rules' at some goals, or else from random ones alone.
func (c Config) newStock(ctx context.Context, instance envs.Instance, goals []envs.Goal, rng *rand.Rand) (*stock, error) {
	const few = 4
	if c.RandomStart {
		return randomStock(ctx, instance, max(c.Population, few), rng)
	}
	count := few
	if d := envs.Describe(instance); d.Genome == nil && d.Breeder == nil {
		count = max(c.Population, few) // there may be no rule to give the first generation its variety
	}
	s, err := randomStock(ctx, instance, count, rng)
	if err != nil {
		return nil, err
	}
	return s, s.addRules(ctx, instance, goals)
}

func randomStock(ctx context.Context, instance envs.Instance, count int, rng *rand.Rand) (*stock, error) {
	s, description := &stock{rng: rng, began: time.Now()}, envs.Describe(instance)
	if description.Breeder != nil {
		breeder := description.Breeder()
		for range count {
			s.seeds = append(s.seeds, breeder.Random(rng))
		}
		s.child = func(mother, father envs.Solution) (envs.Solution, error) {
			return breeder.Child(mother, father, rng), nil
		}
		return s, nil
	}
	if description.Genome == nil {
		return s, s.overDecisions(ctx, instance, count)
	}
	genomes, err := newSpace(ctx, instance, description.Genome, count, rng)
	if err != nil {
		return nil, err
	}
	s.seeds = genomes.surveyed
	s.child = genomes.child
	return s, nil
}

// overDecisions breeds the solutions of an instance that offers nothing but its episodes.
func (s *stock) overDecisions(ctx context.Context, instance envs.Instance, count int) error {
	decisions, err := search.Survey(ctx, instance, count, s.rng)
	if err != nil {
		return err
	}
	s.seeds = decisions.Sampled
	s.child = func(mother, father envs.Solution) (envs.Solution, error) {
		const crossShare = 0.9
		if s.rng.Float64() < crossShare {
			return decisions.Cross(ctx, mother, father, s.rng)
		}
		return decisions.Neighbour(ctx, mother, s.rng)
	}
	return nil
}

// addRules adds the solutions of the rules that apply, and the genome's own seeds.
func (s *stock) addRules(ctx context.Context, instance envs.Instance, goals []envs.Goal) error {
	one := validate.Evaluation{Instances: []envs.Instance{instance}, Weights: goals, Threads: 1}
	for _, method := range Rules(instance) {
		answers, err := one.Evaluate(ctx, method)
		if errors.Is(err, envs.ErrNotApplicable) {
			continue
		}
		if err != nil {
			return err
		}
		s.seeds = append(s.seeds, answers[0].Solutions()...)
	}
	genome := envs.Describe(instance).Genome
	if genome == nil || genome.Seeds == nil {
		return nil
	}
	seeds, err := genome.Seeds(ctx, goals)
	s.seeds = append(s.seeds, seeds...)
	return err
}
