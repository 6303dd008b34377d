package validate

import (
	"math"

	"github.com/ppotrain/ppotrain/envs"
)

// IGD is the inverted generational distance: the mean distance from each target to the nearest of the points.
func IGD(points, targets []envs.Objectives) (mean float64) {
	for _, target := range targets {
		nearest := math.Inf(1)
		for _, p := range points {
			d := p.Minus(target)
			nearest = min(nearest, d.Dot(d))
		}
		mean += math.Sqrt(nearest) / float64(len(targets))
	}
	return mean
}

// ExpectedUtility is minus the objective of the best point, averaged over evenly spaced weights: 101 of them for two
// objectives, 231 for three and 286 for four.
func ExpectedUtility(points []envs.Objectives, objectives int) (mean float64) {
	parts := map[int]int{1: 1, 2: 100, 3: 20, 4: 10}[objectives]
	weights := envs.Lattice(objectives, parts)
	for _, weight := range weights {
		best := math.Inf(1)
		for _, p := range points {
			best = min(best, weight.Objective(p))
		}
		mean -= best / float64(len(weights))
	}
	return mean
}
