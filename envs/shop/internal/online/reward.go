package online

import (
	"cmp"
	"math"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// durationsForAReward is the delay of one late job that earns a reward of -1, in mean durations.
const durationsForAReward = 20

// rewardScale holds a stream's mean duration, and the price that earns a reward of 1.
type rewardScale struct {
	time, price float64
	// meanSetup is what each operation is expected to need.
	meanSetup float64
	// spread is by how much a mean mode's charge passes the least of its operation's.
	spread float64
}

func scaleOf(s *Stream, prices *floor.Prices) (scale rewardScale) {
	var weight float64
	for _, job := range s.Jobs {
		scale.time += s.Operations[job.First].Work / float64(len(s.Operations))
		weight += job.Weight / float64(len(s.Jobs))
	}
	for index := range s.Operations {
		o := &s.Operations[index]
		mode := &o.Modes[index%len(o.Modes)]
		other := s.Operations[s.Jobs[index%len(s.Jobs)].First].Family
		scale.meanSetup += s.Setup(mode.Machine, other, o.Family) / float64(2*len(s.Operations))
		scale.spread += (prices.Mode(mode) - leastCharge(prices, o, 0)) / float64(len(s.Operations))
	}
	scale.time = cmp.Or(scale.time, 1)
	scale.price = cmp.Or(durationsForAReward*((prices.Flow+prices.Of[floor.Tardiness]*weight)*scale.time+scale.spread), 1)
	return scale
}

func leastCharge(prices *floor.Prices, o *floor.Operation, setup float64) float64 {
	least := math.Inf(1)
	for i := range o.Modes {
		least = min(least, prices.Mode(&o.Modes[i])+prices.Busy[o.Modes[i].Machine]*setup)
	}
	return least
}

// expected returns the priced objective that the released jobs are expected to reach, less what was expected of each
// at its release. So an arrival earns nothing, and over an episode the rewards add up to a constant less the objective.
func (e *Episode) expected() float64 {
	f := e.floor
	for _, job := range f.Jobs[len(f.Jobs)-(f.Arrivals-e.counted):] {
		e.foreseen += e.outcomeOf(&Job{Job: job.Job, Next: job.First, Ready: job.Release})
	}
	e.counted = f.Arrivals
	if f.Done() {
		totals := f.Totals()
		last := f.stream.Jobs[f.stream.arrivals[f.released-1]].Release // the idle power until then is no choice's
		return totals.Dot(&e.exact) - e.prices.Makespan*last - e.foreseen
	}
	sum := e.settled - e.foreseen
	for _, job := range f.Jobs {
		sum += e.outcomeOf(job)
	}
	return sum
}

// outcomeOf returns the expected price of a job's finish, and of the operations that it has left.
func (e *Episode) outcomeOf(job *Job) float64 {
	const stretch, doubt, excess = 1.5, 0.25, 1.1
	route := e.floor.Route(job)
	work := route[0].Work + float64(len(route))*e.scale.meanSetup
	finish := job.Ready + stretch*work
	price := e.prices.Flow * (finish - job.Release)
	if !math.IsInf(job.Due, 1) {
		late, width := finish-job.Due, 2*doubt*work
		price += e.prices.Of[floor.Tardiness] * job.Weight * (late + math.Sqrt(late*late+width*width)) / 2
	}
	for i := range route {
		price += excess * leastCharge(e.prices, &route[i], e.scale.meanSetup)
	}
	return price
}
