package online

import (
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs/shop/internal/anneal"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// replanner searches all the known work again whenever a job arrives, and follows that plan until the next.
type replanner struct {
	prices *floor.Prices
	moves  int
	rng    *rand.Rand

	arrivals int       // how many jobs the plan knows of
	plan     []planned // in the order of their starts
}

// planned is an operation's place in the plan.
type planned struct {
	job       *Job
	operation int32
	mode      *floor.Mode
}

// Replan returns the decider whose searches each have some moves.
func Replan(prices *floor.Prices, moves int) Decider {
	return (&replanner{prices: prices, moves: moves, rng: rand.New(rand.NewPCG(1, 1))}).decide
}

// decide starts the first operation that is next on its machine and on offer.
func (r *replanner) decide(s *State) (Decision, bool) {
	if s.Arrivals != r.arrivals {
		r.arrivals = s.Arrivals
		r.search(s)
	}
	unit := s.MeanDuration()
	passed := make([]bool, len(s.Machines))
	for i, p := range r.plan {
		if !passed[p.mode.Machine] && p.job.Next == p.operation && s.Allows(p.job, p.mode, unit) {
			r.plan = slices.Delete(r.plan, i, i+1)
			return Decision{p.job, p.mode}, true
		}
		passed[p.mode.Machine] = true
	}
	return Decision{}, false
}

// search starts from the last plan, with the new jobs behind it, or from the best rule's if that is better.
func (r *replanner) search(s *State) {
	known, first := knownWork(s)
	start := floor.Schedule{Machines: make([]int32, len(known.Operations))}
	table, placed := known.NewTimetable(), make([]bool, len(known.Operations))
	place := func(index, machine int32) {
		table.Place(&known.Operations[index], known.Operations[index].On(machine))
		start.Order = append(start.Order, index)
		start.Machines[index] = machine
		placed[index] = true
	}
	for _, p := range r.plan {
		place(first[p.job]+p.operation-p.job.Next, p.mode.Machine)
	}
	for index := range int32(len(placed)) {
		if !placed[index] {
			place(index, soonest(table, &known.Operations[index]))
		}
	}
	const heat = 0.4 // the start is good, and the walk short
	goal := r.goal(s)
	if ruled := r.dispatch(known); score(known, ruled, goal) < score(known, start, goal) {
		start = ruled
	}
	walk := anneal.New(known)
	walk.Heat = heat
	best, _ := walk.Best(start, goal, r.moves, r.rng)
	r.plan = r.plan[:0]
	for _, index := range best.Order {
		job := s.Jobs[known.Operations[index].Job]
		operation := job.Next + index - first[job]
		r.plan = append(r.plan, planned{job, operation, s.shop.Operations[operation].On(best.Machines[index])})
	}
}

// goal adds a price on the jobs' flow and on the machines' time, which stands for the delay of the jobs still to come.
// Without it, a plan wastes any time that the known jobs do not need. Both were tuned on generated streams.
func (r *replanner) goal(s *State) anneal.Goal {
	const flowShare, loadShare = 0.2, 0.1
	prices, delay := r.prices.Of, delayPrice(s, r.prices)
	prices[floor.FlowTime] = (r.prices.Flow + flowShare*delay) * float64(len(s.Jobs))
	prices[floor.Workload] += loadShare * delay
	return anneal.Weighted(prices)
}

// dispatch returns the schedule that the rule atcs makes of the known work.
func (r *replanner) dispatch(known *floor.Shop) floor.Schedule {
	f := NewStream(known, nil).Foresee()
	decide := atcsRule.Decider(r.prices)
	for !f.Done() {
		f.follow(decide)
	}
	return WithoutWaits(f.Record)
}

func score(shop *floor.Shop, schedule floor.Schedule, goal anneal.Goal) float64 {
	totals := shop.NewTimetable().Run(schedule, nil)
	return goal.Score(&totals)
}

func soonest(table *floor.Timetable, o *floor.Operation) int32 {
	best := &o.Modes[0]
	for i := range o.Modes {
		if table.Try(o, &o.Modes[i]).Finish < table.Try(o, best).Finish {
			best = &o.Modes[i]
		}
	}
	return best.Machine
}

// knownWork returns the state as a shop, with the index there of each job's next operation.
func knownWork(s *State) (known *floor.Shop, first map[*Job]int32) {
	known = &floor.Shop{Machines: slices.Clone(s.shop.Machines), Families: s.shop.Families, HasSetups: s.shop.HasSetups}
	for m, machine := range s.Machines {
		known.Machines[m].Available = machine.Free - s.Now
		known.Machines[m].Family = machine.Family
	}
	first = map[*Job]int32{}
	for j, job := range s.Jobs {
		first[job] = int32(len(known.Operations))
		for _, o := range s.Route(job) {
			o.Job = int32(j)
			o.Next = int32(len(known.Operations) + 1)
			known.Operations = append(known.Operations, o)
		}
		end := int32(len(known.Operations))
		known.Operations[end-1].Next = -1
		known.Jobs = append(known.Jobs, floor.Job{
			First: first[job], End: end, Release: job.Ready - s.Now, Due: job.Due - s.Now, Weight: job.Weight,
		})
	}
	return known, first
}
