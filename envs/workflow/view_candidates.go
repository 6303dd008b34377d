package workflow

import (
	"math"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// extremes holds the best values among the candidates, which each one is compared with.
type extremes struct {
	start, finish, netCost float64 // the least
	end, tail, depth, rank float64 // the most
}

// netCost is the charge and the opportunity cost of a candidate's best offer, less the value of the work done.
func (e *episode) netCost(p *readyTask) float64 {
	f, o := &e.forecast, p.best
	return e.perCost*o.charge + f.devices[o.device].opportunityCost*e.taken(o) - f.workValue*p.task.work
}

func (e *episode) extremes() extremes {
	x := extremes{start: math.Inf(1), finish: math.Inf(1), netCost: math.Inf(1)}
	for _, p := range e.window.candidates {
		x.start, x.finish = min(x.start, p.best.Start), min(x.finish, p.best.Finish)
		x.end = max(x.end, p.best.Finish+p.tail)
		x.tail = max(x.tail, p.tail+p.task.work*e.secondsPerWork)
		x.netCost = min(x.netCost, e.netCost(p))
		x.depth = max(x.depth, p.task.depth)
		x.rank = max(x.rank, p.task.rank)
	}
	return x
}

// Candidates describes each task by its best offer. A gap is its distance from the best of the candidates.
func (e *episode) Candidates() envs.Candidates {
	row := e.CandidateRows.Reset(len(e.window.candidates) * (candidateFeatures + moreCandidateFeatures))
	best := e.extremes()
	duration := e.meanDuration
	cost := e.meanTaskCost()
	weight := feature.Weight(e.weight)
	left := feature.Portion(e.remaining, e.instance.totalWork)
	horizon := e.horizon()
	e.tasks = e.tasks[:0]
	for _, p := range e.window.candidates {
		o, t := p.best, p.task
		end := o.Finish + p.tail
		second := float32(1)
		if !math.IsInf(p.secondRegret, 1) {
			second = feature.Squash(p.secondRegret-o.regret, cost)
		}
		e.tasks = append(e.tasks, p.index)
		row.Add("weight", weight).Add("work_left", left)
		row.Squash("start_gap_fine", o.Start-best.start, duration/8).Squash("start_gap", o.Start-best.start, duration)
		row.Squash("earliest_start_gap", p.start-e.forecast.earliest, duration/2)
		row.Squash("finish_gap", o.Finish-best.finish, duration)
		row.Squash("start_after_first_finish", o.Start-best.finish, duration/2)
		row.Squash("queueing", o.Start-p.arrival, duration)
		row.Squash("path_end_gap", best.end-end, duration).Squash("path_slack", e.forecast.makespan-end, horizon/4)
		row.Squash("rank_gap", best.rank-t.rank, duration/4).Portion("rank", t.rank, best.rank)
		row.Portion("path_after", p.tail, best.tail).Portion("tasks_after", t.depth, best.depth)
		row.Contrast("duration", o.length, duration).Squash("duration_excess", o.length-t.shortest, duration/2)
		row.Squash("idle", e.idle(o), duration/4).Squash("idle_cost", e.idleCost(o), cost/8)
		row.Flag("fills_gap", e.fillsGap(o)).Squash("net_cost_gap", e.netCost(p)-best.netCost, cost)
		row.Add("second_device_regret", second)
		e.describeRivals(row, p, best.end)
		e.describeRoute(row, p, best.end)
		if e.instance.features == Full {
			e.describeRequest(row, p)
			e.describeDeadline(row)
		}
	}
	e.describeState()
	return envs.Candidates{Nodes: e.tasks, Features: row.Values, State: e.StateRow.Values}
}

// describeRivals compares a candidate with the others that want its device at the same time. latest is the end of
// the longest path of any candidate.
func (e *episode) describeRivals(row *feature.Rows, p *readyTask, latest float64) {
	own := p.best
	device := &e.forecast.devices[p.best.device]
	duration := e.meanDuration
	var count, tail, pushed float64                // pushed is the latest end of a rival that has to wait
	shortest, deferred := math.Inf(1), math.Inf(1) // deferred is the candidate's earliest end if it waits instead
	for i := 0; device.demand > 1 && i < len(e.window.candidates); i++ {
		rival := e.window.candidates[i]
		if o := rival.best; rival != p && o.overlaps(own) {
			count++
			tail, pushed = max(tail, rival.tail), max(pushed, own.Finish+o.length+rival.tail)
			shortest = min(shortest, o.length)
			deferred = min(deferred, o.Finish+own.length+p.tail)
		}
	}
	if count == 0 { // every difference below is then zero
		tail = p.tail
		pushed = latest
		shortest = own.length
		deferred = latest
	}
	row.Squash("rivals", count, 1).Squash("rival_lateness", pushed-latest, duration)
	row.Squash("yielding_loss", deferred-pushed, duration).Squash("path_after_vs_rivals", p.tail-tail, 2*duration)
	row.Squash("duration_vs_rivals", own.length-shortest, duration)
}

// describeRoute shows, where there is a table of durations, how busy the devices are that a candidate and its
// critical descendants will need, and whether another candidate's critical child is about to need its own.
func (e *episode) describeRoute(row *feature.Rows, p *readyTask, latest float64) {
	var load, queue, childLoad, childWait, childDuration, grandchildLoad, blockedLateness, blockedWait float32
	if b := e.instance.balance; b != nil {
		in, own, duration := e.instance, p.best, e.meanDuration
		scale := e.horizon() / 4
		loadOf := func(device int32) float32 { return 1 - feature.Squash(e.slack(device), scale) }
		load = loadOf(own.device)
		queue = feature.Squash(e.forecast.devices[own.device].queue-own.length, duration)
		if child := p.task.criticalChild; child >= 0 {
			d := b.preferred[child]
			childLoad = loadOf(d)
			childDuration = feature.Contrast(in.Duration(child, d), duration)
			childWait = feature.Squash(e.forecast.devices[d].free+e.forecast.devices[d].queue-own.Finish, duration)
			if grandchild := in.tasks[child].criticalChild; grandchild >= 0 {
				grandchildLoad = loadOf(b.preferred[grandchild])
			}
		}
		var pushed, blocked float64
		for _, other := range e.window.candidates {
			child := other.task.criticalChild
			if child >= 0 && b.preferred[child] == own.device && other.best.Finish < own.Finish {
				pushed = max(pushed, own.Finish+other.tail)
				blocked = max(blocked, own.Finish-other.best.Finish)
			}
		}
		if blocked > 0 {
			blockedLateness = 1 + feature.Squash(pushed-latest, duration)
			blockedWait = feature.Squash(blocked, duration)
		}
	}
	row.Add("device_load", load).Add("device_queue", queue).Add("child_device_load", childLoad)
	row.Add("child_wait", childWait).Add("child_duration", childDuration).Add("grandchild_device_load", grandchildLoad)
	row.Add("blocked_child_lateness", blockedLateness).Add("blocked_child_wait", blockedWait)
}
