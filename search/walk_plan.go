package search

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"time"

	"github.com/ppotrain/ppotrain/envs"
)

// plan returns the next walk: towards the search's goal if it has one, and otherwise to an end of the front or into one
// of its gaps.
func (r *improver) plan() *walk {
	r.mu.Lock()
	defer r.mu.Unlock()
	front := &r.front
	rng := r.rng
	r.walks++
	w := &walk{
		number: r.walks, goal: envs.Only(0), scale: extent(front.points, r.instance.Scale()),
		rng: rand.New(rand.NewPCG(rng.Uint64(), rng.Uint64())), most: math.MaxInt, found: front.clone(),
		deadline: r.Deadline,
	}
	if r.usual.Walks > 0 && r.Goal == nil && front.objectives > 1 {
		r.allot(w)
	}
	draw := rng.Float64()
	switch {
	case front.objectives == 1:
		w.start = front.solutions[0]
		w.scale = r.instance.Scale()
	case r.Goal == nil && front.objectives == 2:
		w.aimAlongLine(front, draw, rng)
	case r.Goal == nil:
		w.aimOverSurface(front, draw, rng)
	case front.objectives == 2 && r.Goal.Limited() && r.Goal.Weights.Dot(r.Goal.Limits) == 0:
		w.aimAtLimit(front, r.Goal.Limits, rng)
	default:
		w.aimAtGoal(front, *r.Goal, r.instance.Scale())
	}
	return w
}

// allot gives a walk its share of the search. Under a deadline, the search's moves are foreseen from those so far. Since
// the first walks have none to go by, each also ends in time for several more to follow.
func (r *improver) allot(w *walk) {
	const fewestInTurn = 8
	if !r.timed() {
		w.length = walkLength(r.usual, float64(r.Moves))
		return
	}
	now := time.Now()
	whole := r.Deadline.Sub(r.began)
	moves := float64(r.usual.Moves)
	if r.moves > 0 {
		moves = float64(r.moves) * whole.Seconds() / max(now.Sub(r.began), time.Microsecond).Seconds()
	}
	w.length = walkLength(r.usual, moves)
	if end := now.Add(whole / fewestInTurn); end.Before(w.deadline) {
		w.deadline = end
	}
}

// aimAlongLine aims at an end of a front of two objectives, or into a gap.
func (w *walk) aimAlongLine(front *archive, draw float64, rng *rand.Rand) {
	const fastestShare, cheapestShare = 0.08, 0.03
	last := len(front.points) - 1
	switch {
	case draw < fastestShare || front.points[0].Cost == 0 || (last == 0 && draw < 0.5):
		w.start = front.solutions[0]
	case draw < fastestShare+cheapestShare || last == 0:
		w.start = front.solutions[last]
		w.goal = envs.Only(1)
	default:
		w.aimAtGap(front, rng)
	}
}

// aimAtGap starts a walk beside a gap. Most walks push a stretch of the front outwards, at the weight at which its two
// ends tie. The others have a budget inside the gap, since no weight leads to a point that is off the convex hull.
func (w *walk) aimAtGap(front *archive, rng *rand.Rand) {
	const budgetedShare, longestReach = 0.2, 0.3
	i := front.gap(w.scale, rng)
	last := len(front.points) - 1
	w.start = front.solutions[i+rng.IntN(2)]
	if rng.Float64() < budgetedShare {
		most, least := front.points[i].Cost, front.points[i+1].Cost
		w.goal = envs.Only(0).Within(1, least+rng.Float64()*(most-least))
		return
	}
	reach := 1 + rng.IntN(1+int(float64(last)*longestReach))
	faster := front.points[max(i+1-reach, 0)]
	cheaper := front.points[min(i+reach, last)]
	saved := (faster.Cost - cheaper.Cost) / w.scale.Cost
	lost := (cheaper.Time - faster.Time) / w.scale.Time
	w.goal = envs.TimeWeight(saved / (saved + lost))
}

// aimOverSurface plans a walk in three or four objectives. Some go to a corner, and some push the convex hull outwards
// at random weights. The others start beside a gap, and lower one objective while the rest stay within a point in it.
func (w *walk) aimOverSurface(front *archive, draw float64, rng *rand.Rand) {
	const cornerShare, weightedShare = 0.1, 0.45
	objective := rng.IntN(front.objectives)
	w.goal = envs.Only(objective)
	if draw < cornerShare+weightedShare {
		if draw >= cornerShare {
			w.goal = randomWeights(front.objectives, rng)
		}
		w.start = front.solutions[front.best(w.goal, w.scale)]
		return
	}
	near, far := wideGap(front.points, front.objectives, w.scale, rng)
	w.start = front.solutions[near]
	a, b := front.points[near], front.points[far]
	for i := range front.objectives {
		if i != objective {
			w.goal = w.goal.Within(i, a.At(i)+rng.Float64()*(b.At(i)-a.At(i)))
		}
	}
}

// aimAtLimit starts a walk near a limit on one of two objectives, on either side of it, and aims at the least time
// within a budget. For a deadline, that budget is a little below the least cost that meets it so far.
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
		w.goal = w.goal.Within(1, limit.Cost)
	} else if after > 0 {
		w.goal = w.goal.Within(1, front.points[after-1].Cost*(1-mostSaved*rng.Float64()))
	}
}

// aimAtGoal starts from the best solution for a goal whose limits must all be met. While the weights alone prefer a
// solution that passes some of them, the walk has those as strict limits.
func (w *walk) aimAtGoal(front *archive, goal envs.Goal, scale envs.Objectives) {
	w.scale = scale
	w.start = front.solutions[slices.Index(front.points, Best(front.points, goal, scale))]
	unlimited := front.points[front.best(goal, scale)]
	weights, limits := goal.Weights, envs.Objectives{}
	for i, limit := range goal.Limits.Array() {
		if limit > 0 && (unlimited.At(i) > limit || weights.At(i) == 0) {
			weights.Set(i, 0)
			limits.Set(i, limit)
		}
	}
	w.goal = goal // if no weight is left, the excess is all that counts
	if weights.Sum() > 0 {
		w.goal = envs.Weighted(weights)
		w.goal.Limits = limits
	}
}

// Best returns the point that a goal's weights prefer among those within all its limits. If there is none, it returns
// the one that passes them by the least, in units of the scale. There must be a point.
func Best(points []envs.Objectives, goal envs.Goal, scale envs.Objectives) envs.Objectives {
	limits := goal.Prices(scale).Limits
	excess := func(p envs.Objectives) float64 {
		if goal.Met(p) {
			return 0
		}
		return p.Minus(limits).Max(envs.Objectives{}).Over(scale).Sum()
	}
	best := points[0]
	for _, p := range points[1:] {
		if x, y := excess(p), excess(best); x < y || (x == y && goal.Prefers(p.Over(scale), best.Over(scale))) {
			best = p
		}
	}
	return best
}
