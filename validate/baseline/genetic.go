package baseline

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
)

// selection orders solutions from the fittest down. It may drop some.
type selection func([]envs.Solution) []envs.Solution

// evolve runs an elitist loop: each generation, the fittest of parents and children together survive.
func (c Config) evolve(ctx context.Context, s *genePool, order selection) ([]envs.Solution, error) {
	survivors := func(all []envs.Solution) []envs.Solution {
		all = order(distinct(all))
		return all[:min(len(all), c.Population)]
	}
	population := survivors(s.seeds)
	for generation := 0; !c.spent(generation, s.began); generation++ {
		parents := population
		// The population is in order of fitness, so a tournament is the least of some indices.
		pick := func() envs.Solution { return parents[min(s.rng.IntN(len(parents)), s.rng.IntN(len(parents)))] }
		for range c.Population {
			if err := ctx.Err(); err != nil {
				return population, err
			}
			child, err := s.child(pick(), pick())
			if err != nil {
				return population, err
			}
			population = append(population, child)
		}
		population = survivors(population)
	}
	return population, nil
}

func (c Config) spent(generations int, began time.Time) bool {
	if c.Seconds > 0 {
		return time.Since(began).Seconds() >= c.Seconds
	}
	return generations >= c.Generations
}

// distinct keeps the newest solution with each result. Copies then cannot crowd the others out, and the search
// drifts across plateaus.
func distinct(all []envs.Solution) (kept []envs.Solution) {
	seen := make(map[envs.Objectives]bool, len(all))
	for _, s := range slices.Backward(all) {
		if !seen[s.Objectives] {
			seen[s.Objectives] = true
			kept = append(kept, s)
		}
	}
	return kept
}

// ga is a genetic algorithm on one weighted objective.
func (c Config) ga(ctx context.Context, instance envs.Instance, weight envs.Goal, rng *rand.Rand) ([]envs.Solution, error) {
	s, err := c.newGenePool(ctx, instance, []envs.Goal{weight}, rng)
	if err != nil {
		return nil, err
	}
	scale := instance.Scale()
	return c.evolve(ctx, s, func(all []envs.Solution) []envs.Solution {
		slices.SortFunc(all, func(a, b envs.Solution) int {
			return cmp.Or(cmp.Compare(weight.Objective(a.Over(scale)), weight.Objective(b.Over(scale))),
				pareto.Compare(a.Objectives, b.Objectives))
		})
		return all
	})
}

// nsga2 is NSGA-II (Deb et al., 2002).
func (c Config) nsga2(ctx context.Context, instance envs.Instance, rng *rand.Rand) ([]envs.Solution, error) {
	weights := goalsOf(instance)
	slices.SortStableFunc(weights, func(a, b envs.Goal) int { return pareto.Compare(a.Weights, b.Weights) })
	s, err := c.newGenePool(ctx, instance, weights, rng)
	if err != nil {
		return nil, err
	}
	return c.evolve(ctx, s, byRankAndCrowding)
}

func byRankAndCrowding(all []envs.Solution) (ordered []envs.Solution) {
	points := make([]envs.Objectives, len(all))
	for i, s := range all {
		points[i] = s.Objectives
	}
	for _, i := range pareto.RankAndCrowding(points) {
		ordered = append(ordered, all[i])
	}
	return ordered
}
