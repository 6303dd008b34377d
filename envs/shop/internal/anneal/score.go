package anneal

import (
	"math"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// Goal is what a walk aims at: the least [Goal.Score].
type Goal struct {
	// Prices has the price of a unit of each objective.
	Prices floor.Totals
	// Limits are infinite for an objective that has none. A walk may pass one, at a price.
	Limits floor.Totals
	// Excess has the further price of a unit beyond a limit.
	Excess floor.Totals
}

// Weighted returns the goal that has no limits.
func Weighted(prices floor.Totals) Goal {
	goal := Goal{Prices: prices}
	for i := range goal.Limits {
		goal.Limits[i] = math.Inf(1)
	}
	return goal
}

// Score returns the price of some totals.
func (g *Goal) Score(totals *floor.Totals) (score float64) {
	for i, total := range totals {
		score += g.Prices[i] * total
		if total > g.Limits[i] {
			score += g.Excess[i] * (total - g.Limits[i])
		}
	}
	return score
}

// slope returns the price of a little more of an objective.
func (g *Goal) slope(o floor.Objective, total float64) float64 {
	if total > g.Limits[o] {
		return g.Prices[o] + g.Excess[o]
	}
	return g.Prices[o]
}

// steepest returns the highest price that a unit of an objective can have.
func (g *Goal) steepest(o floor.Objective) float64 { return g.slope(o, math.MaxFloat64) }

// charge returns the price of a change in an objective.
func (g *Goal) charge(o floor.Objective, total, change float64) float64 {
	price := g.Prices[o] * change
	if over := total - g.Limits[o]; over > 0 || over+change > 0 {
		price += g.Excess[o] * (max(over+change, 0) - max(over, 0))
	}
	return price
}

// peak stands for the largest of the machines' ends, or of their loads, by the mean of the few largest. The largest
// alone falls only when all that tie with it do, which no single move achieves.
//
// The mean of the k largest is the least, over all levels, of the level plus 1/k of all that stands above it.
type peak struct {
	level ticks
	share float64 // 1/k
	top   []ticks // scratch
}

// fit sets the level for the mean of the count largest values. count need not be whole.
func (p *peak) fit(values []ticks, count float64) {
	count = min(count, float64(len(values)))
	p.share = 1 / count
	rank := int(count)
	if rank == len(values) {
		p.level = 0
		return
	}
	p.top = append(p.top[:0], make([]ticks, rank+1)...)
	top := p.top
	for _, value := range values {
		for i, kept := range top {
			top[i] = max(kept, value)
			value = min(kept, value)
		}
	}
	p.level = top[rank]
}

// of returns the largest of some values, and what stands for it.
func (p *peak) of(values []ticks) (largest, smooth float64) {
	var most ticks
	var above float64
	for _, value := range values {
		most = max(most, value)
		above += float64(max(value-p.level, 0))
	}
	return float64(most), float64(p.level) + p.share*above
}

// rise returns by how much it grows if one value changes.
func (p *peak) rise(from, to ticks) float64 {
	return p.share * float64(max(to, p.level)-max(from, p.level))
}

// standing is what a schedule is worth.
type standing struct {
	totals floor.Totals
	smooth floor.Totals // with a peak for the makespan and for the largest load
	score  float64      // of smooth
	ends   []ticks      // by machine
}

// assess fills in the standing of the graph as it is timed.
func (a *annealer) assess(s *standing) {
	var tardiness, flow, workload float64
	for j := range a.jobs {
		job := &a.jobs[j]
		finish := a.finish[job.last]
		tardiness += job.weight * float64(max(finish-job.due, 0))
		flow += float64(finish - job.release)
	}
	for m, load := range a.load {
		workload += float64(load)
		s.ends[m] = 0
		if last := a.nodes[int(a.operations)+m].prev; last < a.operations {
			s.ends[m] = a.finish[last]
		}
	}
	s.totals[floor.Tardiness] = tardiness*a.tick + a.overdue
	s.totals[floor.FlowTime] = flow * a.tick / float64(len(a.jobs))
	s.totals[floor.Cost] = a.cost
	s.totals[floor.Workload] = workload * a.tick
	a.assessPeaks(s)
}

func (a *annealer) assessPeaks(s *standing) {
	makespan, smoothMakespan := a.endPeak.of(s.ends)
	load, smoothLoad := a.loadPeak.of(a.load)
	s.totals[floor.Makespan] = makespan * a.tick
	s.totals[floor.Energy] = a.work + a.idlePower*makespan*a.tick
	s.totals[floor.MaxWorkload] = load * a.tick
	s.smooth = s.totals
	s.smooth[floor.Makespan] = smoothMakespan * a.tick
	s.smooth[floor.Energy] = a.work + a.idlePower*smoothMakespan*a.tick
	s.smooth[floor.MaxWorkload] = smoothLoad * a.tick
	s.score = a.goal.Score(&s.smooth)
}
