package workflow

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// annealer is simulated annealing on a workflow's order and devices. Trials are placed in a timetable, so its rules
// decide their totals. Most trials are given up early, or before they begin, once a bound shows them to be too poor.
type annealer struct {
	instance *Instance
	rng      *rand.Rand
	aim      aim

	now    schedule
	totals envs.Objectives
	survey

	// The trial differs from now only at the positions from first to last of the order.
	trial       schedule
	first, last int

	table *timetable
	// prefixes[i] has the first i*stride tasks of now placed. Those from fresh on are out of date.
	prefixes      []prefix
	stride, fresh int

	marked []bool  // of each task; all false between moves
	held   []int32 // scratch
}

type schedule struct {
	order  []int32
	device []int32     // of each task
	slots  []envs.Slot // of each task
	load   []float64   // each device's busy seconds, of all its cores
}

type prefix struct {
	table    *timetable
	busyCost float64
}

// aim is a goal in units of the walk's first totals, so that one temperature suits every part of a front.
type aim struct{ envs.Prices }

func newAim(goal envs.Goal, scale, start envs.Objectives) aim {
	// Each total always counts a little. Cost counts more, since a schedule that wastes less has more room to be fast.
	const leastTime, leastCost, overLimit = 0.001, 0.02, 3
	a := aim{goal.Prices(scale)}
	whole := positive(goal.Objective(start.Over(scale)))
	for i, weight := range goal.Weights.Over(scale).Array() {
		total := positive(start.At(i))
		least := leastCost
		if i == 0 {
			least = leastTime
		}
		unit := weight / whole
		excess := 0.0
		if goal.Limits.At(i) > 0 {
			excess = cmp.Or(unit, overLimit/total)
			unit = 0
		}
		a.Unit.Set(i, max(unit, least/total))
		a.Excess.Set(i, excess)
	}
	return a
}

func (a *aim) score(time, cost, third float64) float64 {
	score := a.Unit.Time*time + a.Unit.Cost*cost + a.Unit.Third*third
	if time > a.Limits.Time {
		score += a.Excess.Time * (time - a.Limits.Time)
	}
	if cost > a.Limits.Cost {
		score += a.Excess.Cost * (cost - a.Limits.Cost)
	}
	if third > a.Limits.Third {
		score += a.Excess.Third * (third - a.Limits.Third)
	}
	return score
}

func (in *Instance) newAnnealer() *annealer {
	const prefixes = 8
	tasks := in.Tasks()
	a := &annealer{
		instance: in, now: in.newSchedule(), trial: in.newSchedule(), survey: in.newSurvey(), table: in.newTimetable(),
		stride: tasks/prefixes + 1, marked: make([]bool, tasks),
	}
	for range prefixes {
		a.prefixes = append(a.prefixes, prefix{table: in.newTimetable()})
	}
	return a
}

func (in *Instance) newSchedule() schedule {
	return schedule{
		order: make([]int32, in.Tasks()), device: make([]int32, in.Tasks()), slots: make([]envs.Slot, in.Tasks()),
		load: make([]float64, len(in.devices)),
	}
}

// Begin often changes the devices in use first. Such a move seldom pays until many small ones have followed it.
func (a *annealer) Begin(start envs.Solution, goal envs.Goal, scale envs.Objectives, rng *rand.Rand) int {
	const emptying, swapping, movesForATask, mostMoves = 0.2, 0.2, 20, 2000
	in := a.instance
	a.rng = rng
	copy(a.trial.order, start.Order)
	copy(a.trial.device, start.Choices)
	clear(a.trial.load)
	for task, device := range a.trial.device {
		a.trial.load[device] += in.load(int32(task), device)
	}
	a.first = 0
	a.last = in.Tasks() - 1
	a.fresh = 1
	a.force()
	a.aim = newAim(in.meters.keptGoal(goal), in.meters.kept(scale), a.totals)
	if draw := rng.Float64(); draw < emptying {
		a.emptyDevice()
	} else if draw < emptying+swapping {
		a.swapDevices()
	}
	a.force()
	return min(movesForATask*in.Tasks(), mostMoves)
}

// load returns the seconds of all of a device's cores that a task is worth.
func (in *Instance) load(task, device int32) float64 {
	return in.Duration(task, device) * in.coreShare(task, device)
}

func (a *annealer) changed() bool { return a.first <= a.last }

// force accepts the trial, whatever its score.
func (a *annealer) force() {
	if a.changed() {
		a.place(math.Inf(1))
		a.accept()
	}
}

