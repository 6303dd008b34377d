package shop

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// scales returns the amount of each of some objectives that counts as one unit: about its range over the front, so that
// equal weights aim at the middle. That is the range among rough schedules for each of them alone. A lone objective has
// its magnitude.
func (in *Instance) scales(objectives []floor.Objective) (scale floor.Totals) {
	// Where the objectives hardly conflict, the range would be mere noise.
	const leastShare = 0.05
	if in.online != nil {
		return in.online.scales()
	}
	magnitude := in.magnitudes()
	if len(objectives) == 1 {
		return magnitude
	}
	var ends []floor.Totals
	for _, own := range objectives {
		var prices floor.Totals
		for _, other := range objectives {
			prices[other] = tieBreak / magnitude[other]
		}
		prices[own] = 1 / magnitude[own]
		ends = append(ends, roughTotals(in.shop, in.shop.Price(prices)))
	}
	for _, objective := range objectives {
		least, most := math.Inf(1), math.Inf(-1)
		for _, end := range ends {
			least = min(least, end[objective])
			most = max(most, end[objective])
		}
		scale[objective] = max(most-least, leastShare*magnitude[objective])
	}
	return scale
}

// magnitudes returns a positive amount of each objective, of the order of its total.
func (in *Instance) magnitudes() (m floor.Totals) {
	shop := in.shop
	makespan := in.profile.LeastMakespan()
	for _, o := range shop.Operations {
		for _, mode := range o.Modes {
			m[floor.Cost] += mode.Cost / float64(len(o.Modes))
		}
		m[floor.Workload] += o.Shortest
	}
	for _, job := range shop.Jobs {
		m[floor.Tardiness] += job.Weight * makespan / 4
	}
	for _, machine := range shop.Machines {
		m[floor.Energy] += max(machine.Power, machine.IdlePower) * makespan
	}
	m[floor.Makespan] = makespan
	m[floor.FlowTime] = makespan / 2
	m[floor.MaxWorkload] = m[floor.Workload] / float64(len(shop.Machines))
	for objective, amount := range m {
		if amount < 1e-100 {
			m[objective] = 1
		}
	}
	return m
}

// roughTotals takes the operations in the order in which they could start if their jobs were alone, and gives each the
// machine that adds least at some prices.
func roughTotals(shop *floor.Shop, prices *floor.Prices) floor.Totals {
	starts := make([]float64, len(shop.Operations))
	order := make([]int32, 0, len(starts))
	rates := 0.0
	for _, job := range shop.Jobs {
		start := job.Release
		for index := job.First; index < job.End; index++ {
			starts[index] = start
			start += shop.Operations[index].Shortest
			order = append(order, index)
		}
		rates += prices.Flow + prices.Of[floor.Tardiness]*job.Weight
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(starts[a], starts[b]) })
	machines := float64(len(shop.Machines))
	perTime := (prices.Makespan + rates/2) / machines
	perLoad := prices.Of[floor.MaxWorkload] / machines
	table := shop.NewTimetable()
	for _, index := range order {
		o := &shop.Operations[index]
		best, least := &o.Modes[0], math.Inf(1)
		for i := range o.Modes {
			mode := &o.Modes[i]
			slot := table.Try(o, mode)
			added := prices.Mode(mode) + prices.Busy[mode.Machine]*slot.Setup +
				perTime*(slot.Finish+2*mode.Duration) + perLoad*(table.Load[mode.Machine]+3*mode.Duration)
			if added < least {
				best, least = mode, added
			}
		}
		table.Place(o, best)
	}
	return table.Totals()
}
