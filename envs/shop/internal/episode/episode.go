// Package episode builds a shop's schedule one decision at a time, and describes each decision to a policy.
//
// A step is a contest for one machine. Its candidates are the ready operations that could start there before the first
// of them, the leader, could finish. The chosen one runs there next. Where the choice of a machine has a price, or there
// are set-ups, the leader may instead be routed to another machine, or wait until this one has run something else.
package episode

import (
	"context"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// rewardScale is the reward for saving as much as is at stake in the whole episode.
const rewardScale = 10

// Episode implements [envs.Episode] and [envs.Estimator].
type Episode struct {
	feature.Tables
	shop   *Profile
	view   View
	prices *floor.Prices
	report func(*floor.Totals) envs.Objectives
	// routing says that the leader has other options than to run at once, and that the features show the prices.
	routing bool
	// chargeSpread is how much more an operation's mean mode is charged than its cheapest, on average.
	chargeSpread float64
	// stake is the fall in the priced objective that earns the reward rewardScale.
	stake float64

	table      *floor.Timetable
	schedule   floor.Schedule
	remaining  float64   // work
	tails      []float64 // the time that each operation's job needs after it
	users      []int32   // how many of the operations that remain each machine can run
	jobs       []job
	window     window
	plan       loadPlan
	forecast   forecast
	urgency    urgency
	contest    contest
	projection projection

	edges      []envs.Edge
	nodes, ids []int32
	options    []option
}

// job is the state of a job.
type job struct {
	next    int32 // operation, or -1 once it is done
	routed  int32 // the machine to which that operation is bound, or -1
	waiting bool  // for that machine to run another first
}

// New begins an episode that aims at the least priced sum of the objectives. report picks those that it is to show.
func New(shop *Profile, view View, prices floor.Totals, report func(*floor.Totals) envs.Objectives) *Episode {
	count := len(shop.Operations)
	e := &Episode{
		shop: shop, view: view, prices: shop.Price(prices), report: report, table: shop.NewTimetable(),
		schedule:  floor.Schedule{Order: make([]int32, 0, count), Machines: slices.Repeat([]int32{-1}, count)},
		remaining: shop.totalWork, users: slices.Clone(shop.users),
	}
	onlyMakespan := prices == floor.Totals{floor.Makespan: prices[floor.Makespan]}
	e.routing = view == Priced && (shop.HasSetups || !onlyMakespan)
	for _, j := range shop.Jobs {
		e.jobs = append(e.jobs, job{next: j.First, routed: -1})
	}
	for index := range shop.Operations {
		o := &shop.Operations[index]
		e.tails = append(e.tails, o.Tail)
		e.chargeSpread += (e.meanCharge(o) - e.leastCharge(o)) / float64(count)
	}
	e.openWindow()
	e.openForecast()
	e.openPlan()
	if e.routing {
		e.planTails()
	}
	e.projection.open(e)
	e.lookAhead()
	e.stake = positive(e.urgency.pull*(e.forecast.makespan-e.forecast.earliest) + e.chargeSpread*float64(count)/4)
	return e
}

func (e *Episode) leastCharge(o *floor.Operation) float64 {
	least := math.Inf(1)
	for i := range o.Modes {
		least = min(least, e.prices.Mode(&o.Modes[i]))
	}
	return least
}

func (e *Episode) meanCharge(o *floor.Operation) float64 {
	sum := 0.0
	for i := range o.Modes {
		sum += e.prices.Mode(&o.Modes[i])
	}
	return max(sum/float64(len(o.Modes)), e.leastCharge(o))
}

// planTails counts the operations at their planned times, since a goal may prefer slow machines.
func (e *Episode) planTails() {
	for index := int32(len(e.tails)) - 1; index >= 0; index-- {
		if next := e.shop.Operations[index].Next; next >= 0 {
			e.tails[index] = e.tails[next] + e.plan.timeOf(next)
		}
	}
}

// lookAhead brings the forecast, the plan and the contest up to date.
func (e *Episode) lookAhead() {
	e.projection.current = false
	if e.done() {
		totals := e.table.Totals()
		e.forecast.objective = totals.Dot(&e.prices.Of)
		return
	}
	e.survey()
	e.rateJobs()
	e.plan.level(e, planMoves)
	e.foresee()
	e.findContest()
}

func (e *Episode) done() bool { return len(e.schedule.Order) == len(e.shop.Operations) }

// Objectives implements [envs.Episode].
func (e *Episode) Objectives() envs.Objectives {
	totals := e.table.Totals()
	return e.report(&totals)
}

// Estimate implements [envs.Estimator]. It never waits.
func (e *Episode) Estimate(_, option int) float64 {
	chosen := e.options[option]
	if chosen.action == wait {
		return chosen.offer.regret + e.stake
	}
	return chosen.offer.regret
}

// Step implements [envs.Episode].
func (e *Episode) Step(_ context.Context, candidate, option int) (envs.Outcome, error) {
	ready := e.contest.entries[candidate].ready
	chosen := e.options[option]
	if chosen.action == run {
		e.place(ready, chosen.offer.mode)
	} else {
		e.route(ready, chosen.offer.machine, chosen.action == wait)
	}
	before := e.forecast.objective
	e.lookAhead()
	outcome := envs.Outcome{Reward: rewardScale * (before - e.forecast.objective) / e.stake, Done: e.done()}
	if outcome.Done {
		outcome.Choices, outcome.Order = e.schedule.Machines, e.schedule.Order
	}
	return outcome, nil
}

func (e *Episode) place(ready *readyOperation, mode *floor.Mode) {
	index, o := ready.index, ready.operation
	e.table.Place(o, mode)
	e.schedule.Order = append(e.schedule.Order, index)
	e.schedule.Machines[index] = mode.Machine
	e.remaining = max(e.remaining-o.Shortest, 0)
	e.jobs[o.Job] = job{next: o.Next, routed: -1}
	e.contest.forced = false
	for _, other := range o.Modes {
		e.users[other.Machine]--
	}
	e.plan.remove(index)
	e.notePlaced(index, mode.Machine)
	e.slideWindow(ready, mode.Machine)
}

// route binds a ready operation to a machine, without placing it.
func (e *Episode) route(ready *readyOperation, machine int32, waits bool) {
	e.jobs[ready.operation.Job] = job{next: ready.index, routed: machine, waiting: waits}
	e.plan.bind(ready.index, machine)
	e.makeOffers(ready)
}
