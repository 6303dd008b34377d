package pareto

import (
	"cmp"
	"slices"
	"sort"

	"github.com/ppotrain/ppotrain/envs"
)

// Hypervolume returns the exact volume that the points dominate and that dominates the reference point: an area in two
// objectives, and a length in one. Last objectives that are zero in the reference and in every point are unused.
func Hypervolume(points []envs.Objectives, reference envs.Objectives) float64 {
	objectives := envs.MaxObjectives
	for objectives > 1 && unused(objectives-1, points, reference) {
		objectives--
		reference.Set(objectives, 1) // a factor that changes nothing
	}
	inside := slices.DeleteFunc(slices.Clone(points), func(p envs.Objectives) bool {
		return !(p.Time < reference.Time && p.Cost < reference.Cost && p.Third < reference.Third && p.Fourth < reference.Fourth)
	})
	if planar(inside) {
		return area(inside, reference) * reference.Third * reference.Fourth
	}
	return volume4(NonDominated(inside), reference)
}

func unused(objective int, points []envs.Objectives, reference envs.Objectives) bool {
	return reference.At(objective) == 0 &&
		!slices.ContainsFunc(points, func(p envs.Objectives) bool { return p.At(objective) != 0 })
}

// area is the hypervolume in the first two objectives.
func area(points []envs.Objectives, reference envs.Objectives) (sum float64) {
	slices.SortFunc(points, Compare)
	ceiling := reference.Cost
	for _, p := range points {
		if p.Cost < ceiling {
			sum += (reference.Time - p.Time) * (ceiling - p.Cost)
			ceiling = p.Cost
		}
	}
	return sum
}

// volume4 cuts the fourth objective into slabs at the points' values. A slab's section is the volume of those below it.
func volume4(points []envs.Objectives, reference envs.Objectives) (sum float64) {
	slices.SortStableFunc(points, func(a, b envs.Objectives) int { return cmp.Compare(a.Fourth, b.Fourth) })
	var below []envs.Objectives // by the third objective
	for i, p := range points {
		at := sort.Search(len(below), func(j int) bool { return below[j].Third > p.Third })
		below = slices.Insert(below, at, p)
		top := reference.Fourth
		if i+1 < len(points) {
			top = points[i+1].Fourth
		}
		if top > p.Fourth {
			sum += (top - p.Fourth) * volume3(below, reference)
		}
	}
	return sum
}

// volume3 sweeps points that are in the order of their third objective. What each adds to the area of those before it
// extends from there to the reference.
func volume3(points []envs.Objectives, reference envs.Objectives) (sum float64) {
	var stairs staircase
	for _, p := range points {
		sum += stairs.add(p, reference) * (reference.Third - p.Third)
	}
	return sum
}

// staircase is a front in the first two objectives, from the fastest point to the cheapest.
type staircase []envs.Objectives

// add inserts a point unless it is covered, and returns the area that this gains.
func (s *staircase) add(p, reference envs.Objectives) (gain float64) {
	steps := *s
	first := sort.Search(len(steps), func(i int) bool { return steps[i].Time >= p.Time })
	ceiling := reference.Cost
	if first > 0 {
		ceiling = steps[first-1].Cost
	}
	if ceiling <= p.Cost || (first < len(steps) && steps[first].Time == p.Time && steps[first].Cost <= p.Cost) {
		return 0
	}
	end, left := first, p.Time
	for ; end < len(steps) && steps[end].Cost >= p.Cost; end++ {
		gain += (steps[end].Time - left) * (ceiling - p.Cost)
		left, ceiling = steps[end].Time, steps[end].Cost
	}
	right := reference.Time
	if end < len(steps) {
		right = steps[end].Time
	}
	*s = slices.Replace(steps, first, end, p)
	return gain + (right-left)*(ceiling-p.Cost)
}