// Step tries moves until it accepts one, or has tried a few.
func (a *annealer) Step(progress float64) (envs.Objectives, int) {
	// The temperature is a share of what a mean task adds to the score.
	const mostTries, firstShare, cooling = 16, 0.08, 0.2
	temperature := firstShare / float64(len(a.now.order)) * math.Pow(cooling, progress)
	score := a.aim.score(a.totals.Time, a.totals.Cost, a.totals.Third)
	for try := range mostTries {
		a.propose()
		if a.changed() && a.place(score+temperature*a.rng.ExpFloat64()) && a.differs() {
			a.accept()
			return a.instance.meters.listed(a.totals), try + 1
		}
		a.reject()
	}
	return a.instance.meters.listed(a.totals), mostTries
}

func (a *annealer) Solution() envs.Solution {
	a.table.clear()
	for _, task := range a.now.order {
		a.table.Place(task, a.now.device[task])
	}
	return envs.Solution{Objectives: a.table.Objectives(), Order: slices.Clone(a.now.order), Choices: slices.Clone(a.now.device)}
}

// place reports whether the trial scores within a limit, in which case the table holds all of it.
func (a *annealer) place(limit float64) bool {
	in, trial := a.instance, &a.trial
	var longest, busyCost, busyThird float64
	for d, load := range trial.load {
		spec := &in.devices[d]
		busyCost += load * (spec.perLease + spec.perBusy)
		busyThird += spec.third.of(load, load)
		if load > longest {
			longest = load
		}
	}
	if a.aim.score(longest, busyCost, busyThird) > limit {
		return false
	}
	placedCost := a.rewind()
	for i := a.first; i < len(trial.order); i++ {
		task := trial.order[i]
		device := trial.device[task]
		slot := a.table.Place(task, device)
		trial.slots[task] = slot
		placedCost += (slot.Finish - slot.Start) * in.devices[device].price
		end := slot.Finish
		// Past the last change, what follows a task takes as long as before, and idle time that is paid stays so,
		// unless a later task finds a gap. That is rare in an order by starts.
		if i > a.last {
			end += a.tails[task]
		}
		if end > longest {
			longest = end
		}
		cost := busyCost
		if in.machines { // later tasks use much of what is paid for
			cost = max(cost, a.table.totals.Cost)
		} else if i >= a.last {
			cost += a.table.totals.Cost - placedCost
		}
		third := busyThird
		if a.table.totals.Third > third {
			third = a.table.totals.Third
		}
		if a.aim.score(longest, cost, third) > limit {
			return false
		}
	}
	return a.aim.score(a.table.totals.Time, a.table.totals.Cost, a.table.totals.Third) <= limit
}

// rewind fills the table with the tasks before the trial's first change. It returns the cost of their busy time.
func (a *annealer) rewind() (busyCost float64) {
	index := a.first / a.stride
	for ; a.fresh <= index; a.fresh++ {
		p := &a.prefixes[a.fresh]
		p.busyCost = a.repeat(p.table, a.fresh-1, a.fresh*a.stride)
	}
	return a.repeat(a.table, index, a.first)
}

// repeat fills a table with the first tasks of now, from a prefix on. It returns the cost of their busy time.
func (a *annealer) repeat(table *timetable, prefix, count int) (busyCost float64) {
	a.prefixes[prefix].table.Clone(table)
	busyCost = a.prefixes[prefix].busyCost
	for _, task := range a.now.order[prefix*a.stride : count] {
		device, slot := a.now.device[task], a.now.slots[task]
		table.put(task, device, slot)
		busyCost += (slot.Finish - slot.Start) * a.instance.devices[device].price
	}
	return busyCost
}

// differs is false if gaps have undone the trial's change of order.
func (a *annealer) differs() bool {
	return slices.ContainsFunc(a.trial.order[a.first:a.last+1], func(task int32) bool {
		return a.trial.device[task] != a.now.device[task] || a.trial.slots[task] != a.now.slots[task]
	})
}

func (a *annealer) accept() {
	a.totals = a.table.totals
	for _, task := range a.trial.order[a.first:] {
		a.now.device[task], a.now.slots[task] = a.trial.device[task], a.trial.slots[task]
	}
	copy(a.now.load, a.trial.load)
	// Sorting by starts changes no slot, and makes neighbours in the order neighbours in time.
	sortByStart(a.trial.order, a.now.slots)
	same := 0
	for same < a.first && a.trial.order[same] == a.now.order[same] {
		same++
	}
	a.fresh = min(a.fresh, same/a.stride+1)
	copy(a.now.order, a.trial.order)
	a.update(a.instance, &a.now, a.totals.Time)
	a.first, a.last = len(a.now.order), -1
}

func (a *annealer) reject() {
	for i := a.first; i <= a.last; i++ {
		task := a.now.order[i]
		a.trial.order[i], a.trial.device[task] = task, a.now.device[task]
	}
	copy(a.trial.load, a.now.load)
	a.first, a.last = len(a.now.order), -1
}
