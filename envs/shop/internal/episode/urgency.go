package episode

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs/internal/feature"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// urgency says what time is worth under the goal, at the present step.
type urgency struct {
	// pull is the price of a unit of time on all the machines together. It is positive.
	pull float64
	// Its shares, which add up to 1: for the makespan, for the jobs' finishes, and for the largest workload.
	forMakespan, forFinishes, forWorkload float64
	// unit is the price of a mean operation's time on one machine, against which features measure other prices.
	unit float64

	jobs               []jobOutlook
	order              []int32 // the jobs that are not done, in the order in which they are expected to finish
	meanRate, meanWork float64 // of those
	finishes           float64 // the expected price of all the jobs' finishes
}

// jobOutlook is what is expected of a job.
type jobOutlook struct {
	finish float64
	late   float64 // about the chance that it will be
	rate   float64 // the price of its finishing a unit of time later
}

// pricesFinishes reports whether it matters when each job finishes, and not only the last.
func (e *Episode) pricesFinishes() bool { return e.prices.Flow+e.prices.Of[floor.Tardiness] > 0 }

// pricesDue reports whether it matters if a job is late.
func (e *Episode) pricesDue(j *floor.Job) bool {
	return e.prices.Of[floor.Tardiness]*j.Weight > 0 && !math.IsInf(j.Due, 1)
}

// lateRate is the price of a job's finishing a unit of time later, if it is late already.
func (e *Episode) lateRate(j *floor.Job) float64 {
	if !e.pricesDue(j) {
		return e.prices.Flow
	}
	return e.prices.Flow + e.prices.Of[floor.Tardiness]*j.Weight
}

// deadlineOf orders the jobs: by when they could finish, moved towards when they are due as far as that has a price.
func (e *Episode) deadlineOf(index int32) float64 {
	j := &e.shop.Jobs[index]
	first := &e.shop.Operations[j.First]
	soonest := j.Release + first.Shortest + first.Tail
	if !e.pricesDue(j) {
		if e.prices.Flow == 0 {
			return math.MaxFloat64
		}
		return soonest
	}
	return soonest + (1-e.prices.Flow/e.lateRate(j))*max(j.Due-soonest, 0)
}

func (e *Episode) openUrgency() {
	u := &e.urgency
	u.jobs = make([]jobOutlook, len(e.jobs))
	for index := range int32(len(e.jobs)) {
		u.order = append(u.order, index)
	}
	slices.SortStableFunc(u.order, func(a, b int32) int { return cmp.Compare(e.deadlineOf(a), e.deadlineOf(b)) })
}

// rateJobs prices time. A job's delay is shared with the half of the others that will finish after it, on average.
func (e *Episode) rateJobs() {
	u := &e.urgency
	rates := 0.0
	if e.routing {
		rates = e.foreseeFinishes()
	}
	finishes := rates / 2
	workload := e.prices.Of[floor.MaxWorkload]
	// Where time has no price at all, a slight one still gives the features a unit.
	slight := 1e-4 * e.chargeSpread / e.shop.meanDuration
	u.pull = positive(max(e.prices.Makespan+finishes+workload, slight))
	u.forFinishes = finishes / u.pull
	u.forWorkload = workload / u.pull
	u.forMakespan = max(1-u.forFinishes-u.forWorkload, 0)
	u.unit = u.pull * e.shop.meanDuration / float64(len(e.shop.Machines))
}

// foreseeFinishes lets the planned work flow through the shop job after job, and returns the sum of the jobs' rates.
func (e *Episode) foreseeFinishes() (rates float64) {
	// Shares of a job's own work: what it waits at the least, and what is left when the jobs before it are through.
	const waiting, trailing = 0.2, 0.3
	u, f := &e.urgency, &e.forecast
	u.order = slices.DeleteFunc(u.order, func(index int32) bool { return e.jobs[index].next < 0 })
	var work, begin, span float64 // the last two are the machines' means, weighted by their loads
	for m, load := range e.plan.loads {
		work += load
		begin += load * f.machines[m].free
		span += load * load
	}
	work = positive(work)
	flowed := max(begin/work, f.earliest)
	for _, index := range u.order {
		j := &e.shop.Jobs[index]
		outlook := &u.jobs[index]
		own := e.plan.work[index]
		flowed += own * span / (work * work)
		outlook.finish = max(max(e.table.Ready[index], f.earliest)+(1+waiting)*own, flowed+trailing*own)
		outlook.rate = e.prices.Flow
		if e.pricesDue(j) {
			doubt := (outlook.finish-f.earliest)/4 + e.shop.meanDuration/2
			outlook.late = (1 + float64(feature.Squash(outlook.finish-j.Due, doubt))) / 2
			outlook.rate += outlook.late * e.prices.Of[floor.Tardiness] * j.Weight
		}
		rates += outlook.rate
	}
	u.finishes = 0
	for index, j := range e.jobs {
		finish := e.table.Ready[index]
		if j.next >= 0 {
			finish = u.jobs[index].finish
		}
		u.finishes += e.prices.Finish(&e.shop.Jobs[index], finish)
	}
	u.meanRate = rates / float64(len(u.order))
	u.meanWork = work / float64(len(u.order))
	return rates
}
