package search

import (
	"math/rand/v2"
	"sort"

	"github.com/ppotrain/ppotrain/envs"
)

// aimAtLimit starts a walk near a limit, on either side of it, and aims at the least time within a budget. For a
// deadline, that budget is a little below the least cost that meets it so far.
func (w *walk) aimAtLimit(front *archive, limit envs.Objectives, rng *rand.Rand) {
	const reaches, mostSaved = 4, 0.01
	// The limit lies between this point and the one before it.
	after := sort.Search(len(front.points), func(i int) bool {
		if limit.Time > 0 {
			return front.points[i].Time > limit.Time
		}
		return front.points[i].Cost <= limit.Cost
	})
	reach := 1 << rng.IntN(reaches)
	w.start = front.solutions[min(max(after-reach+rng.IntN(2*reach), 0), len(front.points)-1)]
	if limit.Time == 0 {
		w.goal.Budget = limit.Cost
	} else if after > 0 {
		w.goal.Budget = front.points[after-1].Cost * (1 - mostSaved*rng.Float64())
	}
}
