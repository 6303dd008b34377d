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
	// unit is the mean objective of a task on the best single device. Rewards and features are in this unit.
	unit float64

	next   []int32 // the next task of each unfinished job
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
	e.restPrices, e.ownPrices = make([]float64, len(e.plan.hosts)), make([]float64, len(e.plan.hosts))
	if e.unit = e.plan.hosts[e.plan.at[0]].price(in.whole) / in.whole.tasks; e.unit < tieBreak {
		e.unit = 1
	}
	for job := range in.data.Jobs {
		e.next = append(e.next, int32(job*in.length))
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

// Estimate implements [envs.Estimator], by the plan's price for the rest of the job.
func (e *episode) Estimate(candidate, option int) float64 {
	return e.priceRest(e.next[candidate])[option]
}

func (e *episode) Step(_ context.Context, candidate, option int) (envs.Outcome, error) {
	if candidate < 0 || candidate >= len(e.next) || option < 0 || option >= len(e.plan.hosts) {
		return envs.Outcome{}, fmt.Errorf("candidate %d and option %d were not offered", candidate, option)
	}
	task := e.next[candidate]
	job, prices := e.instance.job(task), e.priceRest(task)
	gain := prices[e.plan.at[task]] - prices[option] - e.slack[job]
	e.plan.moveRest(task, int32(option))
	e.assignment.Move(task, e.plan.hosts[option].device)
	e.placed++

	e.slack[job], e.priced = 0, -1
	if e.instance.rest[task].tasks > 1 {
		prices = e.priceRest(task + 1)
		e.slack[job] = prices[option] - slices.Min(prices)
		e.next[candidate]++
	} else {
		e.next = slices.Delete(e.next, candidate, candidate+1)
	}
	e.notePlaced(task, option)
	return envs.Outcome{Reward: (gain + e.slack[job]) / e.unit, Done: len(e.next) == 0}, nil
}
