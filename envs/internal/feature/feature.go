// Package feature turns an environment's quantities into numbers of the order of one.
package feature

import (
	"math"

	"github.com/ppotrain/ppotrain/envs"
)

// Squash maps the numbers onto (-1, 1), with half, which is positive, at one half.
func Squash(v, half float64) float32 { return float32(v / (math.Abs(v) + half)) }

// Portion returns part over whole, and at most 1, which it also is if both are zero.
func Portion(part, whole float64) float32 {
	if part >= whole {
		return 1
	}
	return float32(part / whole)
}

// Contrast compares two amounts that are not negative, from -1 to 1.
func Contrast(a, b float64) float32 {
	if a == b {
		return 0
	}
	return float32((a - b) / (a + b))
}

// Flag returns 1 for true and 0 for false.
func Flag(b bool) float32 {
	if b {
		return 1
	}
	return 0
}

// Weight is the weight of time from -1 to 1, stretched at the ends, where a small weight is all that breaks ties.
func Weight(w envs.Goal) float32 {
	return float32(math.Sqrt(w.Weights.Time) - math.Sqrt(w.Weights.Cost))
}
