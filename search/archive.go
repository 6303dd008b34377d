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

	walk int // the number of the walk that found it, from 1
}

// archive holds solutions that do not dominate one another, in the order of [pareto.Compare].
type archive struct {
	objectives int
	solutions  []*Found
	points     []envs.Objectives // theirs, rounded
	limit      int               // about the most that it keeps, unless it is zero
	// refuser is the index of the point that last covered another. A walk's next point is near, so it is tried first.
	refuser int
}

func (a *archive) clone() archive {
	copied := *a
	copied.solutions = slices.Clone(a.solutions)
	copied.points = slices.Clone(a.points)
	return copied
}

// wants reports whether no point is as good as this one in every objective.
func (a *archive) wants(point envs.Objectives) bool {
	point = envs.Objectives{
		Time: roundUp(point.Time), Cost: roundUp(point.Cost), Third: roundUp(point.Third), Fourth: roundUp(point.Fourth),
	}
	if a.refuser < len(a.points) && pareto.Covers(a.points[a.refuser], point) {
		return false
	}
	slower := sort.Search(len(a.points), func(i int) bool { return a.points[i].Time > point.Time })
	for i := slower - 1; i >= 0; i-- {
		if pareto.Covers(a.points[i], point) {
			a.refuser = i
			return false
		}
		if a.objectives <= 2 {
			break // the faster points cost even more
		}
	}
	return true
}

func roundUp(v float64) float64 { return v + 1e-9*math.Abs(v) }

// add keeps a solution if it is wanted, and drops those that it dominates.
func (a *archive) add(s *Found) {
	if !a.wants(s.Objectives) {
		return
	}
	point := pareto.Rounded(s.Objectives)
	first := sort.Search(len(a.points), func(i int) bool { return pareto.Compare(a.points[i], point) >= 0 })
	if a.objectives > 2 {
		a.drop(first, func(i int) bool { return pareto.Covers(point, a.points[i]) })
	}
	end := first // in two objectives, the dominated points follow at once
	for end < len(a.points) && pareto.Covers(point, a.points[end]) {
		end++
	}
	a.solutions = slices.Replace(a.solutions, first, end, s)
	a.points = slices.Replace(a.points, first, end, point)
	switch {
	case a.limit == 0:
	case a.objectives <= 2 && len(a.points) > a.limit:
		a.thinLine()
	case len(a.points) > a.limit+a.limit/4:
		a.thinSurface()
	}
}

// drop removes the points from an index on for which a function is true. That is asked before its point is moved.
func (a *archive) drop(from int, unwanted func(index int) bool) {
	kept := from
	for i := from; i < len(a.points); i++ {
		if !unwanted(i) {
			a.solutions[kept] = a.solutions[i]
			a.points[kept] = a.points[i]
			kept++
		}
	}
	clear(a.solutions[kept:])
	a.solutions = a.solutions[:kept]
	a.points = a.points[:kept]
}

// thinLine drops the solution that adds the least hypervolume in two objectives. It keeps both ends.
func (a *archive) thinLine() {
	least := math.Inf(1)
	at := 1
	for i, p := 1, a.points; i+1 < len(p); i++ {
		if area := (p[i+1].Time - p[i].Time) * (p[i-1].Cost - p[i].Cost); area < least {
			least = area
			at = i
		}
	}
	a.solutions = slices.Delete(a.solutions, at, at+1)
	a.points = slices.Delete(a.points, at, at+1)
}

// thinSurface drops solutions down to the limit, each time the one that another comes nearest to covering. It keeps the
// best in each objective. Since that compares every pair, it is done for many solutions at once.
func (a *archive) thinSurface() {
	least, most := pareto.Bounds(a.points)
	scaled := make([]envs.Objectives, len(a.points))
	dropped := make([]bool, len(a.points))
	for i, p := range a.points {
		scaled[i] = p.Minus(least).Over(most.Minus(least))
	}
	// A point's loss is the most by which its stand-in is worse in any objective.
	losses := make([]float64, len(scaled))
	standIns := make([]int, len(scaled))
	findStandIn := func(i int) {
		losses[i] = math.Inf(1)
		for j, other := range scaled {
			d := other.Minus(scaled[i])
			if d.Time < losses[i] && d.Cost < losses[i] && d.Third < losses[i] && j != i && !dropped[j] {
				if loss := max(d.Time, d.Cost, d.Third, d.Fourth); loss < losses[i] {
					losses[i] = loss
					standIns[i] = j
				}
			}
		}
	}
	for i := range scaled {
		findStandIn(i)
	}
	for objective := range a.objectives {
		losses[a.best(envs.Only(objective), most.Minus(least))] = math.Inf(1)
	}
	for left := len(scaled); left > a.limit; {
		i := slices.Index(losses, slices.Min(losses))
		if dropped[standIns[i]] {
			findStandIn(i)
			continue
		}
		dropped[i] = true
		losses[i] = math.Inf(1)
		left--
	}
	a.drop(0, func(i int) bool { return dropped[i] })
}

// best returns the index of the point that a goal's weights prefer, in units of a scale.
func (a *archive) best(goal envs.Goal, scale envs.Objectives) (index int) {
	for i, p := range a.points {
		if goal.Prefers(p.Over(scale), a.points[index].Over(scale)) {
			index = i
		}
	}
	return index
}

// gap draws the index of a point that has a cheaper neighbour, by the room between the two in units of a scale. It is
// for two objectives.
func (a *archive) gap(scale envs.Objectives, rng *rand.Rand) (index int) {
	sum := 0.0
	for i, cheaper := range a.points[1:] {
		faster := a.points[i]
		room := math.Sqrt((cheaper.Time - faster.Time) / scale.Time * (faster.Cost - cheaper.Cost) / scale.Cost)
		sum += room
		if rng.Float64()*sum < room {
			index = i
		}
	}
	return index
}
