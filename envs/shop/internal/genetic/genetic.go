// Package genetic has the operators of a genetic algorithm for flexible shops: a machine for each operation, and an
// order of the operations, with crossover by jobs.
package genetic

import (
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// Operators serve one goroutine.
type Operators struct {
	shop     *floor.Shop
	flexible []int32 // the operations that have a choice of machine
	paternal []bool  // scratch, by job
}

// New returns a shop's operators.
func New(shop *floor.Shop) *Operators {
	g := &Operators{shop: shop, paternal: make([]bool, len(shop.Jobs))}
	for op, o := range shop.Operations {
		if len(o.Modes) > 1 {
			g.flexible = append(g.flexible, int32(op))
		}
	}
	return g
}

// Random draws each operation's machine, and the way in which the jobs interleave, evenly.
func (g *Operators) Random(rng *rand.Rand) (s floor.Schedule) {
	for _, o := range g.shop.Operations {
		s.Machines = append(s.Machines, o.Modes[rng.IntN(len(o.Modes))].Machine)
	}
	done := make([]int32, len(g.shop.Jobs))
	for _, drawn := range rng.Perm(len(s.Machines)) {
		job := g.shop.Operations[drawn].Job
		s.Order = append(s.Order, g.shop.Jobs[job].First+done[job])
		done[job]++
	}
	return s
}

// Child returns a new schedule: the mother's, crossed with the father's or mutated, or both.
func (g *Operators) Child(mother, father floor.Schedule, rng *rand.Rand) floor.Schedule {
	const crossoverRate, repeatRate, rerouteShare = 0.5, 0.5, 0.5
	child := floor.Schedule{Order: slices.Clone(mother.Order), Machines: slices.Clone(mother.Machines)}
	crossed := rng.Float64() < crossoverRate
	if crossed {
		g.cross(child, father, rng)
	}
	for again := !crossed || rng.Float64() < repeatRate; again; again = rng.Float64() < repeatRate {
		if len(g.flexible) > 0 && rng.Float64() < rerouteShare {
			g.reroute(child.Machines, rng)
		} else {
			g.shift(child, rng)
		}
	}
	return child
}

// cross gives about half the jobs the father's machines, and refills their places in the father's order.
func (g *Operators) cross(child, father floor.Schedule, rng *rand.Rand) {
	for j, job := range g.shop.Jobs {
		g.paternal[j] = rng.IntN(2) == 0
		if g.paternal[j] {
			copy(child.Machines[job.First:job.End], father.Machines[job.First:])
		}
	}
	isPaternal := func(op int32) bool { return g.paternal[g.shop.Operations[op].Job] }
	rest := father.Order
	for i, op := range child.Order {
		if isPaternal(op) {
			rest = rest[slices.IndexFunc(rest, isPaternal):]
			child.Order[i] = rest[0]
			rest = rest[1:]
		}
	}
}

// reroute gives one operation another machine.
func (g *Operators) reroute(machines []int32, rng *rand.Rand) {
	op := g.flexible[rng.IntN(len(g.flexible))]
	modes := g.shop.Operations[op].Modes
	machine := modes[rng.IntN(len(modes)-1)].Machine
	if machine == machines[op] {
		machine = modes[len(modes)-1].Machine
	}
	machines[op] = machine
}

// shift takes an operation past one or a few others of its machine, in either direction. Those of its own job that are
// in the way go with it.
func (g *Operators) shift(s floor.Schedule, rng *rand.Rand) {
	at := rng.IntN(len(s.Order))
	direction := 2*rng.IntN(2) - 1
	job, machine := g.shop.Operations[s.Order[at]].Job, s.Machines[s.Order[at]]
	carried := []int32{s.Order[at]}
	for i := at + direction; i >= 0 && i < len(s.Order); i += direction {
		other := s.Order[i]
		if g.shop.Operations[other].Job == job {
			carried = append(carried, other)
			continue
		}
		s.Order[at] = other
		at += direction
		if s.Machines[other] == machine && rng.IntN(2) == 0 {
			break
		}
	}
	for _, op := range carried {
		s.Order[at] = op
		at += direction
	}
}
