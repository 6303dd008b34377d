package fleet

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/replay"
)

// begin fills the archives. It estimates each start at a ladder of caps on one draw, and gives the other draws to the rungs
// that are near the best with as many kinds. A mix of kinds seldom begins as the best, but it may have the most to gain.
func (s *search) begin(ctx context.Context) error {
	const near = 1.04
	rungs, err := s.climb(ctx)
	if err != nil {
		return err
	}
	type class struct {
		renting replay.Renting
		breadth int
	}
	best := map[class]archive{}
	for _, e := range rungs {
		own := class{e.renting, e.breadth()}
		best[own] = best[own].with(e)
	}
	rungs = slices.DeleteFunc(rungs, func(e estimate) bool {
		beats := func(other estimate) bool { return other.Time*near < e.Time && other.Cost*near < e.Cost }
		return slices.ContainsFunc(best[class{e.renting, e.breadth()}], beats)
	})
	estimates := make([][]estimate, len(rungs))
	err = parallel.Each(ctx, len(s.players), len(rungs), func(_ context.Context, worker, i int) error {
		if e, ok := s.players[worker].estimate(rungs[i].clone(), s.draws, nil); ok {
			estimates[i] = []estimate{e}
		}
		return nil
	})
	s.keep(slices.Concat(estimates...))
	return err
}

// climb returns the rungs of the starts. A large run has no time for all the types of a price list. So it takes the most
// promising, and then only those that could be cheaper at the limits than what they gave.
func (s *search) climb(ctx context.Context) ([]estimate, error) {
	const fewest, taskRuns = 32, 200_000
	starts := s.starts()
	floors := s.costFloors()
	floor := func(start layout) float64 {
		kind := start.routes[0][0]
		if len(start.routedTo(kind)) < len(start.routes) {
			return 0
		}
		return floors[kind]
	}
	slices.SortStableFunc(starts, func(a, b layout) int { return cmp.Compare(floor(a), floor(b)) })
	mixes := len(starts) - len(slices.DeleteFunc(slices.Clone(starts), func(l layout) bool { return floor(l) == 0 }))
	first := mixes + fewest
	if !s.Brief {
		first = max(first, taskRuns/len(s.Workflow.Tasks))
	}
	first = min(first, len(starts))
	rungs, err := s.ladders(ctx, starts[:first])
	if err != nil {
		return nil, err
	}
	bar := s.costToBeat(rungs)
	more, err := s.ladders(ctx, slices.DeleteFunc(starts[first:], func(l layout) bool { return floor(l) > bar }))
	return append(rungs, more...), err
}

func (s *search) ladders(ctx context.Context, starts []layout) ([]estimate, error) {
	ladders := make([][]estimate, len(starts))
	one := draws{factors: s.draws.factors[:1], seed: s.draws.seed}
	err := parallel.Each(ctx, len(s.players), len(starts), func(_ context.Context, worker, i int) error {
		ladders[i] = s.players[worker].ladder(starts[i], one)
		return nil
	})
	return slices.Concat(ladders...), err
}

// costFloors returns what the run would cost on each type of a price list, if its cores or its memory were never unused.
// They are zero for other platforms, and for other costs than those of leases.
func (p *Problem) costFloors() []float64 {
	floors := make([]float64, len(p.kinds))
	if p.Workflow.Offers == nil || p.billing.Billing != workflow.Lease || p.billing.Cost == workflow.Energy {
		return floors
	}
	var coreHours, memoryHours float64
	for _, task := range p.Workflow.Tasks {
		hours := (task.Work + p.Rules.Overhead) / hour
		coreHours += hours * task.CoresHeld()
		memoryHours += hours * task.Memory
	}
	for i, k := range p.kinds {
		floors[i] = k.Price * max(coreHours/k.Cores, memoryHours/k.Memory)
	}
	return floors
}

// costToBeat returns a cost past which no type can give the best plan or the best fleet of one type.
func (s *search) costToBeat(rungs []estimate) float64 {
	const luck = 1.05 // of the one draw
	fixed := archive{}.with(slices.DeleteFunc(slices.Clone(rungs), func(e estimate) bool { return !e.isFixed() })...)
	if len(fixed) == 0 {
		return math.Inf(1)
	}
	deadline := cmp.Or(s.Rules.Deadline, math.Inf(1))
	cost := fixed[0].Cost
	for _, e := range fixed {
		if e.Time*(1+s.Rules.Noise) <= deadline {
			cost = e.Cost
		}
	}
	return luck * max(cost, s.Rules.Budget)
}
