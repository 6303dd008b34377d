package validate

import (
	"math"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
)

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
		rounded[pareto.Rounded(p)] = true
	}
	return len(rounded)
}
