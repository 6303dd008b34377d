package search

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// The constants of a decoding that aims are the best of a search on generated workflows.
const (
	// aimedShare is the share of the later episodes into gaps that have a limit. Splices do as well once gaps are small.
	aimedShare = 0.3
	// steepness multiplies the weight at which a gap's ends tie, so that passing the limit does not pay.
	steepness = 2
)

// aims reports whether the player heeds some limit.
func (r *decoder) aims() bool { return r.aiming.Most != envs.Objectives{} }

// requested returns an episode for each of the Goals whose limits the player heeds. It was trained with weights on the
// limited objectives, so those get most of the weight.
func (r *decoder) requested() (round []*rollout) {
	const limitedShare = 0.8
	for _, goal := range r.Goals {
		var limits, limited envs.Objectives
		for _, i := range r.aiming.Heeded() {
			if limit := goal.Limits.At(i); limit > 0 {
				limits.Set(i, limit)
				limited.Set(i, 1)
			}
		}
		if limited.Sum() > 0 {
			aimed := between(goal, envs.Weighted(limited), limitedShare)
			aimed.Limits = limits
			round = append(round, &rollout{goal: aimed})
		}
	}
	return round
}

// firstRoundToAim is for two objectives. A short decoding starts with two episodes, a little inside the ends: a weight
// of 0 or 1 would give up any amount of one objective for nothing.
func firstRoundToAim(greedy int) []*rollout {
	const inset = 0.1
	if greedy > roundSize {
		return evenRound(max(greedy/10, 2))
	}
	round := []*rollout{{goal: envs.SpreadWeights(1 - inset)}, {goal: envs.SpreadWeights(inset)}}
	return round[:min(max(greedy, 1), 2)]
}

// halving reports whether a decoding that aims is at its first episodes, each of which halves the largest gap.
func (r *decoder) halving() bool { return r.aims() && r.objectives == 2 && r.planned < roundSize }

// roundSize starts small in a decoding that aims, since each of the first episodes changes where the next belongs.
func (r *decoder) roundSize() int {
	if !r.aims() || r.objectives > 2 {
		return roundSize
	}
	return min(1+r.planned/8, roundSize)
}

// aim returns an episode with a limit between two neighbours in two objectives.
func (r *decoder) aim(faster, cheaper *rollout) *rollout {
	const middle, deviation = 0.45, 0.5
	share, factor := middle, float64(steepness)
	if faster.tries > 1 || !r.halving() {
		share = r.rng.Float64()
		factor *= math.Exp(deviation * r.rng.NormFloat64())
	}
	limited := r.aiming.Pick(r.rng)[0]
	a := faster.point.Over(r.instance.Scale())
	b := cheaper.point.Over(r.instance.Scale())
	tie := envs.Objectives{Time: a.Cost - b.Cost, Cost: b.Time - a.Time}
	*tie.Field(limited) *= factor
	return &rollout{goal: envs.Weighted(tie).Within(limited, interpolate(faster, cheaper, limited, share))}
}

// aimBetween returns an episode with limits between two neighbours in three or four objectives.
func (r *decoder) aimBetween(near, far *rollout) *rollout {
	share := r.rng.Float64()
	weights := between(between(near.goal, far.goal, share), envs.Even(r.objectives), wander).Weights
	var within envs.Goal
	for _, i := range r.aiming.Pick(r.rng) {
		*weights.Field(i) *= steepness
		within = within.Within(i, interpolate(near, far, i, share))
	}
	return &rollout{goal: envs.Goal{Weights: envs.Weighted(weights).Weights, Limits: within.Limits}}
}

// interpolate returns the value of an objective that lies a share of the way between two episodes', by ratios if both
// are positive.
func interpolate(from, to *rollout, objective int, share float64) float64 {
	a, b := from.point.At(objective), to.point.At(objective)
	if min(a, b) <= 0 {
		return a + share*(b-a)
	}
	return math.Pow(a, 1-share) * math.Pow(b, share)
}

// forgetTries counts as new each gap that one of a round's episodes has clearly narrowed.
func (r *decoder) forgetTries(round []*rollout) {
	const clearly = 1.05
	for i := 1; i+1 < len(r.front); i++ {
		faster, t, cheaper := r.front[i-1], r.front[i], r.front[i+1]
		if slices.Contains(round, t) && t.point.Time*clearly < cheaper.point.Time {
			faster.tries = 0
		}
	}
}
