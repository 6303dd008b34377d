package search

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// Improving says how long a search goes on.
type Improving struct {
	// Moves is how many moves are weighed. The result then does not depend on the threads or the machine's speed.
	Moves int
	// Deadline, unless it is zero, ends the search in place of Moves.
	Deadline time.Time
	Threads  int // zero means all cores
}

// walksInARound is how many walks are planned at once, and so how many threads can help a search that counts moves.
const walksInARound = 8

// walk is one walker's way from a solution towards a goal.
type walk struct {
	start envs.Solution
	goal  envs.Goal
	rng   *rand.Rand
	found archive
	moves int
}

// Improve searches from at least one solution, and returns the non-dominated ones among those and all that it passed.
// If ctx ends first, it returns the best so far, and the context's error.
func (im Improving) Improve(ctx context.Context, instance envs.Instance, starts []envs.Solution, rng *rand.Rand) ([]envs.Solution, error) {
	newWalker := envs.Describe(instance).Walker
	if len(starts) == 0 || newWalker == nil {
		return nil, errors.New("there is nothing to search from")
	}
	var front archive
	for _, s := range starts {
		front.add(s)
	}
	walkers, round := make([]envs.Walker, parallel.Workers(im.Threads)), make([]walk, walksInARound)
	for left := im.Moves; !im.over(left); {
		for i := range round {
			round[i] = planWalk(&front, instance.Scale(), rng)
		}
		err := parallel.Each(ctx, len(walkers), len(round), func(ctx context.Context, worker, i int) error {
			if walkers[worker] == nil {
				walkers[worker] = newWalker()
			}
			return im.take(ctx, walkers[worker], &round[i], left/len(round)+1)
		})
		for _, w := range round {
			for _, s := range w.found.solutions {
				front.add(s)
			}
			left -= max(w.moves, 1)
		}
		if err != nil {
			return front.solutions, err
		}
	}
	return front.solutions, nil
}

func (im Improving) over(movesLeft int) bool {
	if im.Deadline.IsZero() {
		return movesLeft <= 0
	}
	return time.Now().After(im.Deadline)
}

// planWalk aims at an end of the front, or at a budget in one of its gaps.
func planWalk(front *archive, scale envs.Objectives, rng *rand.Rand) walk {
	last := len(front.points) - 1
	fastest, cheapest := front.points[0], front.points[last]
	w := walk{rng: rand.New(rand.NewPCG(rng.Uint64(), rng.Uint64())), found: front.clone()}
	w.goal = envs.Goal{Weight: 1, Budget: math.Inf(1), Scale: envs.Objectives{
		Time: cmp.Or(cheapest.Time-fastest.Time, fastest.Time, scale.Time),
		Cost: cmp.Or(fastest.Cost-cheapest.Cost, fastest.Cost, scale.Cost),
	}}
	switch draw := rng.Float64(); {
	case draw < 0.1 || fastest.Cost == 0:
		w.start = front.solutions[0]
	case draw < 0.15 || last == 0:
		w.start, w.goal.Weight = front.solutions[last], 0
	default:
		i := rng.IntN(last)
		w.start = front.solutions[i+rng.IntN(2)]
		w.goal.Budget = front.points[i+1].Cost + rng.Float64()*(front.points[i].Cost-front.points[i+1].Cost)
	}
	return w
}

// take walks for as long as the walk is worth, or for at most a number of moves if there is no deadline.
func (im Improving) take(ctx context.Context, walker envs.Walker, w *walk, most int) error {
	const stepsBetweenChecks = 64
	length := walker.Begin(w.start, w.goal, w.rng)
	if im.Deadline.IsZero() {
		length = min(length, most)
	}
	for step := 0; w.moves < length; step++ {
		if step%stepsBetweenChecks == 0 && (ctx.Err() != nil || im.over(1)) {
			return ctx.Err()
		}
		at, moves := walker.Step(float64(w.moves) / float64(length))
		if w.moves += moves; w.found.wants(at) {
			w.found.add(walker.Solution())
		}
		if moves == 0 {
			break
		}
	}
	return nil
}
