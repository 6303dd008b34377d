// Package pareto is the geometry of time/cost fronts: which points dominate which, and the area that they cover.
//
// Lower is better in both objectives, and a front runs from its fastest point to its cheapest. Pass totals through
// [Rounded] before comparing those that were summed in different orders.
package pareto

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/ppotrain/ppotrain/envs"
)

// Dominates reports whether a is no worse than b in both objectives, and better in one.
func Dominates(a, b envs.Objectives) bool { return a.Time <= b.Time && a.Cost <= b.Cost && a != b }

func byTime(a, b envs.Objectives) int {
	return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Cost, b.Cost))
}

// NonDominated returns the distinct points that no other dominates, from the fastest to the cheapest.
func NonDominated(points []envs.Objectives) (front []envs.Objectives) {
	for _, p := range slices.SortedFunc(slices.Values(points), byTime) {
		if len(front) == 0 || p.Cost < front[len(front)-1].Cost {
			front = append(front, p)
		}
	}
	return front
}

// SortFronts is non-dominated sorting. It returns the points' indices in layers: the first is dominated by
// nothing, the second only by the first, and so on. Each layer runs from the fastest to the cheapest.
func SortFronts(points []envs.Objectives) (layers [][]int) {
	order := make([]int, len(points))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(byTime(points[i], points[j]), i-j) })
	for _, i := range order {
		// In this order, only a layer's latest point can dominate the next.
		rank := sort.Search(len(layers), func(r int) bool { return !Dominates(points[layers[r][len(layers[r])-1]], points[i]) })
		if rank == len(layers) {
			layers = append(layers, nil)
		}
		layers[rank] = append(layers[rank], i)
	}
	return layers
}

// Hypervolume returns the area that the points dominate and that dominates the reference point.
func Hypervolume(points []envs.Objectives, reference envs.Objectives) (area float64) {
	ceiling := reference.Cost
	for _, p := range NonDominated(points) {
		if p.Time < reference.Time && p.Cost < ceiling {
			area += (reference.Time - p.Time) * (ceiling - p.Cost)
			ceiling = p.Cost
		}
	}
	return area
}

// Rounded keeps about ten significant digits, so that totals that were summed in different orders compare equal.
func Rounded(p envs.Objectives) envs.Objectives {
	round := func(v float64) float64 {
		fraction, exponent := math.Frexp(v)
		return math.Ldexp(math.Round(math.Ldexp(fraction, 34)), exponent-34)
	}
	return envs.Objectives{Time: round(p.Time), Cost: round(p.Cost)}
}

// Solutions returns those that no other dominates, from the fastest to the cheapest. Of equal ones it keeps the first.
func Solutions(all []envs.Solution) (front []envs.Solution) {
	for _, s := range slices.SortedStableFunc(slices.Values(all), func(a, b envs.Solution) int { return byTime(a.Objectives, b.Objectives) }) {
		if len(front) == 0 || s.Cost < front[len(front)-1].Cost {
			front = append(front, s)
		}
	}
	return front
}

// Points returns the rounded totals of those solutions that no other dominates.
func Points(solutions []envs.Solution) (points []envs.Objectives) {
	for _, s := range solutions {
		points = append(points, Rounded(s.Objectives))
	}
	return NonDominated(points)
}
