package search

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
)

// extent returns how far a front reaches in each objective. Where it is flat, its value or else the instance's scale
// stands in, so that every objective that is used gets a positive amount.
func extent(front []envs.Objectives, scale envs.Objectives) (amounts envs.Objectives) {
	least, most := pareto.Bounds(front)
	for i, unit := range scale.Array() {
		amounts.Set(i, cmp.Or(most.At(i)-least.At(i), math.Abs(most.At(i)), unit))
	}
	return amounts
}

// angleOf is the inverse of [envs.SpreadWeights] in two objectives.
func angleOf(goal envs.Goal) float64 { return math.Asin(math.Sqrt(goal.Weights.Time)) * 2 / math.Pi }

// between returns weights that lie a share of the way from one goal's to another's, which they may pass. Like
// [envs.SpreadWeights] it moves their square roots, and so moves slowly near the edges.
func between(from, to envs.Goal, share float64) envs.Goal {
	var amounts envs.Objectives
	for i := range envs.MaxObjectives {
		root := max((1-share)*math.Sqrt(from.Weights.At(i))+share*math.Sqrt(to.Weights.At(i)), 0)
		amounts.Set(i, root*root)
	}
	if amounts.Sum() == 0 {
		return envs.Goal{Weights: to.Weights}
	}
	return envs.Weighted(amounts)
}

// randomWeights draws weights for a number of objectives.
func randomWeights(objectives int, rng *rand.Rand) envs.Goal {
	point := make([]float64, objectives-1)
	for i := range point {
		point[i] = rng.Float64()
	}
	return envs.SpreadWeights(point...)
}

// evenWeights returns one of a sequence of weights for three or four objectives, every stretch of which is evenly
// spread. Each coordinate advances by a power of a generalised golden ratio (Roberts, 2018).
func evenWeights(objectives, index int) envs.Goal {
	ratio := map[int]float64{3: 1.324717957244746, 4: 1.2207440846057596}[objectives]
	point := make([]float64, objectives-1)
	for i := range point {
		_, point[i] = math.Modf(0.5 + float64(index)*math.Pow(ratio, -float64(i+1)))
	}
	return envs.SpreadWeights(point...)
}

// neighbour returns the index of the point nearest to one of a front, of those that are better in an objective, and
// its distance in units of a scale. If there is none, it returns the point's own index and 0.
func neighbour(front []envs.Objectives, index, objective int, scale envs.Objectives) (nearest int, distance float64) {
	nearest = index
	for i, p := range front {
		if p.At(objective) >= front[index].At(objective) {
			continue
		}
		d := p.Minus(front[index]).Over(scale)
		if squared := d.Dot(d); nearest == index || squared < distance {
			nearest = i
			distance = squared
		}
	}
	return nearest, math.Sqrt(distance)
}

// wideGap returns the indices of two neighbours on a front of three or four objectives: of a few random pairs, the one
// with the most room. Only the best in some objective has itself for a neighbour.
func wideGap(front []envs.Objectives, objectives int, scale envs.Objectives, rng *rand.Rand) (near, far int) {
	const draws = 3
	most := -1.0
	for range draws {
		i := rng.IntN(len(front))
		if j, room := neighbour(front, i, rng.IntN(objectives), scale); room > most {
			most = room
			near = i
			far = j
		}
	}
	return near, far
}
