package search

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// Limiting says how many episodes go into a front that is found by limits on the cost. Every choice in them is the
// player's.
//
// The first two have the lowest limit and none. Each later one halves the range of costs that may hide the most
// hypervolume. A solution that stays below its limit shows that the costs up to that limit need no other episode.
type Limiting struct {
	Episodes int // zero means [DefaultLimits]
	// Budgets are limits that get an episode besides.
	Budgets []float64
	// Seconds, if it is positive, ends the episodes early. The front then depends on the machine.
	Seconds float64
	Threads int // zero means all cores; the front does not depend on it
}

// DefaultLimits is enough episodes for all but a hundredth of a typical front's hypervolume.
const DefaultLimits = 32

// probe is an episode under a limit.
type probe struct{ limit, cost float64 }

// Fill returns the non-dominated solutions of the episodes. Beside an error it returns those that it had by then.
func (l Limiting) Fill(ctx context.Context, instance envs.Instance, player Player) (front []envs.Solution, _ error) {
	describe := envs.Describe(instance).Limits
	if describe == nil {
		return nil, errors.New("this environment's episodes take no cost limit")
	}
	limits, episodes, began := describe(), cmp.Or(l.Episodes, DefaultLimits), time.Now()
	var probes []probe
	round := slices.Concat([]float64{math.Inf(1), limits.Least}[:min(max(episodes, 1), 2)], l.Budgets)
	for len(round) > 0 {
		solutions := make([]envs.Solution, len(round))
		err := parallel.Each(ctx, parallel.Workers(l.Threads), len(round), func(ctx context.Context, _, i int) (err error) {
			solutions[i], err = player(ctx, envs.Game{Instance: limits.Within(round[i]), Weight: 1})
			solutions[i].Steps = nil // they were another instance's
			return err
		})
		if err != nil {
			return front, err
		}
		for i, s := range solutions {
			probes = append(probes, probe{limit: round[i], cost: s.Cost})
		}
		if front = pareto.Solutions(append(front, solutions...)); l.Seconds > 0 && time.Since(began).Seconds() > l.Seconds {
			break
		}
		// Small rounds use what the last one found, and larger ones more threads.
		round = nextLimits(probes, front, min(episodes+len(l.Budgets)-len(probes), max(len(probes)/4, 1)))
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
