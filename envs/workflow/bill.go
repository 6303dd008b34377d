package workflow

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
)

// rates are paid for each second of a lease, and for each second in which all the cores are busy.
type rates struct{ perLease, perBusy float64 }

func (r rates) of(leased, busy float64) float64 { return leased*r.perLease + busy*r.perBusy }

// tariff is what a device costs.
type tariff struct {
	rates
	boot, minimum, increment float64 // seconds
}

func (r Rules) tariff(d gen.Device, cost Cost) tariff {
	const hour = 3600
	full, idle := d.Price, d.Price
	if cost == Energy {
		full, idle = d.Power, d.Idle
	}
	if r.Billing == Busy {
		return tariff{rates: rates{perBusy: full / hour}, boot: d.Boot}
	}
	return tariff{rates{idle / hour, (full - idle) / hour}, d.Boot, d.Minimum, d.Increment}
}

// billed returns the length of a lease whose tasks take a span of time, in a schedule that lasts until an end. Times are
// sums of rounded numbers, so a lease may pass an increment by a tiny part of the schedule and not pay for the next.
func (t *tariff) billed(span, end float64) float64 {
	const grace, finest = 1e-7, 1e-100
	seconds := max(span+t.boot, t.minimum)
	if t.increment > finest {
		return t.increment * max(math.Ceil((seconds-grace*end)/t.increment), 0)
	}
	return seconds
}

// Rental is one device's part of a schedule's bill.
type Rental struct {
	Device int // its index in the platform
	// Start is when it must begin to boot, and End is when its billed time is over. Under [Busy] billing they are its
	// first task's start and its last task's finish.
	Start, End float64
	// Price is in money, and Energy in watt-hours. They add up to the schedule's cost and energy.
	Price, Energy float64
}

// Bill returns a rental for each device that has a task, in the platform's order. It takes each task's device and slot,
// in the workflow's order, whether they were planned or measured.
func (r Rules) Bill(w *gen.Workflow, devices []int32, slots []envs.Slot) (bill []Rental) {
	type use struct {
		calendar
		busy float64 // the seconds of all its cores
	}
	uses := make([]use, len(w.Devices))
	makespan := 0.0
	for task, slot := range slots {
		u, share := &uses[devices[task]], 1.0
		if cores := w.Devices[devices[task]].Cores; cores > 0 {
			share = w.Tasks[task].CoresHeld() / cores
		}
		u.extend(slot)
		u.busy += share * (slot.Finish - slot.Start)
		makespan = max(makespan, slot.Finish)
	}
	for d, u := range uses {
		if !u.used {
			continue
		}
		boot := w.Devices[d].Boot
		seconds, price, energy := r.Lease(w.Devices[d], u.last-u.first+boot, u.busy, makespan)
		rental := Rental{Device: d, Start: u.first, End: u.last, Price: price, Energy: energy}
		if r.Billing == Lease {
			rental.Start -= boot
			rental.End = max(rental.Start+seconds, u.last)
		}
		bill = append(bill, rental)
	}
	return bill
}

// Lease returns the billed seconds, the price and the watt-hours of a machine that is rented for some seconds, its boot
// included, in a run that lasts until an end. busy is the seconds of all its cores that tasks held.
func (r Rules) Lease(machine gen.Device, seconds, busy, end float64) (billed, price, energy float64) {
	machine.Boot = 0
	money := r.tariff(machine, Money)
	power := r.tariff(machine, Energy)
	billed = money.billed(seconds, end)
	return billed, money.of(billed, busy), power.of(billed, busy)
}

// Totals returns the objectives of some tasks' devices and slots, as [Rules.Bill] takes them.
func (r Rules) Totals(w *gen.Workflow, devices []int32, slots []envs.Slot) envs.Objectives {
	last := slices.MaxFunc(slots, func(a, b envs.Slot) int { return cmp.Compare(a.Finish, b.Finish) })
	m := r.meters()
	totals := envs.Objectives{Time: last.Finish}
	for _, rental := range r.Bill(w, devices, slots) {
		for i, cost := range m.costs {
			*totals.Field(1 + i) += [...]float64{Money: rental.Price, Energy: rental.Energy}[cost]
		}
	}
	return m.listed(totals)
}
