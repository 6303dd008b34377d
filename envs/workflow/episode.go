package workflow

import (
	"context"
	"math"

	"github.com/ppotrain/ppotrain/envs"
)

// rewardScale is the reward for saving as much as the first forecast's whole objective.
const rewardScale = 10

type episode struct {
	instance *Instance
	weight   envs.Goal
	deadline float64 // up to which time is free
	// What a second of makespan and a unit of cost add to the objective.
	perTime, perCost float64
	// What a unit of work takes and costs on the reference device, which is the best one for a lone chain of tasks.
	secondsPerWork, costPerWork float64
	meanDuration                float64 // the seconds of a mean task on that device
	initial                     float64 // the first forecast's objective; positive

	table *timetable
	// billed gives the totals. It is table, unless the episode is played on a blend of two kinds of cost.
	billed    *timetable
	placed    int
	remaining float64 // work
	window    window
	forecast  forecast
	joins     []join // of each task
	view
}

// join is what is known of a task's inputs from the parents that are placed.
type join struct {
	latest float64 // finish
	device int32   // that holds the largest input
	bytes  float64 // of that input
}

// Start implements [envs.Instance].
func (in *Instance) Start(ctx context.Context, goal envs.Goal) (envs.Episode, error) {
	if in.features == Shop {
		return in.asShop.Start(ctx, envs.Only(0))
	}
	goal = in.meters.keptGoal(goal)
	if !in.meters.hasThird() {
		return in.features.show(in.newEpisode(goal)), nil
	}
	blend, reduced := in.blended(goal)
	e := blend.newEpisode(reduced)
	e.billed = in.newTimetable()
	return in.features.show(e), nil
}

// newEpisode takes a goal in time and one cost.
func (in *Instance) newEpisode(goal envs.Goal) *episode {
	weight := goal
	if in.meanRate() == 0 {
		weight = envs.Only(0) // nothing has a price, so only time can be traded
	}
	e := &episode{
		instance: in, weight: weight, deadline: goal.Limits.Time,
		perTime: weight.Weights.Time / in.scale.Time, perCost: weight.Weights.Cost / in.scale.Cost,
		table: in.newTimetable(), remaining: in.totalWork, joins: make([]join, in.Tasks()),
	}
	e.billed = e.table
	best := math.Inf(1)
	for _, index := range in.byRate {
		d := &in.devices[index]
		if value := (e.perTime + e.perCost*d.price) / d.speed; value < best {
			best = value
			e.secondsPerWork = 1 / d.speed
			e.costPerWork = d.price / d.speed
		}
	}
	if in.machines && in.criticalWork == positive(in.criticalWork) {
		path := in.pathAlone(e.perTime, e.perCost)
		e.secondsPerWork = positive(path.Time) / in.criticalWork
		e.costPerWork = path.Cost / in.criticalWork
	}
	e.meanDuration = in.meanWork * e.secondsPerWork
	e.forecast.devices = make([]deviceForecast, len(in.devices))
	for d := range in.devices {
		device := &e.forecast.devices[d]
		device.hidden = in.devices[d].duplicate
		if in.balance != nil {
			device.load, device.forced = in.balance.loads[d], in.balance.forced[d]
		}
	}
	for task := int32(0); in.machines && int(task) < in.Tasks(); task++ {
		e.addFittingWork(task, in.tasks[task].work)
	}
	e.openWindow()
	e.updateForecast()
	e.initial = positive(e.forecast.objective)
	return e
}

func (e *episode) Objectives() envs.Objectives { return e.billed.Objectives() }

// Estimate implements [envs.Estimator].
func (e *episode) Estimate(_, option int) float64 { return e.offers[option].regret }

func (e *episode) Step(_ context.Context, candidate, option int) (envs.Outcome, error) {
	in := e.instance
	p := e.window.candidates[candidate]
	device := e.offers[option].device
	slot := e.table.Place(p.index, device)
	if e.billed != e.table {
		e.billed.put(p.index, device, slot)
	}
	e.placed++
	e.remaining = max(e.remaining-p.task.work, 0)
	if next := in.devices[device].nextIdentical; next >= 0 {
		e.forecast.devices[next].hidden = false
	}
	if in.machines {
		e.addFittingWork(p.index, -p.task.work)
	}
	if in.balance != nil {
		for d, share := range in.balance.sharesOf(p.index) {
			e.forecast.devices[d].load -= float64(share)
		}
		if p.task.choices == 1 {
			e.forecast.devices[device].forced -= p.task.shortest
		}
	}
	for i, child := range in.children.of(p.index) {
		j := &e.joins[child]
		j.latest = max(j.latest, slot.Finish)
		if bytes := in.children.bytesOf(p.index)[i]; bytes > j.bytes {
			j.device, j.bytes = device, bytes
		}
	}
	e.notePlaced(p.index)
	e.slideWindow(candidate, device)

	before := e.forecast.objective
	e.updateForecast()
	reward := rewardScale * (before - e.forecast.objective) / e.initial
	return envs.Outcome{Reward: reward, Done: e.placed == in.Tasks()}, nil
}
