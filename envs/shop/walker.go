package shop

import (
	"math"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/shop/internal/anneal"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// walker implements [envs.Walker].
type walker struct {
	instance *Instance
	walk     *anneal.Walk
	table    *floor.Timetable
}

func (in *Instance) newWalker() envs.Walker {
	return &walker{instance: in, walk: anneal.New(in.shop), table: in.shop.NewTimetable()}
}

// effort gives a walk about the geometric mean of the search's moves and the operations. Sums over the jobs' finishes
// gain most from longer walks, and further objectives from more of them.
func (in *Instance) effort() envs.Effort {
	const movesForAPair, mostMoves, fewestWalks = 500, 30e6, 48
	const usualStretch, stretchForSums = 2.2, 6.5
	stretch := usualStretch
	counted := in.spread(in.scale)
	if counted[floor.Tardiness]+counted[floor.FlowTime] > 0 {
		stretch = stretchForSums
	}
	stretch /= math.Sqrt(float64(max(len(in.terms)-1, 1)))
	operations := float64(len(in.shop.Operations))
	moves := min(movesForAPair*operations*operations, mostMoves)
	effort := envs.Effort{Moves: int(moves), Walks: max(int(math.Sqrt(moves/operations)/stretch), fewestWalks)}
	const hugeShop = 3000
	if operations > hugeShop {
		effort.Episodes = 2 // each takes seconds, and the policy gains most over the rules at the front's ends
	}
	return effort
}

func (w *walker) Begin(start envs.Solution, goal envs.Goal, scale envs.Objectives, rng *rand.Rand) int {
	in := w.instance
	prices := goal.Prices(scale)
	aim := anneal.Weighted(in.spread(prices.Unit))
	aim.Excess = in.spread(prices.Excess)
	for i, term := range in.terms {
		for objective, share := range term {
			if share == 1 && !math.IsInf(prices.Limits.At(i), 1) {
				aim.Limits[objective] = prices.Limits.At(i)
			}
		}
	}
	return w.walk.Begin(scheduleOf(start), aim, rng)
}

func (w *walker) Step(progress float64) (envs.Objectives, int) {
	totals, moves := w.walk.Step(progress)
	return w.instance.report(totals), moves
}

func (w *walker) Solution() envs.Solution {
	return w.instance.solution(w.table, w.walk.Schedule())
}
