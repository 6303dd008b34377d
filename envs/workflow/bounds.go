package workflow

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// Bounds say what no schedule of an instance can beat.
type Bounds struct {
	// Objectives are the bounds on each total alone.
	envs.Objectives
	cuts []cut
}

// cut says that every schedule has perTime * time + cost >= least.
type cut struct{ perTime, least float64 }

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
// times different devices.
func (in *Instance) Bounds() *Bounds {
	modes := 0
	for d := range in.devices {
		if !in.devices[d].duplicate {
			modes += in.Tasks()
		}
	}
	if modes > maxModes {
		return new(Bounds)
	}
	r := in.relax()
	b := &Bounds{Objectives: envs.Objectives{Time: r.leastTime(), Cost: r.leastCost()}}
	// The prices of time are the powers of two times the ratio of the instance's units.
	const octaves, work, fewestRounds, mostRounds = 7, 20e6, 5, 400
	prices := 2*octaves + 3
	if in.shop {
		prices = 1
	}
	if rounds := min(work/(prices*r.size), mostRounds); rounds >= fewestRounds {
		b.Time = max(b.Time, r.minimize(1, 0, b.Time, rounds))
		if !in.shop {
			b.Cost = max(b.Cost, r.minimize(0, 1, b.Time, rounds))
			for octave := -octaves; octave <= octaves; octave++ {
				perTime := math.Ldexp(in.scale.Cost/in.scale.Time, octave)
				b.cuts = append(b.cuts, cut{perTime, r.minimize(perTime, 1, b.Time, rounds)})
			}
		}
	}
	// Then the best schedule's makespan is a sum of whole numbers.
	if in.shop && !slices.ContainsFunc(in.durations, func(seconds float64) bool { return seconds != math.Trunc(seconds) }) {
		b.Time = max(b.Time, math.Ceil(b.Time/boundRounding))
	}
	return b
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
		sum, alone = sum+packed, max(alone, leased)
	}
	return max(sum+r.bootCost, alone)
}
