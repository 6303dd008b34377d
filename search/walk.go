package search

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ppotrain/ppotrain/envs"
)

// walk is one walker's way from a solution towards a goal.
type walk struct {
	start *Found
	goal  envs.Goal
	rng   *rand.Rand
	most  int     // bounds its moves
	found archive // the front that it set out from, with what it added
	moves int
}

// The shares of the walks that aim at the fastest end of a front, and at the cheapest.
const fastestWalks, cheapestWalks = 0.08, 0.03

// plan aims a walk at the search's weight or limit, at an end of the front, or into one of its gaps.
func (r *improver) plan() *walk {
	r.mu.Lock()
	defer r.mu.Unlock()
	front, rng, scale := &r.front, r.rng, r.instance.Scale()
	w := &walk{rng: rand.New(rand.NewPCG(rng.Uint64(), rng.Uint64())), most: math.MaxInt, found: front.clone()}
	last := len(front.points) - 1
	fastest, cheapest := front.points[0], front.points[last]
	w.goal = envs.Goal{Weight: 1, Budget: math.Inf(1), Scale: envs.Objectives{
		Time: cmp.Or(cheapest.Time-fastest.Time, fastest.Time, scale.Time),
		Cost: cmp.Or(fastest.Cost-cheapest.Cost, fastest.Cost, scale.Cost),
	}}
	switch draw := rng.Float64(); {
	case r.Weight != nil:
		w.goal.Weight, w.goal.Scale = *r.Weight, scale
		w.start = slices.MinFunc(front.solutions, func(a, b *Found) int {
			return cmp.Compare(r.Weight.Objective(a.Over(scale)), r.Weight.Objective(b.Over(scale)))
		})
	case r.Limit != envs.Objectives{}:
		w.aimAtLimit(front, r.Limit, rng)
	case draw < fastestWalks || fastest.Cost == 0 || (last == 0 && draw < 0.5):
		w.start = front.solutions[0]
	case draw < fastestWalks+cheapestWalks || last == 0:
		w.start, w.goal.Weight = front.solutions[last], 0
	default:
		w.aimAtGap(front, rng)
	}
	return w
}

// aimAtGap starts a walk beside a gap. Most walks push a stretch of the front outwards, at the weight at which its two
// ends tie. The others have a budget inside the gap, since no weight leads to a point that is off the convex hull.
func (w *walk) aimAtGap(front *archive, rng *rand.Rand) {
	const budgetedShare, budgetedWeight, longestReach = 0.2, 0.7, 0.3
	i, last := front.gap(w.goal.Scale, rng), len(front.points)-1
	w.start = front.solutions[i+rng.IntN(2)]
	if rng.Float64() < budgetedShare {
		most, least := front.points[i].Cost, front.points[i+1].Cost
		w.goal.Weight, w.goal.Budget = budgetedWeight, least+rng.Float64()*(most-least)
		return
	}
	reach := 1 + rng.IntN(1+int(float64(last)*longestReach))
	faster, cheaper := front.points[max(i+1-reach, 0)], front.points[min(i+reach, last)]
	saved, lost := (faster.Cost-cheaper.Cost)/w.goal.Scale.Cost, (cheaper.Time-faster.Time)/w.goal.Scale.Time
	w.goal.Weight = envs.Weight(saved / (saved + lost))
}

// take walks with the worker's own walker or, if the instance has none, by playing episodes.
func (r *improver) take(ctx context.Context, worker int, w *walk) error {
	if r.newWalker == nil {
		replays := &replayer{play: r.playing(ctx), players: r.Players, instance: r.instance}
		err := r.follow(ctx, replays, w)
		return cmp.Or(replays.err, err)
	}
	if r.walkers[worker] == nil {
		r.walkers[worker] = r.newWalker()
	}
	return r.follow(ctx, r.walkers[worker], w)
}

// follow steps for as long as the walk is worth. Its progress reaches 1 by then, or by the deadline if that is sooner.
func (r *improver) follow(ctx context.Context, walker envs.Walker, w *walk) error {
	// A step may take nanoseconds or seconds, so the steps between two looks at the clock adapt.
	const lookEvery, longestStride = 200 * time.Microsecond, 1024
	length := min(walker.Begin(w.start.Solution, w.goal, w.rng), w.most)
	began, timeSpent, was := time.Now(), 0.0, w.start.Objectives
	for stride, looked := 1, began; w.moves < length; {
		for step := 0; step < stride && w.moves < length; step++ {
			at, moves := walker.Step(max(float64(w.moves)/float64(length), timeSpent))
			if w.moves += moves; at != was && w.found.wants(at) {
				w.found.add(&Found{Solution: walker.Solution(), From: w.start.From, Moved: true})
			}
			if was = at; moves == 0 {
				length = 0
			}
		}
		now := time.Now()
		if r.report(now, w); r.timed() {
			timeSpent = now.Sub(began).Seconds() / max(r.Deadline.Sub(began), 1).Seconds()
		}
		if ctx.Err() != nil || timeSpent >= 1 {
			break
		}
		if now.Sub(looked) < lookEvery {
			stride = min(2*stride, longestStride)
		} else {
			stride = max(stride/2, 1)
		}
		looked = now
	}
	return ctx.Err()
}
