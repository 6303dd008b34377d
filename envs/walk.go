package envs

import (
	"math/rand/v2"
)

// Walker changes a whole solution by small moves, whose effect it can tell quickly. It serves one goroutine.
//
// Package search decides where each walk starts and what it aims at, and keeps the solutions that it passes. A walk
// must depend on nothing but the arguments of its Begin.
type Walker interface {
	// Begin starts a walk from a solution, which it must not change. It aims at the least score by the goal's
	// [Goal.Prices] for a scale, which is often the front's extent. It returns how many moves the walk is worth.
	Begin(start Solution, goal Goal, scale Objectives, rng *rand.Rand) (moves int)
	// Step weighs some moves, and makes one or none. progress runs from 0 to 1 over the walk. It returns the totals of
	// the solution that it is now at, which breaks no constraint, and how many moves it weighed: 0 ends the walk.
	// With one objective, 0 on a walk's first step says that no solution is better, and ends the search.
	Step(progress float64) (at Objectives, moves int)
	// Solution returns a copy of the present solution. Its totals are exact, and no worse than Step's but for rounding.
	Solution() Solution
}
