package fleet

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/replay"
)

// starts returns the ways to route the processes that are each tried with many caps: every fleet of one type, and some
// that share the processes among kinds.
func (p *Problem) starts() (starts []layout) {
	add := func(renting replay.Renting, routes [][]int) {
		l := layout{renting, make([]int, len(p.kinds)), routes}
		if routes != nil && !slices.ContainsFunc(starts, l.equal) {
			starts = append(starts, l)
		}
	}
	for kind := range p.kinds {
		if !slices.ContainsFunc(p.processes, func(process process) bool { return !process.fits(kind) }) {
			routes := slices.Repeat([][]int{{kind}}, len(p.processes))
			add(replay.Throughout, routes)
			add(p.Rules.Way(), routes)
		}
	}
	if p.Rules.Executor == Local {
		return starts
	}
	all := make([]int, len(p.kinds))
	for kind := range all {
		all[kind] = kind
	}
	bySpeed := func(process, kind int) float64 {
		return p.kinds[kind].seconds(p.Workflow, p.processes[process].tasks[0])
	}
	byCost := func(process, kind int) float64 { return p.packedCost(kind, process) }
	for _, measure := range []func(process, kind int) float64{byCost, bySpeed} {
		add(p.Rules.Way(), p.routesAmong(all, measure, 1))
		if p.usesLists() {
			add(p.Rules.Way(), p.routesAmong(all, measure, len(all)))
		}
	}
	// Prices are nearly in proportion to size, so the cheapest kinds for the work are the smallest. Larger ones may
	// pack a mix of tasks better.
	for _, leastCores := range []float64{0, 8, 16, 32, 64} {
		for _, kinds := range p.cheapestSets(leastCores) {
			add(p.Rules.Way(), p.routesAmong(kinds, byCost, 1))
		}
	}
	return starts
}

// routesAmong sends each process to at most some of the kinds that hold it, those that measure least first. It returns
// nil if none holds one.
func (p *Problem) routesAmong(kinds []int, measure func(process, kind int) float64, most int) (routes [][]int) {
	for i, process := range p.processes {
		route := slices.DeleteFunc(slices.Clone(kinds), func(kind int) bool { return !process.fits(kind) })
		slices.SortStableFunc(route, func(a, b int) int {
			return cmp.Or(cmp.Compare(measure(i, a), measure(i, b)), cmp.Compare(p.packedCost(a, i), p.packedCost(b, i)))
		})
		route = slices.Clone(route[:min(len(route), most)])
		if process.cover != nil {
			route = process.cover
		}
		if len(route) == 0 {
			return nil
		}
		routes = append(routes, route)
	}
	return routes
}

// cheapestSets adds one kind after another, each time the one that most lowers the cost of the processes on full
// machines. Beside a first kind that holds the most, it takes only those with some cores.
func (p *Problem) cheapestSets(leastCores float64) (sets [][]int) {
	const mostKinds, unplaced, leastGain = 5, 1e30, 0.995
	costs := slices.Repeat([]float64{unplaced}, len(p.processes))
	before := math.Inf(1)
	var set []int
	for len(set) < mostKinds {
		best := -1
		least := before * leastGain
		for kind := range p.kinds {
			total := 0.0
			for i, cost := range costs {
				total += min(cost, p.packedCost(kind, i))
			}
			if total < least && p.kinds[kind].Cores >= leastCores {
				best = kind
				least = total
			}
		}
		if best < 0 {
			break
		}
		for i := range costs {
			costs[i] = min(costs[i], p.packedCost(best, i))
		}
		before = least
		set = append(slices.Clone(set), best)
		sets = append(sets, set)
	}
	return sets
}

// ladder estimates a start on one draw, with caps from one machine of each kind to as many as are of any use.
func (p *player) ladder(start layout, one draws) (rungs []estimate) {
	const growth, mostMachines, leastGain, patience = 1.3, 400, 0.99, 3
	// An autoscaler shows how many machines of each kind the tasks can keep busy.
	peak := start.clone()
	if peak.renting == replay.Throughout {
		peak.renting = replay.Autoscale
	}
	for kind := range peak.caps {
		peak.caps[kind] = mostMachines
	}
	open, ok := p.estimate(peak, one, nil)
	if !ok {
		return nil
	}
	if start.renting == open.renting {
		rungs = append(rungs, open)
	}
	if start.renting == replay.PerTask && p.Rules.MaxCores == 0 {
		return rungs
	}
	most := slices.Max(open.caps)
	fastest := math.Inf(1)
	stalls := 0
	for machines := 1; machines <= most && stalls < patience; {
		l := open.clone()
		l.renting = start.renting
		for kind, needed := range open.caps {
			l.caps[kind] = (needed*machines + most - 1) / most
		}
		if e, ok := p.estimate(l, one, nil); ok {
			rungs = append(rungs, e)
			stalls++
			if e.Time < leastGain*fastest {
				stalls = 0
			}
			fastest = min(fastest, e.Time)
		}
		machines = max(machines+1, min(int(growth*float64(machines)), most))
	}
	return rungs
}
