package validate

import (
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/search"
)

// Dominates reports whether a is no worse than b in both objectives, and better in one.
//
// Deprecated: use [pareto.Dominates].
func Dominates(a, b envs.Objectives) bool { return pareto.Dominates(a, b) }

// NonDominated returns the distinct points that no other dominates.
//
// Deprecated: use [pareto.NonDominated].
func NonDominated(points []envs.Objectives) []envs.Objectives { return pareto.NonDominated(points) }

// SortFronts is non-dominated sorting.
//
// Deprecated: use [pareto.SortFronts].
func SortFronts(points []envs.Objectives) [][]int { return pareto.SortFronts(points) }

// Hypervolume returns the area that the points dominate and that dominates the reference point.
//
// Deprecated: use [pareto.Hypervolume].
func Hypervolume(points []envs.Objectives, reference envs.Objectives) float64 {
	return pareto.Hypervolume(points, reference)
}

// Rounded keeps about ten significant digits.
//
// Deprecated: use [pareto.Rounded].
func Rounded(p envs.Objectives) envs.Objectives { return pareto.Rounded(p) }

// Tracing says how many episodes go into a front.
//
// Deprecated: use [search.Filling].
type Tracing struct {
	Greedy  int
	Sampled int
	Threads int
}

// Method returns the method ppo, which fills in a front.
//
// Deprecated: use [Filled].
func (t Tracing) Method(policies map[envs.Weight]*Policy) Method {
	return Filled("ppo", search.Filling{Greedy: t.Greedy, Sampled: t.Sampled, Threads: t.Threads}, Players(policies))
}
