package episode

import (
	"math"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// favourMargin is how far an offer's regret may pass its operation's least and still be favoured, in the unit of [urgency].
const favourMargin = 0.5

// forecast estimates how the episode will end, from a relaxation in which the remaining work is divisible. The fall in
// its objective is the reward, and the features measure choices against it.
type forecast struct {
	earliest  float64 // the earliest start of any favoured offer
	pathEnd   float64 // the latest end of a job that waited no more
	loadEnd   float64 // when the busiest machine would be done
	workEnd   float64 // when the fewest machines that suffice would have done the remaining work
	sufficing float64 // their number
	makespan  float64
	objective float64
	machines  []machineForecast
}

type machineForecast struct {
	used   bool
	hidden bool    // under the view Classic: it is unused, and so is an earlier twin
	free   float64 // from when
	load   float64 // the time that it has still to work
	price  float64 // of a unit of its time
	// Of the ready operations whose best offer is here:
	demand int
	queue  float64 // their durations
	// entries are the favoured offers here of operations that do not wait.
	entries []entry
}

func (e *Episode) openForecast() {
	f, b := &e.forecast, e.shop.balance
	f.machines = make([]machineForecast, len(e.shop.Machines))
	for m, twin := range b.twins {
		f.machines[m].load = b.loads[m]
		if twin >= 0 && e.view == Classic {
			f.machines[twin].hidden = true
		}
	}
}

func (e *Episode) notePlaced(operation, machine int32) {
	f, b := &e.forecast, e.shop.balance
	f.machines[machine].used = true
	if twin := b.twins[machine]; twin >= 0 {
		f.machines[twin].hidden = false
	}
	for i, mode := range e.shop.Operations[operation].Modes {
		f.machines[mode.Machine].load -= float64(b.shares[operation][i])
	}
}

// survey finds what each ready operation could get if no other mattered, and from when each machine is free.
func (e *Episode) survey() {
	f := &e.forecast
	f.earliest = math.Inf(1)
	f.pathEnd = e.table.Makespan
	for _, ready := range e.window.ready {
		start, finish := math.Inf(1), math.Inf(1)
		for i := range ready.offers {
			o := &ready.offers[i]
			o.ranked = false
			if o.favoured && o.Start < start {
				start = o.Start
			}
			if o.Finish < finish {
				finish = o.Finish
			}
		}
		ready.start = start
		ready.finish = finish
		ready.tail = e.tails[ready.index]
		f.earliest = min(f.earliest, start)
		f.pathEnd = max(f.pathEnd, finish+ready.tail)
	}
	for m := range f.machines {
		f.machines[m].free = max(f.earliest, e.table.Free[m])
	}
}

// foresee follows the plan's levelling. It finds the objective, and then what each offer would add to that.
func (e *Episode) foresee() {
	f := &e.forecast
	f.loadEnd = 0
	for m := range f.machines {
		machine := &f.machines[m]
		if e.routing {
			machine.load = e.plan.loads[m]
		}
		f.loadEnd = max(f.loadEnd, machine.free+machine.load)
	}
	e.shareWork(max(f.pathEnd, f.loadEnd))
	f.objective = e.prices.Makespan*f.makespan + e.urgency.finishes + e.plan.charges + e.charged() +
		e.prices.Of[floor.MaxWorkload]*e.plan.largestWorkload(e)
	e.priceMachines()
	for _, ready := range e.window.ready {
		e.setRegrets(ready)
		machine := &f.machines[ready.best.machine]
		machine.demand++
		machine.queue += ready.best.length
		e.favour(ready)
	}
}

// charged is the price of the modes and the set-ups so far.
func (e *Episode) charged() float64 {
	t := e.table
	sum := e.prices.Of[floor.Cost] * t.Cost
	for m, load := range t.Load {
		sum += e.prices.Of[floor.Workload]*load + e.prices.Busy[m]*(load+t.SettingUp[m])
	}
	return sum
}

// shareWork adds machines for as long as the remaining work, shared among them, would end later than a bound.
func (e *Episode) shareWork(bound float64) {
	f := &e.forecast
	f.makespan = math.Inf(1)
	busy := 0.0
	for m := range f.machines {
		busy += f.machines[m].free
		count := float64(m + 1)
		workEnd := (e.remaining + busy) / count
		if end := max(workEnd, bound); end <= f.makespan*(1+1e-9) {
			f.workEnd = workEnd
			f.makespan = end
			f.sufficing = count
		}
		if workEnd <= bound {
			break
		}
	}
}

// priceMachines takes the plan's prices where the goal has any. For the makespan alone, a machine's time delays the end
// only as far as the loads, and not the paths, are what holds that back.
func (e *Episode) priceMachines() {
	f := &e.forecast
	share := max(e.relativeSpan(f.workEnd, f.makespan), e.relativeSpan(f.loadEnd, f.makespan))
	for m := range f.machines {
		machine := &f.machines[m]
		machine.demand = 0
		machine.queue = 0
		machine.entries = machine.entries[:0]
		if e.routing {
			machine.price = e.plan.worth * e.plan.prices[m]
			continue
		}
		pressure := e.relativeSpan(machine.free+machine.load, f.loadEnd)
		machine.price = e.urgency.pull * share * share / f.sufficing * (e.shop.balance.shadowPrices[m] * pressure * pressure)
	}
}

// relativeSpan divides the time until a by that until b. A mean duration is added to each, so that neither is zero.
func (e *Episode) relativeSpan(a, b float64) float64 {
	return (a - e.forecast.earliest + e.shop.meanDuration) / (b - e.forecast.earliest + e.shop.meanDuration)
}

// setRegrets adds up each offer's charge, the price of the machine's time that it takes, and its delay of the job.
func (e *Episode) setRegrets(ready *readyOperation) {
	f, duration := &e.forecast, e.shop.meanDuration
	rate := e.urgency.jobs[ready.operation.Job].rate
	perDelay := e.urgency.pull * e.urgency.forMakespan
	ready.best = nil
	for i := range ready.offers {
		o := &ready.offers[i]
		machine := &f.machines[o.machine]
		if machine.hidden {
			continue
		}
		late := o.Finish + ready.tail - f.makespan
		delay := (late + math.Sqrt(late*late+duration*duration)) / 2
		o.regret = o.charge + machine.price*e.taken(o) + perDelay*delay + ownDelay*rate*(o.Finish-ready.finish)
		if ready.best == nil || o.regret < ready.best.regret {
			ready.best = o
		}
	}
}

// taken returns how much of its machine's time an offer uses up. Idle time before it counts too, but under prices only
// in part, since others will have filled some of it by the time that the operation is placed.
func (e *Episode) taken(o *offer) float64 {
	const idleShare = 0.25
	machine := &e.forecast.machines[o.machine]
	switch {
	case e.routing:
		return o.length + o.Setup + idleShare*min(max(o.Start-o.Setup-machine.free, 0), 2*e.shop.meanDuration)
	case machine.used:
		return max(o.Finish-machine.free, 0)
	}
	return o.length
}

// favour marks a ready operation's favoured offers, and enters them on their machines.
func (e *Episode) favour(ready *readyOperation) {
	job := ready.operation.Job
	margin := favourMargin * (e.urgency.unit + e.urgency.jobs[job].rate*e.shop.meanDuration)
	ready.favoured = 0
	for i := range ready.offers {
		o := &ready.offers[i]
		o.favoured = !e.routing || o.regret <= ready.best.regret+margin
		if !o.favoured {
			continue
		}
		ready.favoured++
		if !e.jobs[job].waiting {
			machine := &e.forecast.machines[o.machine]
			machine.entries = append(machine.entries, entry{ready, o})
		}
	}
}

// horizon is the time from the earliest start of an offer to the expected end. It is positive.
func (e *Episode) horizon() float64 {
	return e.forecast.makespan - e.forecast.earliest + e.shop.meanDuration/8
}

// slack returns how long before the expected end a machine would be done with its load.
func (e *Episode) slack(machine int32) float64 {
	m := &e.forecast.machines[machine]
	return e.forecast.makespan - m.free - m.load
}

// idle returns the time that an offer leaves its machine unused.
func (e *Episode) idle(o *offer) float64 {
	if e.forecast.machines[o.machine].used {
		return max(o.Start-e.table.Free[o.machine], 0)
	}
	return o.Start - e.forecast.earliest
}
