package pareto

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// RankAndCrowding orders the indices of distinct points by non-dominated layer, and within a layer from the
// loneliest to the most crowded.
func RankAndCrowding(points []envs.Objectives) (ordered []int) {
	room := make([]float64, len(points))
	for _, layer := range SortFronts(points) {
		for objective := range envs.MaxObjectives {
			addCrowdingDistance(room, points, slices.Clone(layer), objective)
		}
		slices.SortStableFunc(layer, func(i, j int) int { return cmp.Compare(room[j], room[i]) })
		ordered = append(ordered, layer...)
	}
	return ordered
}

// addCrowdingDistance adds to each point of a layer the distance between its two neighbours in an objective, as a share
// of the layer's range. The ends get an infinite one. It sorts the layer.
func addCrowdingDistance(room []float64, points []envs.Objectives, layer []int, objective int) {
	value := func(position int) float64 { return points[layer[position]].At(objective) }
	slices.SortStableFunc(layer, func(i, j int) int { return cmp.Compare(points[i].At(objective), points[j].At(objective)) })
	last := len(layer) - 1
	span := value(last) - value(0)
	if span == 0 {
		return
	}
	for i := 1; i < last; i++ {
		room[layer[i]] += (value(i+1) - value(i-1)) / span
	}
	room[layer[0]], room[layer[last]] = math.Inf(1), math.Inf(1)
}
