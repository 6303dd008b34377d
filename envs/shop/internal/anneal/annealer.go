package anneal

import (
	"math"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// annealer is simulated annealing for any goal.
type annealer struct {
	graph
	slopes
	jobs []job
	// idlePower is that of all machines, and overdue the tardiness that jobs have at time 0.
	idlePower, overdue       float64
	meanWeight, meanDuration float64
	reach                    ticks // how much earlier than it starts an operation looks for a place on another machine

	goal              Goal
	rng               *rand.Rand
	now, trial        standing
	endPeak, loadPeak peak
	// peakCount is how many machines the peaks are the mean of.
	peakCount, loadCount float64
	// unit is about what a move changes the score by.
	unit, temperature float64
	heat              float64 // as in [Walk]
	neutral           float64 // the share that is tried of the moves which are estimated to change nothing
	cooledAt          float64 // the progress for which the temperature is set
	effort            int     // in this walk, in moves
	run               []int32 // scratch
}

type job struct {
	last         int32
	release, due ticks
	weight       float64
}

func newAnnealer(shop *floor.Shop) *annealer {
	a := &annealer{graph: newGraph(shop)}
	a.pressure = make([]float64, len(a.nodes))
	a.latest = make([]ticks, len(a.nodes))
	a.now.ends = make([]ticks, len(shop.Machines))
	a.trial.ends = make([]ticks, len(shop.Machines))
	for _, j := range shop.Jobs {
		due := a.ticks(min(max(j.Due, 0), a.time(never)))
		a.jobs = append(a.jobs, job{last: j.End - 1, release: a.ticks(j.Release), due: due, weight: j.Weight})
		a.meanWeight += j.Weight / float64(len(shop.Jobs))
		a.overdue += j.Weight * max(-j.Due, 0)
	}
	for _, machine := range shop.Machines {
		a.idlePower += machine.IdlePower
	}
	return a
}

func (a *annealer) begin(start floor.Schedule, goal Goal, rng *rand.Rand) {
	a.goal = goal
	a.rng = rng
	a.effort = 0
	a.set(start)
	a.assess(&a.now)
	a.meanDuration = a.now.totals[floor.Workload] / float64(a.operations)
	a.reach = a.ticks(reachBack * a.meanDuration)
	a.unit = a.typicalChange()
	a.cool(0)
}

// typicalChange returns about what a move changes the score by: the price of a mean duration's delay, and of the
// difference between an operation's mode and the nearest in price.
func (a *annealer) typicalChange() float64 {
	var of floor.Totals
	for o := range floor.Objectives {
		of[o] = a.goal.Prices[o] + (a.goal.steepest(o)-a.goal.Prices[o])/4
	}
	prices := a.shop.Price(of)
	machines := float64(len(a.load))
	delay := lateUnit*of[floor.Tardiness]*a.meanWeight + flowUnit*prices.Flow +
		(makespanUnit*prices.Makespan+loadUnit*of[floor.MaxWorkload])/machines
	var routing float64
	for op := range a.shop.Operations {
		o, modes := &a.nodes[op], a.shop.Operations[op].Modes
		for i := range modes {
			routing += math.Abs(prices.Mode(&modes[i])-prices.Mode(o.mode)) / float64(max(len(modes)-1, 1))
		}
		routing += math.Abs(prices.Busy[o.machine]) * a.time(o.setup)
	}
	return delay*a.meanDuration + modeUnit*routing/float64(a.operations)
}

// cool sets the temperature and the peaks for a point of the walk. The longer the walk turns out to be, the hotter
// it is at first. A move takes time in proportion to the operations, so a walk that cannot afford to move each of them
// many times is colder throughout, and spends less on moves that gain nothing at once.
func (a *annealer) cool(progress float64) {
	a.cooledAt = progress
	length := 100.0
	if progress > 0 {
		length = float64(a.effort) / progress / float64(a.operations)
	}
	first := max(hot*math.Pow(min(length, 1e5)/3000, heatByLength), cold)
	leisure := min(length/(leisurelyLength*float64(a.operations)), 1)
	a.neutral = leisure * neutralShare
	a.temperature = a.heat * leisure * a.unit * first * math.Pow(cold/first, progress)
	a.peakCount = 1 + (firstEndPeak*(1-progress)+lastEndPeak*progress)*float64(len(a.load)-1)
	a.loadCount = 1 + firstLoadPeak*(1-progress)*float64(len(a.load)-1)
	a.survey()
}

// step proposes moves until one is kept, or for a while. In a large shop one move changes few of the slopes, so several
// are kept before those are renewed.
func (a *annealer) step(progress float64) (moves int) {
	const stages, patience = 200, 64
	before := a.effort
	if math.Abs(progress-a.cooledAt) > 1.0/stages {
		a.cool(min(progress, 1))
	}
	kept, wanted := 0, 1+int(float64(a.operations)/operationsForAKeptMove)
	for tried := 0; tried < patience*wanted*wanted && kept < wanted; tried++ {
		if a.attempt() {
			kept++
		}
	}
	if kept > 0 {
		a.survey()
		a.effort += 4 + 2*int(a.operations)/operationsForAMove
	}
	return a.effort - before
}

// operationsForAMove is how many operations are timed in the time that a move takes to estimate.
const operationsForAMove = 32

// attempt proposes one move, and reports whether it is kept.
func (a *annealer) attempt() bool {
	a.effort++
	// The most by which the score may rise is drawn first, so that an estimate can refuse most moves.
	allowance := a.temperature * a.rng.ExpFloat64()
	if !a.propose(allowance) {
		return false
	}
	a.effort += 2 + int(a.operations-a.first)/operationsForAMove
	a.retime()
	a.assess(&a.trial)
	if a.trial.score > a.now.score+allowance {
		a.undo()
		return false
	}
	a.keep()
	a.now, a.trial = a.trial, a.now
	return true
}
