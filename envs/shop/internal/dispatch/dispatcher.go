package dispatch

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// offer is a job's next operation, on the machine that suits it best as things stand.
type offer struct {
	job, operation int32
	mode           *floor.Mode
	slot           floor.Slot
	// The least key goes first, and of equal keys the least urgency.
	key, urgency float64
}

// urgency ranks an offer: the less, the sooner.
type urgency func(d *dispatcher, o *offer) float64

type dispatcher struct {
	shop    *floor.Shop
	prices  *floor.Prices
	table   *floor.Timetable
	urgency urgency
	look    float64 // the time that a machine waits for a job whose urgency is less by one

	meanDuration float64
	work         []float64 // by operation: the mean durations of it and of the rest of its job
	// By job: a finite due time, a weight whose mean is about 1, and the price of finishing an operation a unit later.
	due, weight, delay []float64
}

func run(shop *floor.Shop, prices *floor.Prices, look float64, rank urgency) floor.Schedule {
	d := newDispatcher(shop, prices)
	d.look = look
	d.urgency = rank
	schedule := floor.Schedule{Order: make([]int32, 0, len(shop.Operations)), Machines: make([]int32, len(shop.Operations))}
	offers := make([]offer, len(shop.Jobs))
	for j, job := range shop.Jobs {
		offers[j] = d.offer(job.First)
	}
	for len(offers) > 0 {
		first := 0
		for i := range offers {
			if o, best := &offers[i], &offers[first]; o.key < best.key || o.key == best.key && o.urgency < best.urgency {
				first = i
			}
		}
		taken := offers[first]
		operation, machine := &shop.Operations[taken.operation], taken.mode.Machine
		d.table.Place(operation, taken.mode)
		schedule.Order = append(schedule.Order, taken.operation)
		schedule.Machines[taken.operation] = machine
		if operation.Next < 0 {
			offers = slices.Delete(offers, first, first+1)
		} else {
			offers[first] = d.offer(operation.Next)
		}
		for i := range offers {
			// A machine that has taken more work can have become better only by what it is set up for.
			if o := &offers[i]; o.mode.Machine == machine || shop.HasSetups && shop.Operations[o.operation].On(machine) != nil {
				*o = d.offer(o.operation)
			}
		}
	}
	return schedule
}

func newDispatcher(shop *floor.Shop, prices *floor.Prices) *dispatcher {
	d := &dispatcher{shop: shop, prices: prices, table: shop.NewTimetable(), work: make([]float64, len(shop.Operations))}
	for i, o := range slices.Backward(shop.Operations) {
		for _, mode := range o.Modes {
			d.work[i] += mode.Duration
		}
		d.work[i] /= float64(len(o.Modes))
		d.meanDuration += d.work[i] / float64(len(shop.Operations))
		if o.Next >= 0 {
			d.work[i] += d.work[o.Next]
		}
	}
	var meanWeight, horizon float64
	for _, job := range shop.Jobs {
		meanWeight += job.Weight / float64(len(shop.Jobs))
		horizon = max(horizon, job.Release)
		if !math.IsInf(job.Due, 1) {
			horizon = max(horizon, job.Due)
		}
	}
	horizon += d.meanDuration * float64(len(shop.Operations))
	for _, job := range shop.Jobs {
		weight := 1.0
		if meanWeight > 0 {
			weight = max(job.Weight/meanWeight, 0.01)
		}
		d.due = append(d.due, min(job.Due, horizon))
		d.weight = append(d.weight, weight)
		d.delay = append(d.delay, prices.Makespan/float64(len(shop.Machines))+prices.Flow+prices.Of[floor.Tardiness]*meanWeight)
	}
	return d
}

// offer chooses the mode with the least price, and of those the one that finishes first.
func (d *dispatcher) offer(index int32) offer {
	operation := &d.shop.Operations[index]
	o := offer{job: operation.Job, operation: index}
	var least float64
	for i := range operation.Modes {
		mode := &operation.Modes[i]
		slot := d.table.Try(operation, mode)
		load := (d.table.Load[mode.Machine]/2 + 2*mode.Duration) / float64(len(d.shop.Machines))
		price := d.delay[o.job]*(slot.Finish+slot.Setup/2) + d.prices.Mode(mode) + d.prices.Busy[mode.Machine]*slot.Setup +
			d.prices.Of[floor.MaxWorkload]*load
		if i == 0 || price < least || price == least && slot.Finish < o.slot.Finish {
			least = price
			o.mode = mode
			o.slot = slot
		}
	}
	o.urgency = d.urgency(d, &o)
	o.key = o.slot.Start + o.slot.Setup + d.look*o.urgency
	return o
}
