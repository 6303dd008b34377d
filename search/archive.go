package search

import (
	"slices"
	"sort"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
)

// archive holds solutions that do not dominate one another, from the fastest to the cheapest.
type archive struct {
	solutions []envs.Solution
	points    []envs.Objectives // theirs, rounded
}

func (a *archive) clone() archive { return archive{slices.Clone(a.solutions), slices.Clone(a.points)} }

// slower returns the index of the first point that takes longer than a time.
func (a *archive) slower(time float64) int {
	return sort.Search(len(a.points), func(i int) bool { return a.points[i].Time > time })
}

// wants reports whether no point is as good as this one in both objectives.
func (a *archive) wants(point envs.Objectives) bool {
	const rounding = 1 + 1e-9
	i := a.slower(point.Time * rounding)
	return i == 0 || a.points[i-1].Cost > point.Cost*rounding
}

// add keeps a solution if it is wanted, and drops those that it dominates.
func (a *archive) add(s envs.Solution) {
	if !a.wants(s.Objectives) {
		return
	}
	point := pareto.Rounded(s.Objectives)
	first := sort.Search(len(a.points), func(i int) bool { return a.points[i].Time >= point.Time })
	end := first
	for end < len(a.points) && a.points[end].Cost >= point.Cost {
		end++
	}
	a.solutions, a.points = slices.Replace(a.solutions, first, end, s), slices.Replace(a.points, first, end, point)
}
