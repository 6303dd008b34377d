// Package paired holds the statistics that compare methods which were run on the same instances.
package paired

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Up to these counts of differences the test is exact: with no ties or zeros, and with any.
const exactUntied, exactTied = 50, 13

// Wilcoxon returns the two-sided p-value of the signed-rank test, as scipy.stats.wilcoxon does by default: zeros are
// dropped, ties share their mean rank, and a large sample gets the normal approximation. It is 1 if all are zero.
func Wilcoxon(differences []float64) float64 {
	sorted := slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return d == 0 })
	slices.SortFunc(sorted, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	// Ranks are doubled, so that a mean rank is whole.
	ranks := make([]int, len(sorted))
	positive := 0
	tied := len(sorted) < len(differences)
	for start, end := 0, 0; start < len(sorted); start = end {
		for end < len(sorted) && math.Abs(sorted[end]) == math.Abs(sorted[start]) {
			end++
		}
		tied = tied || end-start > 1
		for i := start; i < end; i++ {
			ranks[i] = start + end + 1
			if sorted[i] > 0 {
				positive += ranks[i]
			}
		}
	}
	total := len(ranks) * (len(ranks) + 1)
	lesser := min(positive, total-positive)
	if n := len(differences); total == 0 || n <= exactTied || (n <= exactUntied && !tied) {
		return min(2*chanceOfAtMost(lesser, ranks), 1)
	}
	variance := 0.0
	for _, rank := range ranks {
		variance += float64(rank) * float64(rank) / 4
	}
	return 2 * distuv.UnitNormal.CDF((float64(lesser)-float64(total)/2)/math.Sqrt(variance))
}

// chanceOfAtMost is the chance that the ranks which a fair coin picks add up to at most a sum.
func chanceOfAtMost(sum int, ranks []int) float64 {
	ways := make([]float64, sum+1)
	ways[0] = 1
	for _, rank := range ranks {
		for s := sum; s >= rank; s-- {
			ways[s] += ways[s-rank]
		}
	}
	return math.Ldexp(floats.Sum(ways), -len(ranks))
}

// Holm adjusts the p-values of a family of tests, so that each can be read as if it were the only one.
func Holm(p []float64) []float64 {
	adjusted := make([]float64, len(p))
	order := make([]int, len(p))
	sorted := slices.Clone(p)
	highest := 0.0
	floats.Argsort(sorted, order)
	for rank, i := range order {
		highest = max(highest, min(float64(len(p)-rank)*p[i], 1))
		adjusted[i] = highest
	}
	return adjusted
}

// Resamples is the size of a bootstrap.
const Resamples = 5000

// Bootstrap returns resampled means of a table [seeds][instances]. Each draws the instances and the seeds with
// replacement. Tables are paired if their generators of instances begin alike.
func Bootstrap(table [][]float64, instances, seeds *rand.Rand) []float64 {
	means, counts := make([]float64, Resamples), make([]float64, len(table[0]))
	for i := range means {
		clear(counts)
		for range counts {
			counts[instances.IntN(len(counts))]++
		}
		for range table {
			means[i] += floats.Dot(counts, table[seeds.IntN(len(table))])
		}
		means[i] /= float64(len(table) * len(counts))
	}
	return means
}

// Interval returns the range of the middle 95% of a bootstrap's values.
func Interval(values []float64) [2]float64 {
	sorted := slices.Sorted(slices.Values(values))
	tail := len(values) / 40
	return [2]float64{sorted[tail], sorted[len(sorted)-1-tail]}
}
