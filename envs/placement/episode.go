package placement

import (
	"context"
	"fmt"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

type episode struct {
	instance   *Instance
	assignment *Assignment
	plan       plan
	view
	// unit is the plan's first price for an average task. Rewards and features are in this unit.
	unit float64

	next   []int32 // the next task of each unfinished job, in order
	open   []int32 // the hosts on offer: those with room, and of the unused ones only the first of each kind
	roomy  []int32 // scratch
	placed int
	// moveGain is, for each job, what the plan would gain by moving the job's rest to its best host, as of the
	// job's latest step. It is rewarded at once, so that it does not add noise to the rewards of other jobs' steps.
	moveGain []float64

	quotes    []quote // of the jobs, several of which may share one
	ownPrices []float64
}

// quote is the price of a job's rest on each host. It holds until the plan changes, which few steps make it do.
type quote struct {
	task   int32 // the first of that rest
	moves  int   // of the plan, when it was priced
	prices []float64
}

// mostQuotes bounds their memory.
const mostQuotes = 64

// Start implements [envs.Instance].
func (in *Instance) Start(_ context.Context, weight envs.Goal) (envs.Episode, error) {
	e := &episode{instance: in, assignment: in.OnCloud(), plan: newPlan(in, weight)}
	e.moveGain = make([]float64, in.data.Jobs)
	e.ownPrices = make([]float64, len(e.plan.hosts)+1)
	e.quotes = make([]quote, min(in.data.Jobs, mostQuotes))
	for i := range e.quotes {
		e.quotes[i] = quote{task: -1, prices: make([]float64, len(e.plan.hosts)+1)}
	}
	// A device that costs nothing would make the unit zero, and every other choice infinitely bad.
	e.unit = max(e.plan.meanTaskPrice, slices.Max(e.plan.taskPrices)/1000)
	if e.unit == 0 {
		e.unit = 1
	}
	e.next = slices.Clone(in.starts[:in.data.Jobs])
	for i, h := range e.plan.hosts {
		if h.previous < 0 {
			e.open = append(e.open, int32(i))
		}
	}
	e.startView()
	return e, nil
}

func (e *episode) Objectives() envs.Objectives { return e.assignment.Objectives() }

func (e *episode) priceRest(task int32) []float64 {
	q := &e.quotes[e.instance.job(task)%mostQuotes]
	if q.task != task || q.moves != e.plan.moves {
		e.plan.priceRest(q.prices, task)
		q.task, q.moves = task, e.plan.moves
	}
	return q.prices
}

// hostsFor returns the hosts on offer that have room for a task. The result holds until the next call.
func (e *episode) hostsFor(task int32) []int32 {
	if e.instance.demands == nil {
		return e.open
	}
	e.roomy = e.roomy[:0]
	for _, h := range e.open {
		if e.plan.hosts[h].free >= e.instance.demands[task] {
			e.roomy = append(e.roomy, h)
		}
	}
	return e.roomy
}

// lowest returns the least price of some hosts.
func lowest(prices []float64, hosts []int32) float64 {
	best := prices[hosts[0]]
	for _, h := range hosts {
		if prices[h] < best {
			best = prices[h]
		}
	}
	return best
}

// Estimate implements [envs.Estimator], by the plan's price for the rest of the job.
func (e *episode) Estimate(candidate, option int) float64 {
	task := e.next[candidate]
	return e.priceRest(task)[e.hostsFor(task)[option]]
}

func (e *episode) Step(_ context.Context, candidate, option int) (envs.Outcome, error) {
	if candidate < 0 || candidate >= len(e.next) || option < 0 || option >= len(e.hostsFor(e.next[candidate])) {
		return envs.Outcome{}, fmt.Errorf("candidate %d and option %d were not offered", candidate, option)
	}
	task, host := e.next[candidate], e.hostsFor(e.next[candidate])[option]
	job := e.instance.job(task)
	prices := e.priceRest(task)
	gain := prices[e.plan.at[task]] - prices[host] - e.moveGain[job]
	e.plan.moveRest(task, host)
	e.assignment.Move(task, e.plan.hosts[host].device)
	e.occupy(host, task)

	e.moveGain[job] = 0
	if e.instance.rest[task].tasks == 1 {
		e.next = slices.Delete(e.next, candidate, candidate+1)
	} else {
		prices = e.priceRest(task + 1)
		e.moveGain[job] = prices[host] - lowest(prices, e.hostsFor(task+1))
		e.next[candidate]++
	}
	e.notePlaced(candidate, task, host)
	return envs.Outcome{Reward: (gain + e.moveGain[job]) / e.unit, Done: len(e.next) == 0}, nil
}

// occupy counts a task on a host. Its first task puts the next identical host on offer, and its last withdraws it.
func (e *episode) occupy(index, task int32) {
	h := &e.plan.hosts[index]
	if !h.used {
		h.used = true
		if next := slices.IndexFunc(e.plan.hosts, func(o host) bool { return o.previous == index }); next >= 0 {
			e.open = append(e.open, int32(next))
		}
	}
	e.placed++
	h.free -= e.instance.demand(task)
	if h.free < e.instance.least {
		e.open = slices.DeleteFunc(e.open, func(other int32) bool { return other == index })
	}
}
