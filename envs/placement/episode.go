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
	view       view
	// unit is the plan's first price for an average task. Rewards and features are in this unit.
	unit float64

	next   []int32 // the next task of each unfinished job, in order
	open   []int32 // the hosts on offer: those with room, and of the unused ones only the first of each kind
	placed int
	// slack is, for each job, what the plan would gain by moving the job's rest to its best host, as of the job's
	// latest step. Crediting it at once keeps one job's recovery out of the rewards of the steps in between.
	slack []float64

	priced                int32 // the task that restPrices is for, or -1
	restPrices, ownPrices []float64
}

// Start implements [envs.Instance].
func (in *Instance) Start(_ context.Context, weight envs.Weight) (envs.Episode, error) {
	e := &episode{instance: in, assignment: in.OnCloud(), plan: newPlan(in, weight), slack: make([]float64, in.data.Jobs), priced: -1}
	e.restPrices, e.ownPrices = make([]float64, len(e.plan.hosts)+1), make([]float64, len(e.plan.hosts)+1)
	// A device that costs nothing would make the unit zero, and every other choice infinitely bad.
	if e.unit = max(e.plan.rate, slices.Max(e.plan.rates)/1000); e.unit == 0 {
		e.unit = 1
	}
	for job := range in.data.Jobs {
		e.next = append(e.next, int32(job*in.length))
	}
	for i, h := range e.plan.hosts {
		if h.twin < 0 {
			e.open = append(e.open, int32(i))
		}
	}
	e.startView()
	return e, nil
}

func (e *episode) Objectives() envs.Objectives { return e.assignment.Objectives() }

func (e *episode) priceRest(task int32) []float64 {
	if e.priced != task {
		e.plan.priceRest(e.restPrices, task)
		e.priced = task
	}
	return e.restPrices
}

// lowest returns the least price of a host on offer.
func (e *episode) lowest(prices []float64) float64 {
	best := prices[e.open[0]]
	for _, h := range e.open {
		if prices[h] < best {
			best = prices[h]
		}
	}
	return best
}

// Estimate implements [envs.Estimator], by the plan's price for the rest of the job.
func (e *episode) Estimate(candidate, option int) float64 {
	return e.priceRest(e.next[candidate])[e.open[option]]
}

func (e *episode) Step(_ context.Context, candidate, option int) (envs.Outcome, error) {
	if candidate < 0 || candidate >= len(e.next) || option < 0 || option >= len(e.open) {
		return envs.Outcome{}, fmt.Errorf("candidate %d and option %d were not offered", candidate, option)
	}
	task, host := e.next[candidate], e.open[option]
	job, prices := e.instance.job(task), e.priceRest(task)
	gain := prices[e.plan.at[task]] - prices[host] - e.slack[job]
	e.plan.moveRest(task, host)
	e.assignment.Move(task, e.plan.hosts[host].device)
	e.occupy(option)

	e.slack[job], e.priced = 0, -1
	if e.instance.rest[task].tasks == 1 {
		e.next = slices.Delete(e.next, candidate, candidate+1)
	} else {
		prices = e.priceRest(task + 1)
		e.slack[job] = prices[host] - e.lowest(prices)
		e.next[candidate]++
	}
	e.notePlaced(candidate, task, host)
	return envs.Outcome{Reward: (gain + e.slack[job]) / e.unit, Done: len(e.next) == 0}, nil
}

// occupy counts a task on a host. The first opens the host's next twin, and the last closes the host.
func (e *episode) occupy(option int) {
	index := e.open[option]
	h := &e.plan.hosts[index]
	if h.free == e.instance.capacity {
		if twin := slices.IndexFunc(e.plan.hosts, func(other host) bool { return other.twin == index }); twin >= 0 {
			e.open = append(e.open, int32(twin))
		}
	}
	e.placed++
	if h.free--; h.free == 0 {
		e.open = slices.Delete(e.open, option, option+1)
	}
}
