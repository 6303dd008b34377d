package workflow

import "math"

// forecast estimates how the episode will end, from a relaxation in which the remaining work is divisible and is
// shared by the devices that the weight makes worthwhile. The fall in its objective is the reward, and the features
// measure choices against its prices.
type forecast struct {
	earliest  float64 // the earliest start of any candidate
	pathEnd   float64 // the latest end of a candidate's longest path
	workEnd   float64 // when the chosen devices would have done the remaining work
	loadEnd   float64 // when the busiest device of a table would be done
	makespan  float64
	objective float64
	workValue float64 // of a unit of work, in the objective
	devices   []deviceForecast
	fleet     fleet // on machines
}

type deviceForecast struct {
	hidden          bool    // it is unused, and so is an earlier identical device
	free            float64 // from when
	load, forced    float64 // the seconds that remain of its loads in the balance
	opportunityCost float64 // what a second of it is worth beyond its price
	overflow        float64 // the remaining work that the devices of lower rates cannot do by the expected end
	// On machines:
	fitting float64 // the remaining work that it can run
	planned uint8   // a bit for each of the fleets that include it
	// Of the candidates whose best offer is here:
	demand float64
	queue  float64 // seconds
}

// evaluation is how a candidate fares under the forecast.
type evaluation struct {
	start, finish float64 // the earliest of any offer
	arrival       float64
	tail          float64 // seconds after it, on the reference device
	end           float64 // of its longest path, if it were alone
	alone         float64 // the least weighted sum of an offer's finish and charge
	best          *offer  // the one of least regret
	secondRegret  float64 // the next regret above that
}

func (e *episode) updateForecast() {
	f := &e.forecast
	totals := e.table.totals
	if len(e.window.candidates) == 0 {
		f.objective = e.perTime*max(totals.Time, e.deadline) + e.perCost*totals.Cost
		return
	}
	f.earliest, f.pathEnd = math.Inf(1), totals.Time
	criticalWork := 0.0
	for _, p := range e.window.candidates {
		e.findEarliest(p)
		f.earliest, f.pathEnd = min(f.earliest, p.start), max(f.pathEnd, p.end)
		criticalWork = max(criticalWork, p.task.work+p.task.tail)
	}
	f.loadEnd = 0
	for d := range f.devices {
		device := &f.devices[d]
		c := &e.table.calendars[d]
		device.free = max(f.earliest, c.last)
		if len(c.levels) > 1 {
			device.free -= c.spare(f.earliest)
		}
		f.loadEnd = max(f.loadEnd, device.free+device.load)
	}
	var cost, rate float64
	if floor := max(f.pathEnd, f.loadEnd, e.deadline); e.instance.machines {
		cost, rate = e.planFleet(floor)
	} else {
		cost, rate = e.shareWork(floor)
	}
	cost += criticalWork * max(e.costPerWork-rate, 0)
	f.objective = e.perTime*f.makespan + e.perCost*(totals.Cost+cost)

	if e.instance.features == Full {
		e.findOverflows()
	}
	for d := range f.devices {
		device, spec := &f.devices[d], &e.instance.devices[d]
		device.demand, device.queue = 0, 0
		device.opportunityCost = max(f.workValue*spec.throughput-e.perCost*spec.price, 0)
		if e.instance.balance != nil {
			pressure := e.relativeSpan(device.free+device.load, f.loadEnd)
			device.opportunityCost *= e.instance.balance.shadowPrices[d] * pressure * pressure
		}
	}
	for _, p := range e.window.candidates {
		e.setRegrets(p)
		device := &f.devices[p.best.device]
		device.demand++
		device.queue += p.best.length
	}
}

// relativeSpan divides the time until a by that until b. A mean task is added to each, so that neither is zero.
func (e *episode) relativeSpan(a, b float64) float64 {
	return (a - e.forecast.earliest + e.meanDuration) / (b - e.forecast.earliest + e.meanDuration)
}

// findEarliest finds what a candidate could get if no other task mattered.
func (e *episode) findEarliest(p *readyTask) {
	inf := math.Inf(1)
	a := evaluation{start: inf, finish: inf, arrival: inf, alone: inf, tail: p.task.tail * e.secondsPerWork}
	for i := range p.offers {
		o := &p.offers[i]
		if o.Start < a.start {
			a.start = o.Start
		}
		if o.Finish < a.finish {
			a.finish = o.Finish
		}
		if o.arrival < a.arrival {
			a.arrival = o.arrival
		}
		if alone := e.perTime*o.Finish + e.perCost*o.charge; alone < a.alone {
			a.alone = alone
			a.end = o.Finish + a.tail
		}
	}
	p.evaluation = a
}

// shareWork adds devices from the cheapest on, for as long as that lowers the objective and the work takes longer
// than floor. It returns the cost of the remaining work, and the price of a unit of work on the last device.
func (e *episode) shareWork(floor float64) (cost, rate float64) {
	f, best := &e.forecast, math.Inf(1)
	var speed, price, missedWork, missedCost float64 // sums over the devices so far; missed is before they are free
	for _, d := range e.instance.byRate {
		spec, free := &e.instance.devices[d], f.devices[d].free
		speed += spec.speed
		price += spec.price
		missedWork += spec.speed * free
		missedCost += spec.price * free
		workEnd := (e.remaining + missedWork) / speed
		end := max(workEnd, floor)
		ownRate := spec.price / spec.speed
		paid := price*end - missedCost - ownRate*speed*(end-workEnd)
		if value := e.perTime*end + e.perCost*paid; value <= best*(1+1e-9) || math.IsInf(best, 1) {
			best, cost, rate = value, paid, ownRate
			// Work delays the end only as far as the devices, and not the paths, are what holds it back.
			share := e.relativeSpan(workEnd, end)
			if e.instance.balance != nil {
				share = max(share, e.relativeSpan(f.loadEnd, end))
			}
			f.workEnd, f.makespan = workEnd, end
			f.workValue = (e.perTime*share*share + e.perCost*price) / speed
			if workEnd > floor {
				continue
			}
		}
		if workEnd <= floor {
			break
		}
	}
	return cost, rate
}

// setRegrets adds up each offer's charge, the opportunity cost of the time that it takes, and its delay of the end.
func (e *episode) setRegrets(p *readyTask) {
	best, second := math.Inf(1), math.Inf(1)
	p.best = &p.offers[0]
	for i := range p.offers {
		o := &p.offers[i]
		device := &e.forecast.devices[o.device]
		if device.hidden {
			continue
		}
		late := o.Finish + p.tail - e.forecast.makespan
		delay := (late + math.Sqrt(late*late+e.meanDuration*e.meanDuration)) / 2
		o.regret = e.perCost*o.charge + device.opportunityCost*e.taken(o) + e.perTime*delay
		if e.instance.machines {
			o.regret -= e.perCost * e.prepaid(o)
		}
		if o.regret < best {
			p.best, best, second = o, o.regret, best
		} else if o.regret < second {
			second = o.regret
		}
	}
	p.secondRegret = second
}

// taken returns how much of its device's free time an offer uses up or skips.
func (e *episode) taken(o *offer) float64 {
	if c := &e.table.calendars[o.device]; !c.used {
		return o.length * e.instance.footprint(o.task, o.device)
	} else if e.instance.devices[o.device].shared {
		return o.length*e.instance.footprint(o.task, o.device) + max(o.Start-c.last, 0)
	}
	if taken := o.Finish - e.forecast.devices[o.device].free; taken > 0 {
		return taken
	}
	return 0
}
