package fleet

import (
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/replay"
)

// layout is a plan by the indices of a problem's kinds and processes.
type layout struct {
	renting replay.Renting
	caps    []int   // by kind
	routes  [][]int // the kinds of each process. Layouts share them, so a route is replaced and never changed
}

func (l layout) clone() layout {
	return layout{l.renting, slices.Clone(l.caps), slices.Clone(l.routes)}
}

// rented returns the kinds that have a cap.
func (l layout) rented() (kinds []int) {
	for kind, machines := range l.caps {
		if machines > 0 {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// breadth counts the kinds, up to a few.
func (l layout) breadth() int { return min(len(l.rented()), 4) }

// isFixed reports whether the layout is a fleet of one type that is rented throughout.
func (l layout) isFixed() bool { return l.renting == replay.Throughout && len(l.rented()) == 1 }

func (l layout) equal(other layout) bool {
	return l.renting == other.renting && slices.Equal(l.caps, other.caps) && slices.EqualFunc(l.routes, other.routes, slices.Equal)
}

// routedTo returns the processes that may use a kind.
func (l layout) routedTo(kind int) (processes []int) {
	for process, route := range l.routes {
		if slices.Contains(route, kind) {
			processes = append(processes, process)
		}
	}
	return processes
}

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

// settle gives up the kinds that no process uses, and brings the other caps within the rules. It reports whether it can.
func (p *Problem) settle(l layout) bool {
	tasks := make([]int, len(l.caps))
	for i, route := range l.routes {
		for _, kind := range route {
			tasks[kind] += len(p.processes[i].tasks)
		}
	}
	for kind := range l.caps {
		if l.renting == replay.PerTask && p.Rules.MaxCores == 0 {
			l.caps[kind] = tasks[kind]
		}
		l.caps[kind] = min(max(l.caps[kind], 1), tasks[kind], p.kinds[kind].most)
	}
	return p.withinQuota(l) && (p.Rules.Executor != Local || len(l.rented()) == 1)
}

// withinQuota lowers the largest caps until all meet the quota of cores, and reports whether they can.
func (p *Problem) withinQuota(l layout) bool {
	for p.Rules.MaxCores > 0 {
		total, largest := 0, -1
		cores := func(kind int) int { return l.caps[kind] * p.kinds[kind].quota() }
		for kind, machines := range l.caps {
			total += cores(kind)
			if machines > 1 && (largest < 0 || cores(kind) > cores(largest)) {
				largest = kind
			}
		}
		if total <= p.Rules.MaxCores {
			break
		}
		if largest < 0 {
			return false
		}
		l.caps[largest] -= max(min((total-p.Rules.MaxCores)/p.kinds[largest].quota(), l.caps[largest]/8), 1)
	}
	return true
}
