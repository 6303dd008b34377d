package raw

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/search"
)

const (
	// So many instances are searched, each for about searchedSteps steps, within bounds on its episodes.
	searchedInstances, searchedSteps = 4, 24_000
	fewestSearched, mostSearched     = 40, 1000
	// leastUnit is the share of its spread below which an objective's unit would magnify noise.
	leastUnit = 0.02
)

// measureUnits takes for each objective's unit how far a rough front reaches in it, so that even weights lead to the
// middle of a front. The spread of random episodes is no guide to that: their tardiness varies far more than good ones'.
func (p *problem) measureUnits(ctx context.Context, s *scales, instances []Instance) error {
	instances = instances[:min(len(instances), searchedInstances)]
	episodes := min(max(int(searchedSteps/s.Steps), fewestSearched), mostSearched)
	provisional := newView(s)
	rng := rand.New(rand.NewPCG(3, 1))
	var reach envs.Objectives
	for _, own := range instances {
		front, err := roughFront(ctx, &instance{problem: p, raw: own, view: provisional}, episodes, rng)
		if err != nil {
			return err
		}
		reach = reach.Plus(trimmedReach(pareto.Points(front), len(s.Units)).Divided(float64(len(instances))))
	}
	for i, spread := range s.Spreads {
		s.Units[i] = rounded(max(reach.At(i), leastUnit*spread))
	}
	return nil
}

// trimmedReach leaves out a front's ends, where much of one objective is given up for little. Those of a rough front
// are mostly solutions that the search has not yet improved.
func trimmedReach(front []envs.Objectives, objectives int) envs.Objectives {
	const inset, tiny = 0.15, 1e-300
	least, most := pareto.Bounds(front)
	whole := most.Minus(least).Max(envs.ObjectivesOf(tiny, tiny, tiny, tiny))
	var ends []envs.Objectives
	for objective := range objectives {
		var weights envs.Objectives
		for i := range objectives {
			weights.Set(i, inset/float64(objectives-1))
		}
		weights.Set(objective, 1-inset)
		score := func(p envs.Objectives) float64 { return weights.Dot(p.Minus(least).Over(whole)) }
		ends = append(ends, slices.MinFunc(front, func(a, b envs.Objectives) int { return cmp.Compare(score(a), score(b)) }))
	}
	least, most = pareto.Bounds(ends)
	return most.Minus(least)
}

// roughFront searches for each end of a front, and then along it. It leaves the problem's rules out, so that adding a
// baseline does not change what a run learns.
func roughFront(ctx context.Context, in *instance, episodes int, rng *rand.Rand) ([]envs.Solution, error) {
	count := len(in.objectives)
	first, err := envs.Play(ctx, envs.Chance(), envs.Game{Instance: in, Goal: envs.Even(count), Rand: rng})
	if err != nil {
		return nil, err
	}
	front := []envs.Solution{first}
	for objective := range count + 1 {
		improving := search.Improving{Moves: episodes / 2, Threads: 1}
		if objective < count {
			improving.Moves /= count
			improving.Goal = new(envs.Only(objective))
		}
		found, err := improving.Improve(ctx, in, front, rng)
		if err != nil {
			return nil, err
		}
		front = nil
		for _, f := range found {
			front = append(front, f.Solution)
		}
	}
	return front, nil
}
