package search

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// The constants of a filling that aims are the best of a search on generated workflows.
const (
	// aimedShare is the share of the later episodes into gaps that have a deadline. Splices do as well once gaps are small.
	aimedShare = 0.3
	// steepness multiplies the weight of time at which a gap's ends tie, so that passing the deadline does not pay.
	steepness = 2
	// inset is how far the angles of a short filling's first two episodes are from the ends.
	inset = 0.1
)

// spreadToAim returns the first round of a filling that aims. A short one has two episodes, a little inside the ends: a
// weight of 0 or 1 would give up any amount of one objective for nothing.
func spreadToAim(greedy int) (round []*trial) {
	if count := max(greedy/10, 2); greedy > roundSize {
		for i := range count {
			round = append(round, &trial{weight: weightAt(1 - float64(i)/float64(count-1))})
		}
		return round
	}
	return []*trial{{weight: weightAt(1 - inset)}, {weight: weightAt(inset)}}[:min(max(greedy, 1), 2)]
}

// roughing reports whether a filling that aims is at its first episodes, each of which halves the largest gap.
func (r *filler) roughing() bool { return r.deadlines != nil && r.planned < roundSize }

// roundSize starts small in a filling that aims, since each of the first episodes changes where the next belongs.
func (r *filler) roundSize() int {
	if r.deadlines == nil {
		return roundSize
	}
	return min(1+r.planned/8, roundSize)
}

func (r *filler) aims(faster, cheaper *trial) bool {
	return r.deadlines != nil && faster != cheaper && (r.roughing() || r.rng.Float64() < aimedShare)
}

// aim returns an episode whose deadline lies between two neighbours' times.
func (r *filler) aim(faster, cheaper *trial) *trial {
	const middle, deviation = 0.45, 0.5
	share, factor := middle, float64(steepness)
	if faster.tries > 1 || !r.roughing() {
		share, factor = r.rng.Float64(), factor*math.Exp(deviation*r.rng.NormFloat64())
	}
	a, b := faster.point.Over(r.instance.Scale()), cheaper.point.Over(r.instance.Scale())
	saved, lost := factor*(a.Cost-b.Cost), b.Time-a.Time
	deadline := math.Pow(faster.point.Time, 1-share) * math.Pow(cheaper.point.Time, share)
	return &trial{weight: envs.Weight(saved / (saved + lost)), deadline: deadline}
}

// forgetTries counts as new each gap that one of a round's episodes has clearly narrowed.
func (r *filler) forgetTries(round []*trial) {
	const clearly = 1.05
	for i := 1; i+1 < len(r.front); i++ {
		faster, t, cheaper := r.front[i-1], r.front[i], r.front[i+1]
		if slices.Contains(round, t) && t.point.Time*clearly < cheaper.point.Time {
			faster.tries = 0
		}
	}
}
