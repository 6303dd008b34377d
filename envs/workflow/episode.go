package workflow

import (
	"context"
	"math"

	"github.com/ppotrain/ppotrain/envs"
)

// rewardScale is the reward for saving as much as the first outlook's whole objective.
const rewardScale = 10

type episode struct {
	instance *Instance
	weight   envs.Weight
	// What a second of makespan and a unit of cost add to the objective.
	perTime, perCost float64
	// pace is the seconds that a unit of work takes, and paceRate its price, on the best device for a lone chain.
	pace, paceRate float64
	tick           float64 // the seconds of a mean task at that pace
	initial        float64 // the first outlook's objective; positive

	table     *timetable
	placed    int
	remaining float64 // work
	window    window
	outlook   outlook
	joins     []join // of each task
	view      view
}

// join is what is known of a task's inputs from the parents that are placed.
type join struct {
	latest float64 // finish
	device int32   // that holds the largest input
	bytes  float64 // of that input
}

// Start implements [envs.Instance].
func (in *Instance) Start(_ context.Context, weight envs.Weight) (envs.Episode, error) {
	if in.meanRate() == 0 {
		weight = 1 // nothing has a price, so only time can be traded
	}
	e := &episode{
		instance: in, weight: weight, perTime: weight.Time() / in.scale.Time, perCost: weight.Cost() / in.scale.Cost,
		table: in.newTimetable(), remaining: in.totalWork, joins: make([]join, in.Tasks()),
	}
	best := math.Inf(1)
	for _, index := range in.byRate {
		d := &in.devices[index]
		if value := (e.perTime + e.perCost*d.price) / d.speed; value < best {
			best, e.pace, e.paceRate = value, 1/d.speed, d.price/d.speed
		}
	}
	e.tick = in.meanWork * e.pace
	e.outlook.devices = make([]deviceOutlook, len(in.devices))
	for d := range in.devices {
		e.outlook.devices[d].hidden = in.devices[d].spare
		if in.balance != nil {
			e.outlook.devices[d].load, e.outlook.devices[d].forced = in.balance.loads[d], in.balance.forced[d]
		}
	}
	e.openWindow()
	e.look()
	e.initial = positive(e.outlook.objective)
	return e, nil
}

func (e *episode) Objectives() envs.Objectives { return e.table.totals }

// Estimate implements [envs.Estimator].
func (e *episode) Estimate(_, option int) float64 { return e.view.offers[option].regret }

func (e *episode) Step(_ context.Context, candidate, option int) (envs.Outcome, error) {
	in, p, device := e.instance, e.window.prospects[candidate], e.view.offers[option].device
	slot := e.table.Place(p.index, device)
	e.placed, e.remaining = e.placed+1, max(e.remaining-p.task.work, 0)
	if twin := in.devices[device].twin; twin >= 0 {
		e.outlook.devices[twin].hidden = false
	}
	if in.balance != nil {
		for d, share := range in.balance.sharesOf(p.index) {
			e.outlook.devices[d].load -= float64(share)
		}
		if p.task.choices == 1 {
			e.outlook.devices[device].forced -= p.task.shortest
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

	before := e.outlook.objective
	e.look()
	return envs.Outcome{Reward: rewardScale * (before - e.outlook.objective) / e.initial, Done: e.placed == in.Tasks()}, nil
}
