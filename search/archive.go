package search

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
)

// Found is a solution that a search kept.
type Found struct {
	envs.Solution
	// From is the index of the start that it descends from, and Moved is false if it is that start itself.
	From  int
	Moved bool
}

// archive holds solutions that do not dominate one another, from the fastest to the cheapest.
type archive struct {
	solutions []*Found
	points    []envs.Objectives // theirs, rounded
	limit     int               // on their number, unless it is zero
}

func (a *archive) clone() archive {
	return archive{slices.Clone(a.solutions), slices.Clone(a.points), a.limit}
}

// wants reports whether no point is as good as this one in both objectives.
func (a *archive) wants(point envs.Objectives) bool {
	const rounding = 1 + 1e-9
	slower := sort.Search(len(a.points), func(i int) bool { return a.points[i].Time > point.Time*rounding })
	return slower == 0 || a.points[slower-1].Cost > point.Cost*rounding
}

// add keeps a solution if it is wanted, and drops those that it dominates.
func (a *archive) add(s *Found) {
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
	if a.limit > 0 && len(a.points) > a.limit {
		a.thin()
	}
}

// thin drops the solution that adds the least hypervolume. It keeps both ends.
func (a *archive) thin() {
	least, at := math.Inf(1), 1
	for i, p := 1, a.points; i+1 < len(p); i++ {
		if area := (p[i+1].Time - p[i].Time) * (p[i-1].Cost - p[i].Cost); area < least {
			least, at = area, i
		}
	}
	a.solutions, a.points = slices.Delete(a.solutions, at, at+1), slices.Delete(a.points, at, at+1)
}

// gap draws the index of a point that has a cheaper neighbour, by the room between the two in units of a scale.
func (a *archive) gap(scale envs.Objectives, rng *rand.Rand) (index int) {
	sum := 0.0
	for i, cheaper := range a.points[1:] {
		faster := a.points[i]
		room := math.Sqrt((cheaper.Time - faster.Time) / scale.Time * (faster.Cost - cheaper.Cost) / scale.Cost)
		if sum += room; rng.Float64()*sum < room {
			index = i
		}
	}
	return index
}
