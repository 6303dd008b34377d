package baseline_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
)

// The instances here are as a user would first write them: with no rules, moves, graph or description.

// bare is the part of an episode that no method but a policy reads.
type bare struct{}

func (bare) Graph() envs.Graph { return envs.Graph{} }

func (bare) Scale() envs.Objectives { return envs.Objectives{Time: 1, Cost: 1} }

// bareShop is judged by tardiness and energy. Its candidates are the jobs, or else their next operations.
type bareShop struct {
	bare
	*gen.Shop
	byJob  bool
	first  []int32     // each job's first operation
	setups [][]float64 // from one job to another
}

func newBareShop(data *gen.Shop, byJob bool) *bareShop {
	s := &bareShop{Shop: data, byJob: byJob}
	between := map[[2]string]float64{}
	for _, setup := range data.Setups {
		between[[2]string{setup.From, setup.To}] = setup.Duration
	}
	operations := int32(0)
	for _, from := range data.Jobs {
		var row []float64
		for _, to := range data.Jobs {
			row = append(row, between[[2]string{from.FamilyName(), to.FamilyName()}])
		}
		s.setups = append(s.setups, row)
		s.first = append(s.first, operations)
		operations += int32(len(from.Operations))
	}
	return s
}

func (s *bareShop) Start(context.Context, envs.Goal) (envs.Episode, error) {
	machines := len(s.Machines)
	e := &shopEpisode{
		bareShop: s, done: make([]int, len(s.Jobs)), last: slices.Repeat([]int{-1}, machines),
		free: make([]float64, machines), busy: make([]float64, machines), nodes: slices.Clone(s.first),
	}
	for j, job := range s.Jobs {
		e.open = append(e.open, j)
		e.ready = append(e.ready, job.Release)
		if s.byJob {
			e.nodes[j] = int32(j)
		}
	}
	return e, nil
}

type shopEpisode struct {
	*bareShop
	open, done, last  []int
	nodes, ids        []int32
	ready, free, busy []float64
}

func (e *shopEpisode) Candidates() envs.Candidates { return envs.Candidates{Nodes: e.nodes} }

func (e *shopEpisode) modes(candidate int) []gen.Mode {
	job := e.open[candidate]
	return e.Jobs[job].Operations[e.done[job]].Modes
}

func (e *shopEpisode) Options(candidate int) envs.Options {
	e.ids = e.ids[:0]
	for _, mode := range e.modes(candidate) {
		e.ids = append(e.ids, int32(mode.Machine))
	}
	return envs.Options{IDs: e.ids}
}

func (e *shopEpisode) Step(_ context.Context, candidate, option int) (envs.Outcome, error) {
	job, mode := e.open[candidate], e.modes(candidate)[option]
	machine, setup := mode.Machine, 0.0
	if e.last[machine] >= 0 {
		setup = e.setups[e.last[machine]][job]
	}
	e.ready[job] = max(e.ready[job], e.free[machine]+setup) + mode.Duration
	e.free[machine], e.last[machine] = e.ready[job], job
	e.busy[machine] += setup + mode.Duration
	e.done[job]++
	if !e.byJob {
		e.nodes[candidate]++
	}
	if e.done[job] == len(e.Jobs[job].Operations) {
		e.open = slices.Delete(e.open, candidate, candidate+1)
		e.nodes = slices.Delete(e.nodes, candidate, candidate+1)
	}
	return envs.Outcome{Done: len(e.open) == 0}, nil
}

func (e *shopEpisode) Objectives() envs.Objectives {
	var tardiness, energy float64
	for j, job := range e.Jobs {
		tardiness += job.Weight * max(e.ready[j]-job.DueTime(), 0)
	}
	makespan := slices.Max(e.free)
	for m, machine := range e.Machines {
		energy += machine.Power*e.busy[m] + machine.IdlePower*(makespan-e.busy[m])
	}
	return envs.ObjectivesOf(tardiness, energy)
}

// tour visits each of some places once, and is judged by its lengths on two maps. The places are the candidates, or else
// the options of a single candidate.
type tour struct {
	bare
	places    [][4]float64
	byOptions bool
}

func newTour(places int, byOptions bool, rng *rand.Rand) *tour {
	t := &tour{byOptions: byOptions}
	for range places {
		t.places = append(t.places, [4]float64{rng.Float64(), rng.Float64(), rng.Float64(), rng.Float64()})
	}
	return t
}

func (t *tour) Start(context.Context, envs.Goal) (envs.Episode, error) {
	e := &tourEpisode{tour: t}
	for place := range t.places {
		e.left = append(e.left, int32(place))
	}
	return e, nil
}

type tourEpisode struct {
	*tour
	left   []int32
	at     [4]float64
	totals envs.Objectives
}

var only = []int32{0}

func (e *tourEpisode) Objectives() envs.Objectives { return e.totals }

func (e *tourEpisode) Candidates() envs.Candidates {
	if e.byOptions {
		return envs.Candidates{Nodes: only}
	}
	return envs.Candidates{Nodes: e.left}
}

func (e *tourEpisode) Options(int) envs.Options {
	if e.byOptions {
		return envs.Options{IDs: e.left}
	}
	return envs.Options{IDs: only}
}

// leg returns the lengths of the way to the place that a choice stands for.
func (e *tourEpisode) leg(candidate, option int) envs.Objectives {
	to := e.places[e.left[candidate+option]]
	return envs.ObjectivesOf(math.Hypot(to[0]-e.at[0], to[1]-e.at[1]), math.Hypot(to[2]-e.at[2], to[3]-e.at[3]))
}

func (e *tourEpisode) Step(_ context.Context, candidate, option int) (envs.Outcome, error) {
	index := candidate + option
	e.totals = e.totals.Plus(e.leg(candidate, option))
	e.at = e.places[e.left[index]]
	e.left = slices.Delete(e.left, index, index+1)
	return envs.Outcome{Done: len(e.left) == 0}, nil
}
