package baseline

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/search"
)

// genePool is a genetic search's first generation, and its way to breed.
type genePool struct {
	rng   *rand.Rand
	began time.Time
	seeds []envs.Solution
	child func(mother, father envs.Solution) (envs.Solution, error)
}

// newGenePool starts from a few random solutions and from the rules' at some goals, or else from random ones alone.
func (c Config) newGenePool(ctx context.Context, instance envs.Instance, goals []envs.Goal, rng *rand.Rand) (*genePool, error) {
	const few = 4
	if c.RandomStart {
		return randomGenePool(ctx, instance, max(c.Population, few), rng)
	}
	count := few
	if d := envs.Describe(instance); d.Genome == nil && d.Breeder == nil {
		count = max(c.Population, few) // there may be no rule to give the first generation its variety
	}
	s, err := randomGenePool(ctx, instance, count, rng)
	if err != nil {
		return nil, err
	}
	return s, s.addRules(ctx, instance, goals)
}

func randomGenePool(ctx context.Context, instance envs.Instance, count int, rng *rand.Rand) (*genePool, error) {
	s := &genePool{rng: rng, began: time.Now()}
	description := envs.Describe(instance)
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
func (s *genePool) overDecisions(ctx context.Context, instance envs.Instance, count int) error {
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
func (s *genePool) addRules(ctx context.Context, instance envs.Instance, goals []envs.Goal) error {
	ruled, err := solutionsOf(ctx, Rules(instance), instance, goals)
	if err != nil {
		return err
	}
	s.seeds = append(s.seeds, ruled...)
	genome := envs.Describe(instance).Genome
	if genome == nil || genome.Seeds == nil {
		return nil
	}
	seeds, err := genome.Seeds(ctx, goals)
	s.seeds = append(s.seeds, seeds...)
	return err
}
