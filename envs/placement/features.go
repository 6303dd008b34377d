package placement

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

const (
	nodeFeatures      = 8
	candidateFeatures = 6
	optionFeatures    = 9
	stateFeatures     = 2
)

// view holds what the policy sees. Every feature is relative to the instance, so that one policy serves all sizes.
type view struct {
	feature.Tables
	ids        []int32
	hostGaps   []hostGap     // of each host, and then of the pool
	priorities []jobPriority // of each job
	stale      bool          // the priorities are out of date
	waiting    []int32       // each task's predecessors that are not yet placed
	outdated   []int32       // tasks whose features, if they are candidates, have changed
}

// hostGap is how far a host is behind the best in its price for a mean task, on two scales, and in latency. It
// holds for a whole episode.
type hostGap struct{ priceFine, price, latency float32 }

// jobPriority is zero for a job that has begun. Otherwise it says what the plan would gain by beginning the job on
// its best host, and how much worse the second best is.
type jobPriority struct{ notBegun, gain, regret float32 }

func (e *episode) startView() {
	in, hosts := e.instance, e.plan.hosts
	e.waiting = make([]int32, in.Tasks())
	for t := range e.waiting {
		e.waiting[t] = int32(len(in.predecessors.Of(int32(t))))
	}
	e.priorities = make([]jobPriority, in.data.Jobs)
	e.stale = true
	e.CandidateRows.Values = make([]float32, in.data.Jobs*candidateFeatures)
	best := slices.Min(e.plan.taskPrices)
	nearest := hosts[0].perHop
	for _, h := range hosts {
		nearest = min(nearest, h.perHop)
	}
	e.hostGaps = make([]hostGap, len(hosts)+1)
	for i, h := range hosts {
		gap := &e.hostGaps[i]
		excess := e.plan.taskPrices[i] - best
		gap.priceFine = feature.Squash(excess, e.unit/50)
		gap.price = feature.Squash(excess, e.unit)
		gap.latency = feature.Squash(h.perHop-nearest, 4*e.unit)
	}
}

func (e *episode) Graph() envs.Graph {
	if e.NodeRows.Values == nil {
		e.instance.describeNodes(&e.NodeRows)
	}
	return envs.Graph{Nodes: e.instance.Tasks(), Features: e.NodeRows.Values, Edges: e.instance.data.Edges}
}

func (in *Instance) describeNodes(row *feature.Rows) {
	row.Reset(in.Tasks() * nodeFeatures)
	meanWork := max(in.whole.work/in.whole.tasks, math.SmallestNonzeroFloat64)
	for t, work := range in.data.Work {
		before := float64(len(in.predecessors.Of(int32(t))))
		after := float64(len(in.successors.Of(int32(t))))
		row.Add("work", 2*feature.Squash(work, meanWork)).Add("predecessors", 2*feature.Squash(before, 2))
		row.Add("successors", 2*feature.Squash(after, 2)).Add("is_root", feature.Flag(before == 0))
		row.Add("job_left", float32(in.rest[t].tasks)/float32(in.jobLength(in.job(int32(t))))).Add("index", float32(t)/float32(in.Tasks()))
		row.Add("is_placed", 0).Add("host_price_gap", 0) // set by notePlaced
	}
}

// notePlaced follows a step. The candidate has moved on to its job's next task, or is gone.
func (e *episode) notePlaced(candidate int, task, host int32) {
	if e.instance.beginsJob(task) {
		e.priorities[e.instance.job(task)] = jobPriority{}
		e.stale = true
	}
	row := e.Graph().Features[int(task)*nodeFeatures:]
	row[6], row[7] = 1, e.hostGaps[host].price // is_placed and host_price_gap
	if rows := &e.CandidateRows; len(rows.Values) > len(e.next)*candidateFeatures {
		rows.Values = slices.Delete(rows.Values, candidate*candidateFeatures, (candidate+1)*candidateFeatures)
	}
	e.outdated = append(e.outdated, task+1)
	for _, s := range e.instance.successors.Of(task) {
		e.waiting[s]--
		if s != task+1 {
			e.outdated = append(e.outdated, s)
		}
	}
}

