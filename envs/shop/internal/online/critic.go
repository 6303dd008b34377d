package online

import (
	"math"

	"github.com/ppotrain/ppotrain/envs/internal/feature"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// CriticFeatures is how many values only the critics see. They take no decision, so these may rest on the future.
const CriticFeatures = 16

// workOf is the machine time that a route is expected to need, with its set-ups.
func (s rewardScale) workOf(route []floor.Operation) float64 {
	first := &route[0]
	return (first.Work+first.Shortest+first.Tail)/2 + float64(len(route))*s.meanSetup
}

// demandOf returns, for each arrival, its work and that of all the later ones, which fades with the time until then
// as a reward does.
func demandOf(s *Stream, scale rewardScale) []float64 {
	demand := make([]float64, len(s.arrivals))
	later, then := 0.0, math.Inf(1)
	for i := len(demand) - 1; i >= 0; i-- {
		job := &s.Jobs[s.arrivals[i]]
		later *= math.Exp((job.Release - then) / (horizon * scale.time))
		later += scale.workOf(s.Operations[job.First:job.End])
		then = job.Release
		demand[i] = later
	}
	return demand
}

// loadToCome is the share of the machines' time that the jobs still to be released will need within the horizon.
func (e *Episode) loadToCome() float64 {
	f := e.floor
	next := f.nextToArrive()
	if next == nil {
		return 0
	}
	span := horizon * e.scale.time
	return e.demand[f.released] * math.Exp((f.Now-next.Release)/span) / (span * float64(len(f.Machines)))
}

// describeForCritics shows what is at stake in the unit of the rewards, and so nearly in proportion to those to come.
func (e *Episode) describeForCritics(row *feature.Rows) {
	v := &e.survey
	add := func(name string, price float64) {
		row.Add(name, 8*feature.Squash(price/e.scale.price, 8))
	}
	var rates, work, lateWork, atRisk, queued, squares, most float64
	for j, job := range v.Jobs {
		own := e.scale.workOf(v.Route(job))
		rates += v.jobs[j].rate
		work += own
		lateWork += v.jobs[j].rate * own
		if v.pricesDue(job) {
			atRisk += v.prices.Of[floor.Tardiness] * job.Weight * max(2*own-max(job.Due-job.Ready-own, 0), 0)
		}
	}
	for m := range v.stations {
		busy := v.Machines[m].Free - v.Now
		load := v.stations[m].load + busy
		work += busy
		queued += v.stations[m].rates * v.backlog(int32(m))
		squares += load * load
		most = max(most, load)
	}
	machines, time, toCome := float64(len(v.Machines)), e.scale.time, e.loadToCome()
	backlog := work / machines / time // in mean durations
	add("rates", v.delay*rates*time)
	add("work", v.delay*work/4)
	add("late_work", v.delay*lateWork/4)
	add("work_at_risk", atRisk/8)
	add("congestion", v.delay*rates*time*backlog/4)
	add("squared_work", v.delay*work*backlog/32)
	add("work_before_arrivals", v.delay*work*toCome*toCome/4)
	add("squared_work_before_arrivals", v.delay*work*backlog*toCome*toCome/32)
	add("queueing", v.delay*queued)
	add("squared_loads", v.delay*squares/time/16)
	add("bottleneck", v.delay*rates*most/4)
	add("charges", e.scale.spread*work/time)
	add("charges_to_come", e.scale.spread*toCome*machines*horizon/8)
	row.Add("load_to_come", float32(2*toCome-1))
	row.Squash("backlog", backlog, 6)
	row.Squash("machines", machines, 10)
}
