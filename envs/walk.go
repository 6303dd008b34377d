package envs

import (
	"math"
	"math/rand/v2"
)

// Walker changes a whole solution by small moves, whose effect it can tell quickly. It serves one goroutine.
//
// Package search decides where each walk starts and what it aims at, and keeps the solutions that it passes. A walk
// must depend on nothing but the arguments of its Begin.
type Walker interface {
	// Begin starts a walk from a solution, which it must not change. It returns how many moves the walk is worth.
	Begin(start Solution, goal Goal, rng *rand.Rand) (moves int)
	// Step weighs some moves, and makes one or none. progress runs from 0 to 1 over the walk. It returns the totals of
	// the solution that it is now at, which breaks no constraint, and how many moves it weighed: 0 ends the walk.
	// If only time counts, 0 on a walk's first step says that no solution is faster, and ends the search.
	Step(progress float64) (at Objectives, moves int)
	// Solution returns a copy of the present solution. Its totals are exact, and no worse than Step's but for rounding.
	Solution() Solution
}

// Goal is what a walk aims at: the least weighted objective, at a cost within a budget.
type Goal struct {
	Weight Weight
	// Scale holds the positive amounts of time and cost that count as one unit.
	Scale Objectives
	// Budget may be infinite. A walk may pass it, at a price.
	Budget float64
}

// Prices returns what the score gains from a unit of time, of cost, and of cost beyond the budget.
func (g Goal) Prices() (time, cost, excess float64) {
	const tieBreak, overBudget = 1e-4, 4
	return (g.Weight.Time() + tieBreak) / g.Scale.Time, (g.Weight.Cost() + tieBreak) / g.Scale.Cost, overBudget / g.Scale.Cost
}

// Score is lower for totals that suit the goal better. It is in units of the scale.
func (g Goal) Score(o Objectives) float64 {
	time, cost, excess := g.Prices()
	return time*o.Time + cost*o.Cost + excess*math.Max(o.Cost-g.Budget, 0)
}