// describeCandidate rewrites one candidate's features.
func (e *episode) describeCandidate(candidate int) {
	task := e.next[candidate]
	row := e.CandidateRows.From(candidate * candidateFeatures)
	job := e.instance.job(task)
	p := e.priorities[job]
	row.Add("awaits_predecessor", feature.Flag(e.waiting[task] > 0)).Squash("move_gain", e.moveGain[job], e.unit)
	row.Add("planned_host_price_gap", e.hostGaps[e.plan.at[task]].price)
	row.Add("job_not_begun", p.notBegun).Add("begin_gain", p.gain).Add("second_host_regret", p.regret)
}

func (e *episode) Candidates() envs.Candidates {
	if e.stale {
		e.updatePriorities()
	}
	for _, task := range e.outdated {
		if candidate, offered := slices.BinarySearch(e.next, task); offered {
			e.describeCandidate(candidate)
		}
	}
	e.outdated = e.outdated[:0]
	var gain float64
	for _, own := range e.moveGain {
		gain += own
	}
	e.StateRow.Reset(stateFeatures).Add("tasks_left", 1-float32(e.placed)/float32(len(e.waiting)))
	e.StateRow.Squash("mean_move_gain", gain/float64(len(e.moveGain)), e.unit)
	return envs.Candidates{Nodes: e.next, Features: e.CandidateRows.Values, State: e.StateRow.Values}
}

// Options compares each host with the best for the rest of the task's job, and for the task alone.
func (e *episode) Options(candidate int) envs.Options {
	task := e.next[candidate]
	row := e.OptionRows.Reset(len(e.open) * optionFeatures)
	rest := e.priceRest(task)
	own := e.ownPrices
	e.plan.priceTask(own, task)
	hosts := e.hostsFor(task)
	bestRest, bestOwn := lowest(rest, hosts), lowest(own, hosts)
	e.ids = e.ids[:0]
	for _, h := range hosts {
		var occupancy float32
		if pool := e.plan.pool; pool != nil {
			occupancy = float32(min(pool.held[h]/pool.limit[h], 2))
		}
		regret := rest[h] - bestRest
		gap := e.hostGaps[h]
		e.ids = append(e.ids, e.plan.hosts[h].device)
		row.Squash("job_regret_fine", regret, e.unit/10).Squash("job_regret", regret, 2*e.unit)
		row.Squash("job_regret_coarse", regret, 40*e.unit).Squash("task_regret", own[h]-bestOwn, 4*e.unit)
		row.Add("is_planned_host", feature.Flag(h == e.plan.at[task])).Add("occupancy", occupancy)
		row.Add("price_gap_fine", gap.priceFine).Add("price_gap", gap.price).Add("latency_gap", gap.latency)
	}
	return envs.Options{IDs: e.ids, Features: row.Values}
}

// updatePriorities prices the jobs that have not begun. Their prices change little except when another job begins.
func (e *episode) updatePriorities() {
	for candidate, task := range e.next {
		if !e.instance.beginsJob(task) {
			continue
		}
		prices := e.priceRest(task)
		hosts := e.hostsFor(task)
		best := math.Inf(1)
		second := math.Inf(1)
		for _, h := range hosts {
			best, second = min(best, prices[h]), min(second, max(best, prices[h]))
		}
		if len(hosts) == 1 {
			second = best
		}
		gain := feature.Squash(prices[e.plan.at[task]]-best, 4*e.unit)
		e.priorities[e.instance.job(task)] = jobPriority{notBegun: 1, gain: gain, regret: feature.Squash(second-best, 2*e.unit)}
		e.describeCandidate(candidate)
	}
	e.stale = false
}
