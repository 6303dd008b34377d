package workflow

import "math"

// fleet is a set of machines that share the remaining work. Unlike a plain device, a machine costs something before it
// does any, may have time that is already paid for, and may be too small for much of the work.
type fleet struct {
	bit    uint8   // that marks its members in the forecast
	floor  float64 // the end that the paths allow
	unused int     // members
	// General members can run at least generalWork, which is nearly all that any device can, and special ones at most
	// specialWork.
	general, special         capacity
	generalWork, specialWork float64
	// setup is the cost of booting the unused members and of their shortest leases. credit is the used ones' paid time.
	setup, credit float64

	workEnd, cost, value float64
	rate                 float64 // the cost of a unit of work
	pressure             float64 // from 0 to 1: how far work, and not the paths, decides the end
}

// capacity holds sums over some machines. What is missed lies before they are free.
type capacity struct{ throughput, price, missedWork, missedCost float64 }

func (e *episode) addFittingWork(task int32, work float64) {
	for d, seconds := range e.instance.durationsOf(task) {
		if device := &e.forecast.devices[d]; !math.IsInf(seconds, 1) {
			device.fitting = max(device.fitting+work, 0)
		}
	}
}

// planFleet is shareWork for machines. It grows one fleet from the best single machine and one from those in use, and
// keeps the better.
func (e *episode) planFleet(floor float64) (cost, rate float64) {
	const nearlyAll = 0.95
	f, general := &e.forecast, 0.0
	for d := range f.devices {
		f.devices[d].planned = 0
		general = max(general, nearlyAll*f.devices[d].fitting)
	}
	empty := fleet{floor: floor, generalWork: general}
	first := int32(-1)
	fleets := [2]fleet{empty, empty}
	for _, d := range e.instance.byRate {
		if device := &f.devices[d]; device.fitting >= general && !device.hidden {
			if alone := e.grown(empty, d); first < 0 || alone.value < fleets[0].value {
				fleets[0] = alone
				first = d
			}
			if e.table.calendars[d].used {
				fleets[1] = e.grown(fleets[1], d)
				device.planned = 2
			}
		}
	}
	f.devices[first].planned |= 1
	fleets[0].bit, fleets[1].bit = 1, 2
	for i := range fleets {
		if fleets[i].general.throughput > 0 {
			e.extend(&fleets[i])
			if i == 0 || fleets[i].value <= f.fleet.value {
				f.fleet = fleets[i]
			}
		}
	}
	best := &f.fleet
	f.workEnd = best.workEnd
	f.makespan = max(best.workEnd, floor)
	share := e.relativeSpan(f.workEnd, f.makespan)
	throughput := best.general.throughput + best.special.throughput
	best.pressure = min(share*share, 1)
	best.rate = (best.general.price + best.special.price) / throughput
	f.workValue = e.perTime*best.pressure/throughput + e.perCost*best.rate
	return best.cost, best.rate
}

// extend adds each machine that lowers a fleet's value, from the cheapest on.
func (e *episode) extend(to *fleet) {
	refused := int32(-1) // the next device that is like one that did not pay
	for _, d := range e.instance.byRate {
		device := &e.forecast.devices[d]
		if device.planned&to.bit != 0 || device.fitting == 0 {
			continue
		}
		if d != refused || !device.hidden {
			if grown := e.grown(*to, d); grown.value < to.value*(1-1e-9) {
				*to = grown
				device.planned |= to.bit
				continue
			}
		}
		if !e.table.calendars[d].used {
			refused = e.instance.devices[d].nextIdentical
		}
	}
}

// grown returns a fleet with one more machine.
func (e *episode) grown(f fleet, d int32) fleet {
	spec := &e.instance.devices[d]
	device := &e.forecast.devices[d]
	c := &e.table.calendars[d]
	sums := &f.general
	if device.fitting < f.generalWork {
		sums = &f.special
		f.specialWork = max(f.specialWork, device.fitting)
	}
	sums.throughput += spec.throughput
	sums.missedWork += spec.throughput * device.free
	sums.price += spec.price
	sums.missedCost += spec.price * device.free

	g, s := &f.general, &f.special
	f.workEnd = max((e.remaining+g.missedWork+s.missedWork)/(g.throughput+s.throughput),
		(e.remaining-f.specialWork+g.missedWork)/g.throughput)
	if c.used {
		f.credit += spec.perLease * max(e.paidUntil(d)-device.free, 0)
	} else {
		span := max(f.workEnd-device.free, 0)
		f.unused++
		f.setup += spec.perLease * max(spec.billed(span, 0)-span, 0)
	}
	running := g.price*f.workEnd - g.missedCost
	if s.throughput > 0 {
		running += max(e.remaining-(g.throughput*f.workEnd-g.missedWork), 0) * s.price / s.throughput
	}
	f.cost = f.setup + max(running-f.credit, 0)
	f.value = e.perTime*max(f.workEnd, f.floor) + e.perCost*f.cost
	return f
}

// paidUntil returns the end of a used machine's lease.
func (e *episode) paidUntil(device int32) float64 {
	c := &e.table.calendars[device]
	return c.first - e.instance.devices[device].boot + c.billed
}

func (e *episode) planned(device int32) bool {
	return e.forecast.devices[device].planned&e.forecast.fleet.bit != 0
}

// prepaid returns the part of an offer's charge that buys time for later tasks, or less than zero if it uses up what
// earlier ones bought. That time has a worth only on a machine of the fleet, and as far as there is work to fill it.
func (e *episode) prepaid(o *offer) float64 {
	if !e.planned(o.device) {
		return 0
	}
	own := o.length * e.instance.rate(o.task, o.device)
	if c := &e.table.calendars[o.device]; c.used {
		own += e.instance.devices[o.device].perLease * max(o.Start-c.last, 0)
	}
	return e.forecast.fleet.pressure * (o.charge - own)
}
