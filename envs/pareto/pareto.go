// Package pareto is the geometry of fronts in one to four objectives: which points dominate which, and the volume that
// they cover.
//
// Lower is better in every objective. A front is in lexical order, so with time and cost it runs from its fastest point
// to its cheapest. Pass totals through [Rounded] before comparing those that were summed in different orders.
package pareto

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/ppotrain/ppotrain/envs"
)

// Covers reports whether a is no worse than b in any objective.
func Covers(a, b envs.Objectives) bool {
	return a.Time <= b.Time && a.Cost <= b.Cost && a.Third <= b.Third && a.Fourth <= b.Fourth
}

// Dominates reports whether a is no worse than b in any objective, and better in one.
func Dominates(a, b envs.Objectives) bool { return Covers(a, b) && a != b }

// Compare is the lexical order. No point in it dominates an earlier one.
func Compare(a, b envs.Objectives) int {
	if order := cmp.Compare(a.Time, b.Time); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Cost, b.Cost), cmp.Compare(a.Third, b.Third), cmp.Compare(a.Fourth, b.Fourth))
}

// planar reports whether no point has more than two objectives. Of non-dominated such points in lexical order, the last
// is the cheapest, so it alone need be compared with the next.
func planar(points []envs.Objectives) bool {
	return !slices.ContainsFunc(points, func(p envs.Objectives) bool { return p.Third != 0 || p.Fourth != 0 })
}

// order returns the indices of some points in lexical order. Equal points keep theirs.
func order(points []envs.Objectives) []int {
	indices := make([]int, len(points))
	for i := range indices {
		indices[i] = i
	}
	slices.SortFunc(indices, func(i, j int) int { return cmp.Or(Compare(points[i], points[j]), i-j) })
	return indices
}

// Indices returns the indices of the points that no other dominates, in lexical order. Of equal ones it keeps the first.
func Indices(points []envs.Objectives) (front []int) {
	onlyLast := planar(points)
	for _, i := range order(points) {
		if !slices.ContainsFunc(rivals(front, onlyLast), func(j int) bool { return Covers(points[j], points[i]) }) {
			front = append(front, i)
		}
	}
	return front
}

func rivals(front []int, onlyLast bool) []int {
	if onlyLast && len(front) > 0 {
		return front[len(front)-1:]
	}
	return front
}

// NonDominated returns the distinct points that no other dominates, in lexical order.
func NonDominated(points []envs.Objectives) (front []envs.Objectives) {
	for _, i := range Indices(points) {
		front = append(front, points[i])
	}
	return front
}

// SortFronts is non-dominated sorting. It returns the points' indices in layers: the first is dominated by
// nothing, the second only by the first, and so on. Each layer is in lexical order.
func SortFronts(points []envs.Objectives) (layers [][]int) {
	onlyLast := planar(points)
	for _, i := range order(points) {
		dominates := func(j int) bool { return Dominates(points[j], points[i]) }
		rank := sort.Search(len(layers), func(r int) bool {
			return !slices.ContainsFunc(rivals(layers[r], onlyLast), dominates)
		})
		if rank == len(layers) {
			layers = append(layers, nil)
		}
		layers[rank] = append(layers[rank], i)
	}
	return layers
}

// Bounds returns the least and the most of each objective over at least one point. Of a front, those are its ideal and
// its nadir point.
func Bounds(points []envs.Objectives) (least, most envs.Objectives) {
	least, most = points[0], points[0]
	for _, p := range points[1:] {
		least = least.Min(p)
		most = most.Max(p)
	}
	return least, most
}

// Rounded keeps about ten significant digits, so that totals that were summed in different orders compare equal.
func Rounded(p envs.Objectives) envs.Objectives {
	return envs.Objectives{Time: round(p.Time), Cost: round(p.Cost), Third: round(p.Third), Fourth: round(p.Fourth)}
}

func round(v float64) float64 {
	if v == 0 {
		return v
	}
	fraction, exponent := math.Frexp(v)
	return math.Ldexp(math.Round(math.Ldexp(fraction, 34)), exponent-34)
}

// Solutions returns those that no other dominates, in lexical order. Of equal ones it keeps the first.
func Solutions(all []envs.Solution) (front []envs.Solution) {
	points := make([]envs.Objectives, len(all))
	for i := range all {
		points[i] = all[i].Objectives
	}
	for _, i := range Indices(points) {
		front = append(front, all[i])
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

// Distinct counts the points that differ by more than rounding.
func Distinct(points []envs.Objectives) int {
	rounded := map[envs.Objectives]bool{}
	for _, p := range points {
		rounded[Rounded(p)] = true
	}
	return len(rounded)
}
