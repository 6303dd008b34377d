package workflow

import "math"

// outlook estimates how the episode will end, by pouring the remaining work like a fluid into the devices that the
// weight makes worthwhile. Its drop is the reward, and its prices are the yardstick of the features.
type outlook struct {
	frontier  float64 // the earliest start of any candidate
	path      float64 // the latest end of a candidate's longest path
	fluid     float64 // when the chosen devices would have done the remaining work
	crowded   float64 // when the busiest device of a table would be done
	makespan  float64
	objective float64
	workValue float64 // of a unit of work, in the objective
	devices   []deviceOutlook
}

type deviceOutlook struct {
	hidden       bool    // it is unused, and so is an earlier twin
	free         float64 // from when
	load, forced float64 // what remains of its part of the balance
	rent         float64 // what a second of it is worth beyond its price, in the objective
	// Of the candidates whose best offer is here:
	demand float64
	queue  float64 // seconds
}

// appraisal is a candidate in the light of the outlook.
type appraisal struct {
	start, finish float64 // the earliest of any offer
	arrival       float64
	tail          float64 // seconds after it, at the episode's pace
	end           float64 // of its longest path, if it were alone
	alone         float64 // the least weighted sum of an offer's finish and charge
	best          *offer  // the one of least regret
	runnerUp      float64 // the next regret above that
}

func (e *episode) look() {
	o := &e.outlook
	totals := e.table.totals
	if len(e.window.prospects) == 0 {
		o.objective = e.perTime*totals.Time + e.perCost*totals.Cost
		return
	}
	o.frontier, o.path = math.Inf(1), totals.Time
	criticalWork := 0.0
	for _, p := range e.window.prospects {
		e.survey(p)
		o.frontier, o.path, criticalWork = min(o.frontier, p.start), max(o.path, p.end), max(criticalWork, p.task.work+p.task.tail)
	}
	o.crowded = 0
	for d := range o.devices {
		device := &o.devices[d]
		device.free = max(o.frontier, e.table.lanes[d].last)
		o.crowded = max(o.crowded, device.free+device.load)
	}
	cost, rate := e.pour(max(o.path, o.crowded))
	cost += criticalWork * max(e.paceRate-rate, 0)
	o.objective = e.perTime*o.makespan + e.perCost*(totals.Cost+cost)

	for d := range o.devices {
		device, spec := &o.devices[d], &e.instance.devices[d]
		device.demand, device.queue = 0, 0
		device.rent = max(o.workValue*spec.speed-e.perCost*spec.price, 0)
		if e.instance.balance != nil {
			pressure := (device.free + device.load - o.frontier + e.tick) / (o.crowded - o.frontier + e.tick)
			device.rent *= e.instance.balance.tolls[d] * pressure * pressure
		}
	}
	for _, p := range e.window.prospects {
		e.appraise(p)
		device := &o.devices[p.best.device]
		device.demand, device.queue = device.demand+1, device.queue+p.best.length
	}
}

// survey finds what a candidate could get if no other task mattered.
func (e *episode) survey(p *prospect) {
	inf := math.Inf(1)
	a := appraisal{start: inf, finish: inf, arrival: inf, alone: inf, tail: p.task.tail * e.pace}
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
			a.alone, a.end = alone, o.Finish+a.tail
		}
	}
	p.appraisal = a
}

// pour adds devices from the cheapest on, for as long as that lowers the objective and the work takes longer than
// floor. It returns the cost of the remaining work, and the price of a unit of work on the last device.
func (e *episode) pour(floor float64) (cost, rate float64) {
	o, best := &e.outlook, math.Inf(1)
	var speed, price, missedWork, missedCost float64 // sums over the devices so far; missed is before they are free
	for _, d := range e.instance.byRate {
		spec, free := &e.instance.devices[d], o.devices[d].free
		speed, price = speed+spec.speed, price+spec.price
		missedWork, missedCost = missedWork+spec.speed*free, missedCost+spec.price*free
		fluid := (e.remaining + missedWork) / speed
		end, ownRate := max(fluid, floor), spec.price/spec.speed
		paid := price*end - missedCost - ownRate*speed*(end-fluid)
		if value := e.perTime*end + e.perCost*paid; value <= best*(1+1e-9) || math.IsInf(best, 1) {
			best, cost, rate = value, paid, ownRate
			// Work delays the end only as far as the devices, and not the paths, are what holds it back.
			share := (fluid - o.frontier + e.tick) / (end - o.frontier + e.tick)
			if e.instance.balance != nil {
				share = max(share, (o.crowded-o.frontier+e.tick)/(end-o.frontier+e.tick))
			}
			o.fluid, o.makespan, o.workValue = fluid, end, (e.perTime*share*share+e.perCost*price)/speed
			if fluid > floor {
				continue
			}
		}
		if fluid <= floor {
			break
		}
	}
	return cost, rate
}

// appraise sets each offer's regret: its charge, the rent of the time that it takes up, and the delay of the end.
func (e *episode) appraise(p *prospect) {
	best, second := math.Inf(1), math.Inf(1)
	p.best = &p.offers[0]
	for i := range p.offers {
		o := &p.offers[i]
		device := &e.outlook.devices[o.device]
		if device.hidden {
			continue
		}
		late := o.Finish + p.tail - e.outlook.makespan
		delay := (late + math.Sqrt(late*late+e.tick*e.tick)) / 2
		o.regret = e.perCost*o.charge + device.rent*e.taken(o) + e.perTime*delay
		if o.regret < best {
			p.best, best, second = o, o.regret, best
		} else if o.regret < second {
			second = o.regret
		}
	}
	p.runnerUp = second
}

// taken returns how much of its device's free time an offer uses up or skips.
func (e *episode) taken(o *offer) float64 {
	if !e.table.lanes[o.device].used {
		return o.length
	}
	if taken := o.Finish - e.outlook.devices[o.device].free; taken > 0 {
		return taken
	}
	return 0
}
