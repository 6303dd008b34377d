package envs

import (
	"math"
)

// Goals returns the weights at which methods are judged in a number of objectives. For two they are the eleven of a
// sweep, in the order of training. For three they are the 15 in whole quarters, and for four the 20 in whole thirds.
func Goals(objectives int) (goals []Goal) {
	if objectives == 2 {
		for _, weight := range []float64{0.5, 0.6, 0.7, 0.8, 0.9, 1, 0.4, 0.3, 0.2, 0.1, 0} {
			goals = append(goals, TimeWeight(weight))
		}
		return goals
	}
	return Lattice(objectives, 7-objectives)
}

// Lattice returns every way to share out the weight among some objectives in a number of equal parts.
func Lattice(objectives, parts int) (goals []Goal) {
	var share func(amounts Objectives, index, left int)
	share = func(amounts Objectives, index, left int) {
		if index == objectives-1 {
			amounts.Set(index, float64(left))
			goals = append(goals, Weighted(amounts))
			return
		}
		for own := left; own >= 0; own-- {
			amounts.Set(index, float64(own))
			share(amounts, index+1, left-own)
		}
	}
	share(Objectives{}, 0, parts)
	return goals
}

// SpreadWeights maps a point of the unit cube, with one coordinate fewer than there are objectives, to weights. Evenly
// spread points give weights that lie closer together near the edges, where fronts bend most: their square roots are
// spread over a sphere. For two objectives, 0 and 1 give the first those weights.
func SpreadWeights(point ...float64) Goal {
	var amounts Objectives
	left := 1.0
	for i, u := range point {
		var share float64 // of what is left; its root is a coordinate on a sphere
		u = min(max(u, 0), 1)
		switch len(point) - i {
		case 1:
			sine := math.Sin(math.Pi / 2 * u)
			share = sine * sine
		case 2:
			share = u * u
		default:
			share = 1 - math.Pow(1-u*u, 0.62) // within 0.01 of the sphere's, which has no closed form
		}
		amounts.Set(i, left*share)
		left -= left * share
	}
	if len(point) == 1 {
		return TimeWeight(amounts.Time)
	}
	amounts.Set(len(point), left)
	return Weighted(amounts)
}
