package episode

import (
	"math"

	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// describeOffer writes an entry's own features. A gap is its distance from the best of the contest.
func (e *Episode) describeOffer(row *feature.Rows, c entry, best *extremes) {
	ready, o := c.ready, c.offer
	duration := e.shop.meanDuration
	horizon := e.horizon()
	e.projection.project(e)
	row.Portion("work_left", e.remaining, e.shop.totalWork).Squash("time_left", horizon, 10*duration)
	row.Contrast("ready_vs_devices", e.window.count(), float64(len(e.shop.Machines)))
	row.Squash("start_gap_fine", o.Start-best.start, duration/8).Squash("start_gap", o.Start-best.start, duration)
	row.Squash("finish_gap", o.Finish-best.finish, duration)
	row.Squash("queueing", o.Start-e.table.Ready[ready.operation.Job], duration)
	row.Squash("start_after_first_finish", o.Start-best.finish, duration/2).Squash("idle", e.idle(o), duration/4)
	row.Squash("path_end_gap", best.end-o.Finish-ready.tail, duration)
	row.Squash("path_after_gap", best.tail-ready.tail, 3*duration)
	row.Portion("path_after", ready.tail, horizon).Count("tasks_after", e.shop.operations[ready.index].after, 6)
	row.Flag("finishes_first", c == e.contest.entries[0])
	e.describeAlternatives(row, c)
	planned := e.plan.compare(e, ready.index, o.machine)
	e.describePlan(row, &planned)
	e.describeRivals(row, c)
	e.describeSuccessors(row, c)
	own := e.projection.visitOf(ready, o)
	e.projection.describeJob(row, own)
	e.projection.describeVisit(row, own)
	switch {
	case e.routing:
		e.describePrices(row, c, &planned, own)
	case e.view == Priced:
		row.Zeros(pricedOfferFeatures)
	}
}

// regretUnit is a mean operation's part of the objective.
func (e *Episode) regretUnit() float64 {
	if e.routing {
		return e.urgency.unit
	}
	return e.stake / float64(len(e.shop.Operations))
}

// describeAlternatives compares an offer with the best of the operation's others, which count as endless if absent.
func (e *Episode) describeAlternatives(row *feature.Rows, c entry) {
	o, duration := c.offer, e.shop.meanDuration
	finish := o.Finish + 1e9*duration
	queued := finish
	regret := o.regret + 1e9*e.regretUnit()
	for i := range c.ready.offers {
		other := &c.ready.offers[i]
		machine := &e.forecast.machines[other.machine]
		if other == o || machine.hidden {
			continue
		}
		regret = min(regret, other.regret)
		finish = min(finish, other.Finish)
		queued = min(queued, other.Finish+machine.queue-other.length*float64(feature.Flag(other == c.ready.best)))
	}
	row.Squash("duration_excess", o.length-c.ready.operation.Shortest, duration/2)
	row.Squash("regret_elsewhere", regret-o.regret, e.regretUnit())
	row.Squash("finish_elsewhere", finish-o.Finish, duration)
	row.Squash("finish_after_queue_elsewhere", queued-o.Finish, 2*duration)
}

// describePlan shows how well it suits the plan that a machine runs an operation.
func (e *Episode) describePlan(row *feature.Rows, c *comparison) {
	var cost, duration float32 = 1, 1
	if c.others {
		cost = feature.Contrast(c.elsewhere, c.cost)
		duration = feature.Contrast(c.shortestElsewhere, c.own.time)
	}
	row.Add("planned_share", float32(c.own.share)).Squash("machine_price", e.plan.prices[c.own.machine], 0.3)
	row.Add("price_elsewhere", cost).Squash("price_excess", max(c.excess, 0)*e.plan.perEnd, 0.01)
	row.Add("duration_elsewhere", duration).Flag("has_other_machines", c.others)
}

// describeRivals compares an entry with the other operations whose best offers want its machine at the same time.
func (e *Episode) describeRivals(row *feature.Rows, c entry) {
	own := c.offer
	duration := e.shop.meanDuration
	latest := e.forecast.pathEnd
	var count, tail float64
	pushed := 0.0           // the latest end of a rival that has to wait
	deferred := math.Inf(1) // the entry's earliest end if it waits instead
	shortest := math.Inf(1)
	for i := 0; e.forecast.machines[own.machine].demand > 1 && i < len(e.window.ready); i++ {
		rival := e.window.ready[i]
		if o := rival.best; rival != c.ready && o.overlaps(own) {
			count++
			tail = max(tail, rival.tail)
			pushed = max(pushed, own.Finish+o.length+rival.tail)
			shortest = min(shortest, o.length)
			deferred = min(deferred, o.Finish+own.length+c.ready.tail)
		}
	}
	if count == 0 { // every difference below is then zero
		tail = c.ready.tail
		pushed = latest
		shortest = own.length
		deferred = latest
	}
	row.Squash("rivals", count, 1).Squash("rival_lateness", pushed-latest, duration)
	row.Squash("yielding_loss", deferred-pushed, duration).Squash("path_after_vs_rivals", c.ready.tail-tail, 2*duration)
	row.Squash("duration_vs_rivals", own.length-shortest, duration)
}

// likelyMachine returns the machine on which an operation is expected to run.
func (e *Episode) likelyMachine(operation int32) int32 {
	if e.routing {
		return e.projection.stopOf(operation).machine
	}
	return e.shop.balance.preferred[operation]
}

// describeSuccessors shows how busy the machines are that an entry and its next two operations will need, and whether
// another job is about to need its own.
func (e *Episode) describeSuccessors(row *feature.Rows, c entry) {
	own := c.offer
	duration := e.shop.meanDuration
	machines := e.forecast.machines
	loadOf := func(machine int32) float32 { return 1 - feature.Squash(e.slack(machine), e.horizon()/4) }
	var nextLoad, nextWait, nextDuration, laterLoad float32
	if next := c.ready.operation.Next; next >= 0 {
		operation := &e.shop.Operations[next]
		machine := e.likelyMachine(next)
		nextLoad = loadOf(machine)
		nextDuration = feature.Contrast(operation.On(machine).Duration, duration)
		nextWait = feature.Squash(machines[machine].free+machines[machine].queue-own.Finish, duration)
		if operation.Next >= 0 {
			laterLoad = loadOf(e.likelyMachine(operation.Next))
		}
	}
	var pushed, blocked float64
	for _, other := range e.window.ready {
		next := other.operation.Next
		if next >= 0 && e.likelyMachine(next) == own.machine && other != c.ready && other.best.Finish < own.Finish {
			pushed = max(pushed, own.Finish+other.tail)
			blocked = max(blocked, own.Finish-other.best.Finish)
		}
	}
	var blockedLateness float32
	if blocked > 0 {
		blockedLateness = 1 + feature.Squash(pushed-e.forecast.pathEnd, duration)
	}
	row.Add("device_load", loadOf(own.machine)).Squash("device_queue", machines[own.machine].queue-own.length, duration)
	row.Add("child_device_load", nextLoad).Add("child_wait", nextWait).Add("child_duration", nextDuration)
	row.Add("grandchild_device_load", laterLoad)
	row.Add("blocked_child_lateness", blockedLateness).Squash("blocked_child_wait", blocked, duration)
}
