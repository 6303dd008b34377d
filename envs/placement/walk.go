package placement

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

const (
	// movesPerTask makes walks short, so that each soon builds on what the others found.
	movesPerTask = 15
	// The range of a walk's first temperature, and the price of a task beyond a capacity, in hops.
	coolest, hottest, overflowPrice = 0.006, 0.06, 0.06
	// drawMoves is what drawing a part counts for, beside one move for each task that is shifted.
	drawMoves = 3
)

// walker is simulated annealing on parts of the graph. A step tries to move one part. If that overfills a device, it
// moves further parts out until every device is within its capacity, and is then judged as a whole.
type walker struct {
	*adjacency
	rng *rand.Rand

	prices envs.Prices
	// hop is a usual latency and heat is the first temperature, both in the goal's units.
	hop, heat float64

	state
	devices []int32   // by task
	held    []float64 // the demand on each device
	trail   []shift   // the present step's
	before  state     // as the step began
	refused bool      // the step is to be undone, once the search has seen where it led
	origin  *site     // the device that the step's first part left
	weighed int       // moves in the step, also those that were undone

	// A growing part takes the tasks in queue first. It takes a random one of forks, which cut more edges, only then.
	queue, forks []int32
}

// state is what a walker's devices add up to.
type state struct {
	totals envs.Objectives
	// overflow is the demand beyond the devices' capacities, and spill is what the totals would gain if as many
	// average tasks went to the step's origin, cutting no edge.
	overflow float64
	spill    envs.Objectives
}

// shift records that a task left a device.
type shift struct{ task, from int32 }

func (t *adjacency) newWalker() envs.Walker {
	return &walker{adjacency: t, held: make([]float64, len(t.sites))}
}

func (w *walker) Begin(start envs.Solution, goal envs.Goal, scale envs.Objectives, rng *rand.Rand) (moves int) {
	w.rng = rng
	w.state = state{totals: start.Objectives}
	w.refused = false
	w.prices = goal.Prices(scale)
	w.devices = append(w.devices[:0], start.Choices...)
	clear(w.held)
	latency := 0.0
	for task, device := range w.devices {
		w.held[device] += w.tasks[task].demand
		latency += w.sites[device].latency
	}
	w.hop = w.prices.Unit.Time * (latency/float64(len(w.devices)) + w.latency) / 2
	w.heat = w.hop * hottest * math.Pow(coolest/hottest, rng.Float64())
	return movesPerTask * len(w.devices)
}

func (w *walker) Solution() envs.Solution {
	return envs.Solution{Objectives: w.instance.totals(w.devices), Choices: slices.Clone(w.devices)}
}

func (w *walker) Step(progress float64) (envs.Objectives, int) {
	if w.refused {
		w.undo(0, w.before)
	}
	w.trail = w.trail[:0]
	w.before = w.state
	w.weighed = drawMoves
	bar := w.score() + w.heat*(1-progress)*w.rng.ExpFloat64()
	w.propose()
	if w.overflow > 0 {
		w.makeRoom(bar)
	}
	if w.overflow > 0 {
		w.undo(0, w.before)
	}
	w.refused = w.score() > bar
	return w.totals, w.weighed
}

// score is the goal's, with a price on overflow.
func (w *walker) score() float64 {
	time, cost := w.totals.Time+w.spill.Time, w.totals.Cost+w.spill.Cost
	p := &w.prices
	score := p.Unit.Time*time + p.Unit.Cost*cost + w.penalty()
	if time > p.Limits.Time {
		score += p.Excess.Time * (time - p.Limits.Time)
	}
	if cost > p.Limits.Cost {
		score += p.Excess.Cost * (cost - p.Limits.Cost)
	}
	return score
}

func (w *walker) penalty() float64 { return overflowPrice * w.hop * w.overflow }

// edgesTo counts a task's neighbours on each of two devices.
func (w *walker) edgesTo(task, a, b int32) (onA, onB int) {
	for _, other := range w.neighbours.Of(task) {
		device := w.devices[other]
		if device == a {
			onA++
		}
		if device == b {
			onB++
		}
	}
	return onA, onB
}

// shift moves a task, given the edges that this cuts and joins. An edge within a device saves that device's latency,
// whichever way it points.
func (w *walker) shift(task, to int32, cut, joined int) {
	from := w.devices[task]
	source := &w.sites[from]
	target := &w.sites[to]
	t := &w.tasks[task]
	w.totals.Time += t.work*(target.perWork-source.perWork) +
		(t.inputs-float64(joined))*target.latency - (t.inputs-float64(cut))*source.latency
	w.totals.Cost += target.mean.Cost - source.mean.Cost
	if excess := w.held[from] - source.limit; excess > 0 {
		w.spillFrom(source, -min(excess, t.demand))
	}
	w.held[from] -= t.demand
	w.held[to] += t.demand
	if excess := w.held[to] - target.limit; excess > 0 {
		w.spillFrom(target, min(excess, t.demand))
	}
	w.devices[task] = to
	w.trail = append(w.trail, shift{task, from})
	w.weighed++
}

func (w *walker) spillFrom(full *site, demand float64) {
	w.overflow += demand
	if w.overflow == 0 {
		w.spill = envs.Objectives{}
		return
	}
	w.spill.Time += demand * (w.origin.mean.Time - full.mean.Time)
	w.spill.Cost += demand * (w.origin.mean.Cost - full.mean.Cost)
}

// undo keeps the step's first shifts, which had led to a state.
func (w *walker) undo(kept int, then state) {
	for _, s := range slices.Backward(w.trail[kept:]) {
		w.held[w.devices[s.task]] -= w.tasks[s.task].demand
		w.held[s.from] += w.tasks[s.task].demand
		w.devices[s.task] = s.from
	}
	w.trail, w.state = w.trail[:kept], then
}
