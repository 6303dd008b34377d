package search

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ppotrain/ppotrain/envs"
)

// walk is one walker's way from a solution towards a goal.
type walk struct {
	number   int
	start    *Found
	goal     envs.Goal
	scale    envs.Objectives // that the goal's weights apply to
	rng      *rand.Rand
	length   int       // in moves, or 0 for as long as the walker says
	most     int       // bounds its moves
	deadline time.Time // if the search has one
	found    archive   // the front that it set out from, with what it added
	moves    int
}

// take walks with the worker's own walker or, if the instance has none, by playing episodes.
func (r *improver) take(ctx context.Context, worker int, w *walk) error {
	if r.newWalker == nil {
		replays := &replayer{
			play: r.playing(ctx), players: r.Players, instance: r.instance, decisions: r.decisions,
			mates: slices.Clone(w.found.solutions),
		}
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
	worth := walker.Begin(w.start.Solution, w.goal, w.scale, w.rng)
	length := min(cmp.Or(w.length, worth), w.most)
	began := time.Now()
	timeSpent := 0.0
	was := w.start.Objectives
	for stride, looked := 1, began; w.moves < length; {
		for step := 0; step < stride && w.moves < length; step++ {
			at, moves := walker.Step(max(float64(w.moves)/float64(length), timeSpent))
			w.moves += moves
			if at != was && w.found.wants(at) {
				w.found.add(&Found{Solution: walker.Solution(), From: w.start.From, Moved: true, walk: w.number})
			}
			was = at
			if moves == 0 {
				length = 0
			}
		}
		now := time.Now()
		r.report(now, w)
		if r.timed() {
			timeSpent = now.Sub(began).Seconds() / max(w.deadline.Sub(began), 1).Seconds()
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
