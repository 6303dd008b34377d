package dispatch

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// offer is a job's next operation, on the machine that suits it best as things stand.
type offer struct {
	job, operation int32
	mode           *floor.Mode
	slot           floor.Slot
	// begin is its start, and more for its set-up.
	begin, urgency float64
	// machines has a bit for each machine, modulo 64, whose next operation may change the offer.
	machines uint64
}

// urgency ranks an offer: the less, the sooner.
type urgency func(d *dispatcher, o *offer) float64

// dispatcher plays one rule. Of the offers that can begin first, or nearly so, it places the most urgent.
type dispatcher struct {
	shop    *floor.Shop
	prices  *floor.Prices
	table   *floor.Timetable
	balance *balance // nil if the largest load has no price
	urgency urgency

	meanDuration float64
	delay        float64   // the price of an operation's finishing a unit later
	work         []float64 // by operation: the mean durations of it and of the rest of its job
	due, weight  []float64 // by job: a finite due time, and a weight whose mean is about 1
}

// run plays a rule whose machines wait for at most patience mean durations.
//
// A step takes time in proportion to the jobs on offer. So of a great many jobs, only the most urgent are at first, and
// each that finishes lets in the next.
func run(shop *floor.Shop, prices *floor.Prices, patience float64, rank urgency) floor.Schedule {
	const fewestOnOffer, onOfferForAMachine = 200, 5
	d := newDispatcher(shop, prices, rank)
	count := len(shop.Operations)
	schedule := floor.Schedule{Order: make([]int32, 0, count), Machines: make([]int32, count)}
	offers := make([]offer, len(shop.Jobs))
	for j, job := range shop.Jobs {
		offers[j] = d.offer(job.First)
	}
	var waiting []offer
	if most := fewestOnOffer + onOfferForAMachine*len(shop.Machines); len(offers) > most {
		slices.SortStableFunc(offers, func(a, b offer) int {
			return cmp.Or(cmp.Compare(shop.Jobs[a.job].Release, shop.Jobs[b.job].Release), cmp.Compare(a.urgency, b.urgency))
		})
		waiting = offers[most:]
		offers = offers[:most]
	}
	for len(offers) > 0 {
		chosen := choose(offers, patience*d.meanDuration)
		op := offers[chosen].operation
		machine := d.place(op)
		schedule.Order = append(schedule.Order, op)
		schedule.Machines[op] = machine
		switch next := shop.Operations[op].Next; {
		case next >= 0:
			offers[chosen] = d.offer(next)
		case len(waiting) > 0:
			offers[chosen] = d.offer(waiting[0].operation)
			waiting = waiting[1:]
		default:
			offers = slices.Delete(offers, chosen, chosen+1)
		}
		for i := range offers {
			if o := &offers[i]; o.machines&bit(machine) != 0 {
				*o = d.offer(o.operation)
			}
		}
	}
	return schedule
}

func bit(machine int32) uint64 { return 1 << (uint32(machine) % 64) }

// choose returns the index of the most urgent offer that begins within some time of the first.
func choose(offers []offer, patience float64) int {
	chosen := 0
	for i := range offers {
		if offers[i].begin < offers[chosen].begin {
			chosen = i
		}
	}
	until := offers[chosen].begin + patience
	least := math.Inf(1)
	for i := range offers {
		if o := &offers[i]; o.urgency < least && o.begin <= until {
			chosen = i
			least = o.urgency
		}
	}
	return chosen
}

func newDispatcher(shop *floor.Shop, prices *floor.Prices, rank urgency) *dispatcher {
	d := &dispatcher{shop: shop, prices: prices, table: shop.NewTimetable(), urgency: rank}
	d.measureWork()
	var meanWeight, horizon float64
	for _, job := range shop.Jobs {
		meanWeight += job.Weight / float64(len(shop.Jobs))
		horizon = max(horizon, job.Release)
		if !math.IsInf(job.Due, 1) {
			horizon = max(horizon, job.Due)
		}
	}
	horizon += d.meanDuration * float64(len(shop.Operations))
	const leastWeight = 0.01
	for _, job := range shop.Jobs {
		d.due = append(d.due, min(job.Due, horizon))
		d.weight = append(d.weight, max(job.Weight/cmp.Or(meanWeight, 1), leastWeight))
	}
	d.delay = lateDelay*prices.Of[floor.Tardiness]*meanWeight + flowDelay*prices.Flow +
		makespanDelay*prices.Makespan/float64(len(shop.Machines))
	if price := prices.Of[floor.MaxWorkload] + makespanLoad*prices.Makespan; price > 0 {
		d.balance = newBalance(shop, prices, price)
	}
	return d
}

func (d *dispatcher) measureWork() {
	d.work = make([]float64, len(d.shop.Operations))
	var total float64
	for op, o := range slices.Backward(d.shop.Operations) {
		for _, mode := range o.Modes {
			d.work[op] += mode.Duration
		}
		d.work[op] /= float64(len(o.Modes))
		total += d.work[op]
		d.work[op] += d.rest(int32(op))
	}
	d.meanDuration = cmp.Or(total/float64(len(d.work)), 1)
}

// rest returns the mean durations of a job's operations after one.
func (d *dispatcher) rest(op int32) float64 {
	if next := d.shop.Operations[op].Next; next >= 0 {
		return d.work[next]
	}
	return 0
}

// place gives an operation its slot, and returns its machine.
func (d *dispatcher) place(op int32) int32 {
	mode, _ := d.route(op) // the expected loads may have changed since its offer
	d.table.Place(&d.shop.Operations[op], mode)
	if d.balance != nil {
		d.balance.expect(op, mode)
	}
	return mode.Machine
}

func (d *dispatcher) offer(op int32) offer {
	operation := &d.shop.Operations[op]
	o := offer{job: operation.Job, operation: op}
	o.mode, o.slot = d.route(op)
	o.begin = o.slot.Start + setupWait*o.slot.Setup
	o.urgency = d.urgency(d, &o)
	o.machines = bit(o.mode.Machine)
	if d.shop.HasSetups { // another machine may become better by what it is set up for
		for _, mode := range operation.Modes {
			o.machines |= bit(mode.Machine)
		}
	}
	return o
}

// route chooses the mode with the least price, and of those the one that finishes first.
func (d *dispatcher) route(op int32) (best *floor.Mode, at floor.Slot) {
	operation := &d.shop.Operations[op]
	var least float64
	for i := range operation.Modes {
		mode := &operation.Modes[i]
		slot := d.table.Try(operation, mode)
		price := d.delay*(slot.Finish+durationDelay*mode.Duration+setupDelay*slot.Setup) +
			d.prices.Mode(mode) + d.prices.Busy[mode.Machine]*slot.Setup
		if d.balance != nil {
			price += d.balance.charge(op, mode)
		}
		if i == 0 || price < least || price == least && slot.Finish < at.Finish {
			least = price
			best = mode
			at = slot
		}
	}
	return best, at
}
