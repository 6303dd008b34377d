package anneal

import (
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// slopes say what it costs to delay an operation, so that a move can be estimated without timing the schedule again.
// All prices are for one tick.
type slopes struct {
	// pressure is, by operation, the price of all the jobs and machines whose critical paths run through it.
	pressure []float64
	// latest is, by node, the last start that delays no end which has a price, or gains one.
	latest []ticks
	// The prices of a job's finish, of its tardiness at a weight of 1, of the makespan, and of a unit of power.
	flow, late, makespan, energy float64
	// steep is a typical price of passing latest.
	steep float64
}

// survey renews the peaks' levels and the slopes.
func (a *annealer) survey() {
	a.endPeak.fit(a.now.ends, a.peakCount)
	if a.goal.steepest(floor.MaxWorkload) > 0 {
		a.loadPeak.fit(a.load, a.loadCount)
	}
	a.assessPeaks(&a.now)
	slope := func(o floor.Objective) float64 { return a.goal.slope(o, a.now.smooth[o]) * a.tick }
	a.flow = slope(floor.FlowTime) / float64(len(a.jobs))
	a.late = slope(floor.Tardiness)
	a.energy = slope(floor.Energy)
	a.makespan = slope(floor.Makespan) + a.energy*a.idlePower
	clear(a.pressure)
	a.pressEnds()
	nodes := a.nodes
	finish, pressure, latest := a.finish[:len(nodes)], a.pressure[:len(nodes)], a.latest[:len(nodes)]
	order := a.order
	for i := len(order) - 1; i >= 0; i-- {
		op := order[i]
		o := &nodes[op]
		latest[op] = min(latest[o.jobNext], latest[o.next]-nodes[o.next].setup) - o.duration
		if pressure[op] == 0 { // as it is for most, which are on no critical path
			continue
		}
		cause := o.jobPrev
		if finish[o.prev]+o.setup > finish[cause] {
			cause = o.prev
		}
		pressure[cause] += pressure[op]
	}
}

// pressEnds gives the last operations of the jobs and machines their own prices. Only the kind of end that is priced
// highest sets the latest starts.
func (a *annealer) pressEnds() {
	perEnd, perJob := a.makespan*a.endPeak.share, a.late*a.meanWeight
	a.steep = steepness * max(perEnd, perJob, a.flow)
	for m, end := range a.now.ends {
		head := int(a.operations) + m
		if end > a.endPeak.level {
			a.pressure[a.nodes[head].prev] += perEnd
		}
		a.latest[head] = never
		if perEnd >= a.steep {
			a.latest[head] = max(end, a.endPeak.level)
		}
	}
	for j := range a.jobs {
		job := &a.jobs[j]
		finish, latest := a.finish[job.last], never
		price := a.flow
		if finish > job.due {
			price += a.late * job.weight
		}
		a.pressure[job.last] += price
		if a.flow >= a.steep {
			latest = finish
		} else if perJob >= a.steep {
			latest = max(finish, job.due)
		}
		a.latest[a.jobNode(j)] = latest
	}
}

// delay estimates the price of starting an operation at another time.
func (a *annealer) delay(op int32, start ticks) float64 {
	price := a.pressure[op] * float64(start-a.start(op))
	if over := start - a.latest[op]; over > 0 {
		return max(price*lossFactor, a.steep*float64(over))
	}
	return price * gainFactor
}

// inJob estimates what the rest of its job makes of an operation's finishing at another time.
func (a *annealer) inJob(op int32, finish ticks) float64 {
	following := a.nodes[op].jobNext
	if following >= a.operations {
		job, was := &a.jobs[following-a.jobNode(0)], a.finish[op]
		return a.flow*float64(finish-was) + a.late*job.weight*float64(max(finish, job.due)-max(was, job.due))
	}
	if next := &a.nodes[following]; next.prev != op {
		finish = max(finish, a.finish[next.prev]+next.setup)
	}
	return a.delay(following, finish)
}

// onMachine estimates what the rest of a machine, from a node on, makes of being set up for it at another time.
func (a *annealer) onMachine(next int32, ready ticks) float64 {
	o := &a.nodes[next]
	if next >= a.operations {
		return a.makespan * a.endPeak.rise(a.now.ends[o.machine], ready)
	}
	return a.delay(next, max(ready, a.finish[o.jobPrev]))
}

// leaving estimates the price of closing the gap that an operation leaves on its machine.
func (a *annealer) leaving(op int32) float64 {
	o := &a.nodes[op]
	setup := a.setup(o.machine, o.prev, o.next)
	saved := o.setup + a.nodes[o.next].setup - setup
	return a.onMachine(o.next, a.finish[o.prev]+setup) - a.energy*a.power(o.machine)*float64(saved)
}

// entering estimates the price of running an operation between two nodes of another machine, without that of its mode.
func (a *annealer) entering(op int32, duration ticks, prev, next int32) float64 {
	machine := a.nodes[prev].machine
	before, after := a.setup(machine, prev, op), a.setup(machine, op, next)
	finish := max(a.finish[a.nodes[op].jobPrev], a.finish[prev]+before) + duration
	added := before + after - a.nodes[next].setup
	return a.inJob(op, finish) + a.onMachine(next, finish+after) + a.energy*a.power(machine)*float64(added)
}

// reordering estimates the price of running some operations, which lie between two nodes, in a new order.
func (a *annealer) reordering(prev int32, ops []int32, next int32) (price float64) {
	machine, finish := a.nodes[prev].machine, a.finish[prev]
	var added ticks
	for _, op := range ops {
		o := &a.nodes[op]
		setup := a.setup(machine, prev, op)
		added += setup - o.setup
		ready := a.finish[o.jobPrev]
		if o.jobPrev == prev {
			ready = finish
		}
		finish = max(ready, finish+setup) + o.duration
		price += a.inJob(op, finish)
		prev = op
	}
	setup := a.setup(machine, prev, next)
	added += setup - a.nodes[next].setup
	return price + a.onMachine(next, finish+setup) + a.energy*a.power(machine)*float64(added)
}

// rerouting returns the price of some changes of mode, whenever they run: one machine's load changes by one amount,
// another's by another, and the cost by a third.
func (a *annealer) rerouting(from, to int32, fromChange, toChange ticks, cost float64) float64 {
	smooth := &a.now.smooth
	energy := a.power(from)*a.time(fromChange) + a.power(to)*a.time(toChange)
	peak := a.loadPeak.rise(a.load[from], a.load[from]+fromChange) + a.loadPeak.rise(a.load[to], a.load[to]+toChange)
	return a.goal.charge(floor.Cost, smooth[floor.Cost], cost) +
		a.goal.charge(floor.Energy, smooth[floor.Energy], energy) +
		a.goal.charge(floor.Workload, smooth[floor.Workload], a.time(fromChange+toChange)) +
		a.goal.charge(floor.MaxWorkload, smooth[floor.MaxWorkload], peak*a.tick)
}
