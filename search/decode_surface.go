package search

import "github.com/ppotrain/ppotrain/envs"

// corners returns the first round in three or four objectives: even weights, and then weights a little inside each
// corner. At the corner itself, any amount of the other objectives would be given up for nothing.
func (r *decoder) corners() []*rollout {
	const inset = 0.1
	even := envs.Even(r.objectives)
	round := []*rollout{{goal: even}}
	for objective := range r.objectives {
		round = append(round, &rollout{goal: between(envs.Only(objective), even, inset)})
	}
	return round[:min(max(r.Greedy, 1), len(round))]
}

// planOnSurface returns a later episode in three or four objectives. A surface takes many more points than a line
// before its gaps mean anything, so the first rounds and a share of the others go on spreading the weights.
func (r *decoder) planOnSurface() *rollout {
	const spreadEpisodes, spreadShare, overshoot = 2 * roundSize, 0.25, 0.5
	points := make([]envs.Objectives, len(r.front))
	for i, t := range r.front {
		points[i] = t.point
	}
	scale := r.instance.Scale()
	reach := extent(points, scale)
	if r.planned < spreadEpisodes || r.rng.Float64() < spreadShare {
		// The weights are even in units of the front's own extent, which the instance's scale may be far from.
		r.spread++
		weights := evenWeights(r.objectives, r.spread).Weights.Times(scale).Over(reach)
		return &rollout{goal: r.players.Nearest(envs.Weighted(weights))}
	}
	i, j := wideGap(points, r.objectives, reach, r.rng)
	near, far := r.front[i], r.front[j]
	if r.aims() && near != far && r.rng.Float64() < aimedShare {
		return r.aimBetween(near, far)
	}
	if r.rng.IntN(2) == 0 {
		near, far = far, near
	}
	goal := between(near.goal, far.goal, 1+overshoot*r.rng.Float64())
	goal = between(goal, randomWeights(r.objectives, r.rng), wander*r.rng.Float64())
	return &rollout{goal: r.players.Nearest(goal), opening: r.opening(near)}
}
