package validate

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

// IGD is the inverted generational distance: the mean distance from each target to the nearest of the points.
func IGD(points, targets []envs.Objectives) (mean float64) {
	for _, target := range targets {
		nearest := math.Inf(1)
		for _, p := range points {
			nearest = min(nearest, math.Hypot(p.Time-target.Time, p.Cost-target.Cost))
		}
		mean += nearest / float64(len(targets))
	}
	return mean
}

// utilityWeights is how many evenly spaced weights stand for all of them.
const utilityWeights = 101

// ExpectedUtility is minus the objective of the best point, averaged over evenly spaced weights.
func ExpectedUtility(points []envs.Objectives) (mean float64) {
	for i := range utilityWeights {
		weight, best := envs.Weight(i)/(utilityWeights-1), math.Inf(1)
		for _, p := range points {
			best = min(best, weight.Objective(p))
		}
		mean -= best / utilityWeights
	}
	return mean
}

// Distinct counts the points that differ by more than rounding.
func Distinct(points []envs.Objectives) int {
	rounded := map[envs.Objectives]bool{}
	for _, p := range points {
		rounded[Rounded(p)] = true
	}
	return len(rounded)
}

// Rounded keeps about ten significant digits, so that totals that were summed in different orders compare equal.
func Rounded(p envs.Objectives) envs.Objectives {
	round := func(v float64) float64 {
		fraction, exponent := math.Frexp(v)
		return math.Ldexp(math.Round(math.Ldexp(fraction, 34)), exponent-34)
	}
	return envs.Objectives{Time: round(p.Time), Cost: round(p.Cost)}
}
