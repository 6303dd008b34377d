package solve

import (
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/search"
)

// Completed returns a goal with weights. One that has only limits gets even weights on the objectives that have none
// or, if all have one, the whole weight on the last.
func Completed(goal envs.Goal, objectives int) envs.Goal {
	if goal.Weights != (envs.Objectives{}) {
		return goal
	}
	var free envs.Objectives
	for i := range objectives {
		if goal.Limits.At(i) == 0 {
			free.Set(i, 1)
		}
	}
	if free.Sum() == 0 {
		free.Set(objectives-1, 1)
	}
	return envs.Goal{Weights: envs.Weighted(free).Weights, Limits: goal.Limits}
}

// Choose returns the index of the point that a goal with weights prefers within its limits, or else of the one that comes
// nearest to them. There must be a point.
//
// No input is known to a hundred-thousandth. So of the points that are that close to the best, it takes the one that is
// least in the objectives that have no weight.
func Choose(points []envs.Objectives, goal envs.Goal, scale envs.Objectives) int {
	const tie = 1 + 1e-5
	best := slices.Index(points, search.Best(points, goal, scale))
	least := goal.Objective(points[best].Over(scale))
	for i, p := range points {
		scaled := p.Over(scale)
		tied := goal.Met(p) && goal.Objective(scaled) <= least*tie
		if tied && goal.Unweighted(scaled) < goal.Unweighted(points[best].Over(scale)) {
			best = i
		}
	}
	return best
}
