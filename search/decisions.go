package search

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// Decisions varies the solutions of any environment as sequences of steps: which candidate comes when, and which option
// it takes. Each variation is judged by playing it, so it keeps all the environment's rules. It is safe for concurrent use.
type Decisions struct {
	// expecting returns the instance to play, given a forecast of the steps.
	expecting func(forecast func() []envs.Step) envs.Instance
	goal      envs.Goal
	// chains numbers the nodes, so that one shares its number with the node whose step brought it on offer. Those are
	// the operations of a job, or the tasks of an application.
	chains []int32
	// offered holds the IDs of the options that each node has been seen with, in order.
	offered [][]int32
	// ordered says that some step has several candidates, and optional that some candidate has several options.
	ordered, optional bool
	// exclusive says that an option, once taken, is not offered again, as with the stops of a route.
	exclusive bool
	// Sampled holds the random solutions from which all that was learnt.
	Sampled []envs.Solution
}

// Survey learns how an instance's decisions hang together from some random episodes, of which there is at least one.
func Survey(ctx context.Context, instance envs.Instance, episodes int, rng *rand.Rand) (*Decisions, error) {
	description := envs.Describe(instance)
	if description.Renumbers {
		return nil, envs.ErrNotApplicable
	}
	d := &Decisions{expecting: description.Featureless, goal: envs.Even(len(description.Objectives)), exclusive: true}
	if d.expecting == nil {
		d.expecting = func(func() []envs.Step) envs.Instance { return instance }
	}
	for range episodes {
		chooser := &surveyor{Decisions: d, Chooser: envs.Chance(), last: -1, taken: map[int32]bool{}}
		solution, err := envs.Play(ctx, chooser, envs.Game{Instance: d.expecting(nil), Goal: d.goal, Rand: rng})
		if err != nil {
			return nil, err
		}
		d.Sampled = append(d.Sampled, solution)
	}
	d.exclusive = d.exclusive && d.optional
	return d, nil
}

func (d *Decisions) play(ctx context.Context, s *chromosome, rng *rand.Rand) (envs.Solution, error) {
	return envs.Play(ctx, s, envs.Game{Instance: d.expecting(s.forecast), Goal: d.goal, Rand: rng})
}

// surveyor takes notes of one random episode.
type surveyor struct {
	*Decisions
	envs.Chooser
	last  int32          // the node of the latest step
	taken map[int32]bool // the IDs of the options so far
}

func (s *surveyor) Candidate(ctx context.Context, candidates envs.Candidates) (int, error) {
	s.ordered = s.ordered || len(candidates.Nodes) > 1
	for _, node := range candidates.Nodes {
		for len(s.chains) <= int(node) {
			s.chains = append(s.chains, -1)
			s.offered = append(s.offered, nil)
		}
		switch {
		case s.chains[node] >= 0:
		case s.last < 0:
			s.chains[node] = node
		default:
			s.chains[node] = s.chains[s.last]
		}
	}
	candidate, err := s.Chooser.Candidate(ctx, candidates)
	s.last = candidates.Nodes[candidate]
	return candidate, err
}

func (s *surveyor) Option(ctx context.Context, candidate int, options envs.Options) (int, error) {
	const repeatable = 1 // such as the depot that a route may return to
	s.optional = s.optional || len(options.IDs) > 1
	again := 0
	for _, id := range options.IDs {
		at, known := slices.BinarySearch(s.offered[s.last], id)
		if !known {
			s.offered[s.last] = slices.Insert(s.offered[s.last], at, id)
		}
		if s.taken[id] {
			again++
		}
	}
	s.exclusive = s.exclusive && again <= repeatable
	option, err := s.Chooser.Option(ctx, candidate, options)
	s.taken[options.IDs[option]] = true
	return option, err
}

// chainOf gives a node that the survey never met a chain of its own.
func (d *Decisions) chainOf(node int32) int32 {
	if int(node) >= len(d.chains) || d.chains[node] < 0 {
		return node
	}
	return d.chains[node]
}

// mayTake reports whether an option has been offered to a node.
func (d *Decisions) mayTake(node, option int32) bool {
	if int(node) >= len(d.offered) {
		return false
	}
	_, found := slices.BinarySearch(d.offered[node], option)
	return found
}

// Neighbour plays a solution with one small change, or now and then with a few.
func (d *Decisions) Neighbour(ctx context.Context, solution envs.Solution, rng *rand.Rand) (envs.Solution, error) {
	s := newChromosome(solution.Path())
	d.mutate(s, rng)
	return d.play(ctx, s, rng)
}

// Cross plays a solution in which some decisions are the mother's and the others the father's, and may be changed a little.
func (d *Decisions) Cross(ctx context.Context, mother, father envs.Solution, rng *rand.Rand) (envs.Solution, error) {
	s := newChromosome(mother.Path())
	differs := d.cross(s, newChromosome(father.Path()), rng)
	if !differs || rng.IntN(2) == 0 {
		d.mutate(s, rng)
	}
	return d.play(ctx, s, rng)
}
