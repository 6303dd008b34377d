package workflow

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
)

// Bounds say what no schedule of an instance can beat.
type Bounds struct {
	// Objectives are the bounds on each total alone.
	envs.Objectives
	cuts []cut
}

// cut says that every schedule has perTime * time + cost >= least.
type cut struct {
	perTime, least float64
	at             envs.Objectives // about where the relaxation touches it
}

// CostWithin returns a cost that no schedule is below if it meets a deadline. It is infinite if none can meet it.
func (b *Bounds) CostWithin(deadline float64) float64 {
	if deadline*boundRounding < b.Time {
		return math.Inf(1)
	}
	cost := b.Cost
	for _, c := range b.cuts {
		cost = max(cost, c.least-c.perTime*deadline)
	}
	return cost
}

// TimeWithin returns a time that no schedule is below if it meets a budget. It is infinite if none can meet it.
func (b *Bounds) TimeWithin(budget float64) float64 {
	if budget*boundRounding < b.Cost {
		return math.Inf(1)
	}
	time := b.Time
	for _, c := range b.cuts {
		time = max(time, (c.least-budget)/c.perTime)
	}
	return time
}

// boundRounding is how far a bound may be above a schedule's total, since they are summed in different orders and a
// lease may pass its last increment by a hair.
const boundRounding = 1 + 1e-6

// maxModes limits the tasks times the different devices, and so the memory, for which there are bounds.
const maxModes = 2_000_000

// Bounds takes a few passes over the graph, and a fraction of a second besides. They are zero past two million tasks
// times different devices, and unless time is the first objective. They say nothing of a third.
// If the devices were chosen from a price list, they hold for any number of any of its types.
func (in *Instance) Bounds() *Bounds {
	if in.data.Offers == nil {
		return in.bounds(1)
	}
	whole := *in.data
	whole.Devices = gen.Undominated(whole.Offers)
	if len(whole.Devices) > gen.MaxDevices || in.Tasks()*len(whole.Devices) > maxModes {
		return new(Bounds)
	}
	listed, err := in.rules.newInstance(&whole)
	if err != nil {
		return new(Bounds)
	}
	return listed.bounds(in.Tasks())
}

// bounds hold even if there are some copies of each device.
func (in *Instance) bounds(copies int) *Bounds {
	modes := 0
	for d := range in.devices {
		if !in.devices[d].duplicate {
			modes += in.Tasks()
		}
	}
	if modes > maxModes || in.meters.places[0] != 0 {
		return new(Bounds)
	}
	r := in.relax()
	for i := range r.kinds {
		r.kinds[i].count *= float64(copies)
	}
	b := &Bounds{Objectives: envs.Objectives{Time: r.leastTime(), Cost: r.leastCost()}}
	const work, fewestRounds, mostRounds = 20_000_000, 5, 400
	problems := gridCuts + chordCuts + 2
	timeOnly := in.shop || len(in.meters.places) == 1
	if timeOnly {
		b.Cost = 0
		problems = 1
	}
	if rounds := min(work/(problems*r.size), mostRounds); rounds >= fewestRounds {
		b.Time = max(b.Time, r.minimize(1, 0, b.Time, rounds).least)
		if !timeOnly {
			b.Cost = max(b.Cost, r.minimize(0, 1, b.Time, rounds).least)
			b.cuts = r.cuts(b.Time, rounds)
		}
	}
	// Then the best schedule's makespan is a sum of whole numbers.
	if in.shop && !slices.ContainsFunc(in.durations, func(seconds float64) bool { return seconds != math.Trunc(seconds) }) {
		b.Time = max(b.Time, math.Ceil(b.Time/boundRounding))
	}
	return b
}

// The cuts on a grid of prices of time, and those that then fill it in.
const gridCuts, chordCuts = 7, 8

// cuts outlines the relaxation's front, from its cheapest end on. Where that is straight, only its own slope gives a
// close cut, so the later cuts take the slope of the longest chord between two earlier ones.
func (r *relaxation) cuts(leastTime float64, rounds int) (cuts []cut) {
	const gridRatio, distinct = 4, 1.01
	for i := range gridCuts {
		perTime := math.Pow(gridRatio, float64(i-gridCuts/2)) * r.scale.Cost / r.scale.Time
		cuts = append(cuts, r.minimize(perTime, 1, leastTime, rounds))
	}
	for range chordCuts {
		index, slope, largest := 0, 0.0, 0.0
		for i, faster := range cuts[1:] {
			cheaper := cuts[i]
			time, cost := cheaper.at.Time-faster.at.Time, faster.at.Cost-cheaper.at.Cost
			if cost/time > cheaper.perTime*distinct && cost/time < faster.perTime/distinct && time*cost > largest {
				index, slope, largest = i+1, cost/time, time*cost
			}
		}
		if index == 0 {
			break
		}
		cuts = slices.Insert(cuts, index, r.minimize(slope, 1, leastTime, rounds))
	}
	return cuts
}

// leastCost is the larger of what the tasks' cores cost where they are cheapest, and of the dearest task's own lease.
func (r *relaxation) leastCost() float64 {
	var sum, alone, horizon float64 // no schedule lasts beyond the horizon, which a lease's rounding depends on
	var slowest link
	for _, k := range r.kinds {
		horizon = max(horizon, k.boot)
		for _, route := range k.inbound {
			slowest = link{max(slowest.latency, route.latency), max(slowest.perByte, 1/route.bandwidth)}
		}
	}
	for _, d := range r.data.Dependencies {
		horizon += slowest.time(d.Bytes)
	}
	for _, modes := range r.modes {
		longest := 0.0
		for _, m := range modes {
			longest = max(longest, m.seconds)
		}
		horizon += longest
	}
	for _, modes := range r.modes {
		packed, leased := math.Inf(1), math.Inf(1)
		for _, m := range modes {
			k := &r.kinds[m.kind]
			packed = min(packed, (k.perLease+k.perBusy)*m.use[byCores])
			leased = min(leased, k.perLease*k.billed(m.seconds, horizon)+k.perBusy*m.use[byCores])
		}
		sum += packed
		alone = max(alone, leased)
	}
	return max(sum+r.bootCost, alone)
}
