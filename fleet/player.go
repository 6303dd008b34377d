package fleet

import (
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/replay"
)

// player plays layouts of a problem. It serves one goroutine.
type player struct {
	*Problem
	simulator *replay.Simulator
	fleet     replay.Fleet
	kindOf    []int // by pool
	poolOf    []int // by kind
	used      []int // by pool, the most machines that it has needed
	outcome   *replay.Outcome
	steps     int // of all its runs so far
}

func (p *Problem) newPlayer() *player {
	return &player{
		Problem: p, simulator: p.simulator.Another(), poolOf: make([]int, len(p.kinds)),
		fleet: replay.Fleet{
			Routes: make([][]int, len(p.processes)), Idle: p.Rules.Idle, Interruptions: p.Rules.interruptions(),
		},
	}
}

// use makes a layout that of the next runs. It fails if a task has nowhere to run.
func (p *player) use(l layout) error {
	const stepsForAProcess = 30
	p.kindOf = l.rented()
	p.fleet.Renting = l.renting
	p.fleet.Pools = p.fleet.Pools[:0]
	for pool, kind := range p.kindOf {
		p.poolOf[kind] = pool
		p.fleet.Pools = append(p.fleet.Pools, p.kinds[kind].pool(l.caps[kind]))
	}
	for process, route := range l.routes {
		pools := p.fleet.Routes[process][:0]
		for _, kind := range route {
			if l.caps[kind] > 0 {
				pools = append(pools, p.poolOf[kind])
			}
		}
		p.fleet.Routes[process] = pools
	}
	p.used = append(p.used[:0], make([]int, len(p.kindOf))...)
	p.steps += stepsForAProcess * len(l.routes)
	return p.simulator.Use(p.fleet)
}

// play is a [replay.Player].
func (p *player) play(factors []float64, chance *rand.Rand) envs.Objectives {
	p.outcome = p.simulator.Play(p.Rules.Engine(), factors, chance)
	const stepsForALease = 20
	p.steps += p.outcome.Steps + stepsForALease*len(p.outcome.Leases)
	totals := envs.Objectives{Time: p.outcome.Time}
	for _, lease := range p.outcome.Leases {
		_, price, energy := p.charge(lease)
		if p.billing.Cost == workflow.Energy {
			price = energy
		}
		totals.Cost += price
		if lease.Tasks > 0 {
			p.used[lease.Pool] = max(p.used[lease.Pool], lease.Place+1)
		}
	}
	return totals
}

func (p *player) charge(lease replay.Lease) (billed, price, energy float64) {
	return p.billing.Lease(p.fleet.Pools[lease.Pool].Machine, lease.End-lease.Start, lease.Busy, p.outcome.Time)
}

// trim lowers a layout's caps to the machines that have had a task since [player.use], and reports whether any fell.
func (p *player) trim(l layout) (trimmed bool) {
	if l.renting == replay.PerTask { // a cap then saves nothing
		return false
	}
	for pool, kind := range p.kindOf {
		trimmed = trimmed || p.used[pool] < l.caps[kind]
		l.caps[kind] = p.used[pool]
	}
	unrented := func(kind int) bool { return l.caps[kind] == 0 }
	for process, route := range l.routes {
		if slices.ContainsFunc(route, unrented) {
			l.routes[process] = slices.DeleteFunc(slices.Clone(route), unrented)
		}
	}
	return trimmed
}
