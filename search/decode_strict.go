package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// probe is an episode under a strict limit.
type probe struct{ limit, cost float64 }

// bisect finds a front by strict limits on the cost. The first two episodes have the lowest limit and none. Each later
// one halves the range of costs that may hide the most hypervolume. A solution that stays below its limit shows that the
// costs up to that limit need no other episode.
func (r *decoder) bisect(ctx context.Context) (front []envs.Solution, _ error) {
	round := []float64{math.Inf(1), r.aiming.Least.Cost}[:min(max(r.Greedy, 1), 2)]
	episodes := r.Greedy
	for _, goal := range r.Goals {
		if goal.Limits.Cost > 0 {
			round = append(round, goal.Limits.Cost)
			episodes++
		}
	}
	var probes []probe
	player := r.players[envs.Front]
	for len(round) > 0 {
		solutions := make([]envs.Solution, len(round))
		err := parallel.Each(ctx, parallel.Workers(r.Threads), len(round), func(ctx context.Context, _, i int) (err error) {
			solutions[i], err = player(ctx, envs.Game{Instance: r.aiming.Instance, Goal: envs.Only(0).Within(1, round[i])})
			solutions[i].Steps = nil // they may have been another instance's
			return err
		})
		if err != nil {
			return front, err
		}
		for i, s := range solutions {
			probes = append(probes, probe{limit: round[i], cost: s.Cost})
		}
		front = pareto.Solutions(append(front, solutions...))
		if r.late() {
			break
		}
		// Small rounds use what the last one found, and larger ones more threads.
		round = nextLimits(probes, front, min(episodes-len(probes), max(len(probes)/4, 1)))
	}
	return front, nil
}

// nextLimits returns the middles of at most count ranges of costs that no episode has covered.
func nextLimits(probes []probe, front []envs.Solution, count int) (limits []float64) {
	const rounding = 1 + 1e-9
	type gap struct{ middle, area float64 }
	var gaps []gap
	slices.SortFunc(probes, func(a, b probe) int { return cmp.Compare(a.limit, b.limit) })
	at := len(front) - 1 // the fastest solution within the lower limit
	for i, low := range probes[:len(probes)-1] {
		for at > 0 && front[at-1].Cost <= low.limit*rounding {
			at--
		}
		high := min(probes[i+1].limit, probes[i+1].cost)
		if high <= low.limit*rounding {
			continue
		}
		// An episode in the gap might come halfway to the next faster solution, or beat the fastest by a little.
		room := (front[len(front)-1].Time - front[0].Time) / 50
		if at > 0 {
			room += (front[at].Time - front[at-1].Time) * (high - low.limit) / (front[at-1].Cost - low.limit)
		}
		gaps = append(gaps, gap{(low.limit + high) / 2, room * (high - low.limit)})
	}
	slices.SortStableFunc(gaps, func(a, b gap) int { return cmp.Compare(b.area, a.area) })
	for _, g := range gaps[:min(max(count, 0), len(gaps))] {
		limits = append(limits, g.middle)
	}
	return limits
}
