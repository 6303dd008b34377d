package gen

import (
	"math"
	"math/rand/v2"
)

// between draws a whole number from low to high, both included.
func between(rng *rand.Rand, low, high int) int { return low + rng.IntN(max(high-low, 0)+1) }

// logUniform draws a number whose logarithm is uniform. A low of zero counts as a millionth of high.
func logUniform(rng *rand.Rand, low, high float64) float64 {
	if low == 0 {
		low = high / 1e6
	}
	if low == high {
		return low
	}
	return low * math.Pow(high/low, rng.Float64())
}

// logNormal draws a log-normal factor. It is cut off at four deviations.
func logNormal(rng *rand.Rand, deviation float64) float64 {
	return math.Exp(deviation * min(max(rng.NormFloat64(), -4), 4))
}

func uniform(rng *rand.Rand, low, high float64) float64 { return low + (high-low)*rng.Float64() }

func oneOf(rng *rand.Rand, values ...float64) float64 { return values[rng.IntN(len(values))] }
